"""Makes sure that the examples have been learned, which takes about three minutes, once."""

import asyncio
import os
import shutil
import tempfile
from pathlib import Path

from filelock import AsyncFileLock

from ...core import folders
from ...core.errors import SaysoError
from ...core.events import Emit, Progress
from ...core.settings import Settings
from ...memory.memory import Memory
from .examples import read_examples
from .linear import Vectors
from .tagger import MOST_TOKENS
from .training import Learned, fingerprint, steps_of, train
from .words import without_names

_LABEL = "Learning the example requests"
_BATCH = 1024


async def prepare(settings: Settings, emit: Emit) -> None:
    if not _folder(settings.embedding_model).exists():
        memory = Memory(settings, Path.home(), emit)
        try:
            await memory.start()
            await learn(settings, memory, emit)
        finally:
            await memory.close()


async def load_learned(settings: Settings) -> Learned | None:
    folder = await asyncio.to_thread(_folder, settings.embedding_model)
    return await asyncio.to_thread(Learned.load, folder) if folder.exists() else None


async def embed_requests(memory: Memory, texts: list[str]) -> list[Vectors] | None:
    """For each, the sentence's vector and then one for each word that the tagger looks at."""
    plain = [without_names(text) for text in texts]
    return await memory.helper.embed_words([(text, spans[:MOST_TOKENS]) for text, spans in plain])


async def learn(settings: Settings, memory: Memory, emit: Emit) -> Learned:
    """While there is no embedder, this learns from the words alone, and keeps that apart."""
    has_embedder = await embed_requests(memory, ["ready"]) is not None
    folder = _folder(settings.embedding_model if has_embedder else "")
    async with AsyncFileLock(folder.parent / "lock"):
        if not folder.exists():
            requests = read_examples()
            texts = [example.text for example in steps_of(requests)]
            try:
                embedded = await _embedded(texts, memory, emit) if has_embedder else None
                emit(Progress(label=_LABEL, done=1, total=2))
                with tempfile.TemporaryDirectory(dir=folder.parent) as draft:
                    await asyncio.to_thread(train, requests, embedded, Path(draft))
                    os.rename(draft, folder)
            finally:
                emit(Progress(label=_LABEL, finished=True))
            for outdated in sorted(folder.parent.glob("*/"), key=os.path.getmtime)[:-4]:
                shutil.rmtree(outdated, ignore_errors=True)
    return await asyncio.to_thread(Learned.load, folder)


async def _embedded(texts: list[str], memory: Memory, emit: Emit) -> list[Vectors]:
    # A batch is padded to its longest text, so those of a length go together.
    waiting, found = sorted(set(texts), key=lambda text: (len(text.encode()), text)), dict[str, Vectors]()
    for start in range(0, len(waiting), _BATCH):
        emit(Progress(label=_LABEL, done=start, total=len(waiting) * 2))
        batch = waiting[start : start + _BATCH]
        if (vectors := await embed_requests(memory, batch)) is None:
            raise SaysoError("The memory helper stopped during set-up.", "Run `sayso setup` again.")
        found.update(zip(batch, vectors, strict=True))
    return [found[text] for text in texts]


def _folder(embedding_model: str) -> Path:
    parent = folders.cache() / "understanding"
    parent.mkdir(exist_ok=True)
    return parent / fingerprint(embedding_model)
