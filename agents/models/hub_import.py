"""Importing a model from Hugging Face into Ollama."""

import asyncio
import hashlib
import os
import re
import tempfile
from collections.abc import AsyncGenerator
from contextlib import suppress
from pathlib import Path

import httpx
import ollama

from ...core import folders
from ...core.downloads import MODEL_FILES, fetch
from ...core.errors import SaysoError
from ...core.events import Emit, Notice, Progress
from .catalog import HUB, ollama_name
from .chat_format import ChatFormat, chat_format
from .word_splitting import SETTING, copy_with_splitting, splitting_of

UNFINISHED = ":unfinished"
_SMALL_MODEL_BYTES = 5_000_000_000
_LONGEST_NAME = 96
_BLOCK = 4 << 20
_OUT_OF_REACH = (
    "Ollama's model folder cannot be read from this account, so the import could not restore how this model splits "
    "words, and it may put stray spaces in code. Import it into an Ollama that you run, or choose a model from "
    "Ollama's library."
)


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
        await _convert(folder, ollama_name(name), chat, client, http, emit)
    finally:
        emit(Progress(label=label, finished=True))
    if only_for_us.exists():
        await asyncio.to_thread(_forget_download, folder)
        only_for_us.unlink(missing_ok=True)


async def _convert(
    folder: Path, name: str, chat: ChatFormat, client: ollama.AsyncClient, http: httpx.AsyncClient, emit: Emit
) -> None:
    """Done in one step, this would leave the full-size conversion on disk with no name to delete it by."""
    files = {path.name: await _upload(path, http) for pattern in MODEL_FILES for path in folder.glob(pattern)}
    draft = name + UNFINISHED
    # Mapping the weights loads them in a third of the time.
    parameters = {"stop": chat.stop, "use_mmap": True}
    await client.create(draft, files=files, template=chat.template, parameters=parameters)
    try:
        await asyncio.to_thread(_remove_uploads, _weights(await client.show(draft)), files)
        await client.create(draft, _quantization(folder), from_=draft)
        if mended := await _with_own_splitting(folder, await client.show(draft), http, emit):
            await client.create(name, files={"model.gguf": mended}, template=chat.template, parameters=parameters)
        else:
            await client.copy(draft, name)
    finally:
        await client.delete(draft)


async def _with_own_splitting(
    folder: Path, shown: ollama.ShowResponse, http: httpx.AsyncClient, emit: Emit
) -> str | None:
    """The digest of mended weights, if they needed it."""
    splitting, weights = await asyncio.to_thread(splitting_of, folder), _weights(shown)
    if not splitting or (shown.modelinfo or {}).get(SETTING) != "default":
        return None
    if not weights:
        return emit(Notice(level="warning", message=_OUT_OF_REACH))
    with tempfile.TemporaryDirectory(dir=folders.cache()) as scratch:
        await copy_with_splitting(weights, copy := Path(scratch, "model.gguf"), splitting)
        return await _upload(copy, http)


def _weights(shown: ollama.ShowResponse) -> Path | None:
    """Where Ollama keeps them, if that is within reach."""
    found = re.search(r"^FROM (/.+)$", shown.modelfile or "", re.MULTILINE)
    return Path(found[1]) if found and os.access(found[1], os.R_OK) else None


def _quantization(folder: Path) -> str:
    """On a processor, eight bits read a prompt faster than four, and lose less. A larger model needs the memory."""
    size = sum(path.stat().st_size for path in folder.glob("*.safetensors"))
    return "q8_0" if size < _SMALL_MODEL_BYTES else "q4_K_M"


def _remove_uploads(converted: Path | None, files: dict[str, str]) -> None:
    """Ollama has no call for this. Where its folder is not ours to change, it prunes them at a later start."""
    for name, digest in files.items():
        if converted and name.endswith(".safetensors"):
            with suppress(OSError):
                converted.with_name(digest.replace(":", "-")).unlink()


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
