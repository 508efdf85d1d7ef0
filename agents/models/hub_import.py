"""Importing a model from Hugging Face into Ollama."""

import asyncio
import hashlib
import re
from collections.abc import AsyncGenerator
from contextlib import suppress
from pathlib import Path

import httpx
import ollama

from ...core import folders
from ...core.downloads import MODEL_FILES, fetch
from ...core.errors import SaysoError
from ...core.events import Emit, Progress
from .catalog import HUB, ollama_name
from .chat_format import ChatFormat, chat_format

UNFINISHED = ":unfinished"
_SMALL_MODEL_BYTES = 5_000_000_000
_LONGEST_NAME = 96
_BLOCK = 4 << 20


async def import_model(name: str, client: ollama.AsyncClient, http: httpx.AsyncClient, emit: Emit) -> None:
    """Ollama lists a model only once it is whole, so this can be interrupted at any point."""
    repository = name.removeprefix(HUB)
    if not re.fullmatch(r"\w+(-\w+)*/\w+([.-]\w+)*", repository, re.ASCII) or len(repository) > _LONGEST_NAME:
        raise SaysoError(f"{name} is not the name of a Hugging Face model.", "It should look like hub:OWNER/NAME.")
    # Weights that the user already had are theirs to keep. The mark outlasts an interrupted import.
    only_for_us = folders.cache() / f"importing-{repository.replace('/', '--')}"
    if not await asyncio.to_thread(_has_weights, repository):
        only_for_us.touch()
    folder = await asyncio.to_thread(fetch, repository, emit, (*MODEL_FILES, "*.jinja"))
    chat = await asyncio.to_thread(chat_format, folder)
    if not any(folder.glob("*.safetensors")):
        raise SaysoError(f"{repository} has no weights in safetensors form.", "Choose a repository that has.")
    label = f"Importing {repository}"
    emit(Progress(label=label))
    try:
        await _convert(folder, ollama_name(name), chat, client, http)
    finally:
        emit(Progress(label=label, finished=True))
    if only_for_us.exists():
        await asyncio.to_thread(_forget_download, folder)
        only_for_us.unlink(missing_ok=True)


async def _convert(
    folder: Path, name: str, chat: ChatFormat, client: ollama.AsyncClient, http: httpx.AsyncClient
) -> None:
    """Done in one step, this would leave the full-size conversion on disk with no name to delete it by."""
    files = {path.name: await _upload(path, http) for pattern in MODEL_FILES for path in folder.glob(pattern)}
    full_size = name + UNFINISHED
    # Mapping the weights loads them in a third of the time.
    parameters = {"stop": chat.stop, "use_mmap": True}
    await client.create(full_size, files=files, template=chat.template, parameters=parameters)
    try:
        await asyncio.to_thread(_remove_uploads, (await client.show(full_size)).modelfile or "", files)
        await client.create(name, _quantization(folder), from_=full_size)
    finally:
        await client.delete(full_size)


def _quantization(folder: Path) -> str:
    """On a processor, eight bits read a prompt faster than four, and lose less. A larger model needs the memory."""
    size = sum(path.stat().st_size for path in folder.glob("*.safetensors"))
    return "q8_0" if size < _SMALL_MODEL_BYTES else "q4_K_M"


def _remove_uploads(modelfile: str, files: dict[str, str]) -> None:
    """Ollama has no call for this. Where its folder is not ours to change, it prunes them at a later start."""
    if converted := re.search(r"^FROM (/.+)$", modelfile, re.MULTILINE):
        for name, digest in files.items():
            if name.endswith(".safetensors"):
                with suppress(OSError):
                    Path(converted[1]).with_name(digest.replace(":", "-")).unlink()


def _has_weights(repository: str) -> bool:
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(repository, "config.json")
    return isinstance(config, str) and any(Path(config).parent.glob("*.safetensors"))


def _forget_download(folder: Path) -> None:
    from huggingface_hub import scan_cache_dir

    scan_cache_dir().delete_revisions(folder.name).execute()


async def _upload(path: Path, http: httpx.AsyncClient) -> str:
    """The client's own `create_blob` goes 32 KB at a time, which is slow for gigabytes."""
    with path.open("rb") as file:

        async def blocks() -> AsyncGenerator[bytes]:
            while block := await asyncio.to_thread(file.read, _BLOCK):
                yield block

        digest = f"sha256:{(await asyncio.to_thread(hashlib.file_digest, file, 'sha256')).hexdigest()}"
        file.seek(0)
        if (await http.head(f"/api/blobs/{digest}")).is_error:
            (await http.post(f"/api/blobs/{digest}", content=blocks())).raise_for_status()
    return digest
