"""Importing a model from Hugging Face into Ollama."""

import asyncio
import hashlib
import re
from collections.abc import AsyncGenerator
from pathlib import Path

import httpx
import ollama

from ...core.downloads import MODEL_FILES, fetch
from ...core.errors import SaysoError
from ...core.events import Emit, Progress
from .catalog import HUB, ollama_name
from .chat_format import chat_format

QUANTIZATION = "q4_K_M"
_DESCRIPTION = ("*.json", "*.jinja")
_BLOCK = 4 << 20


async def import_model(name: str, client: ollama.AsyncClient, http: httpx.AsyncClient, emit: Emit) -> None:
    """Ollama lists a model only once it is whole, so this can be interrupted at any point."""
    repository = name.removeprefix(HUB)
    if not re.fullmatch(r"\w[\w-]*/\w[\w.-]*", repository, re.ASCII):
        raise SaysoError(f"{name} is not the name of a Hugging Face model.", "It should look like hub:OWNER/NAME.")
    folder = await asyncio.to_thread(fetch, repository, emit, _DESCRIPTION)
    chat = await asyncio.to_thread(chat_format, folder)
    folder = await asyncio.to_thread(fetch, repository, emit)
    paths = sorted({path for pattern in MODEL_FILES for path in folder.glob(pattern)})
    label = f"Importing {repository}"
    emit(Progress(label=label))
    try:
        files = {path.name: await _upload(path, http) for path in paths}
        await client.create(
            ollama_name(name), QUANTIZATION, files=files, template=chat.template, parameters={"stop": chat.stop}
        )
    finally:
        emit(Progress(label=label, finished=True))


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
