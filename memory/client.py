"""Sayso's side of the memory helper: starts it, finds it again, and does without it while it is down."""

import asyncio
import json
import logging
import math
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ..core import folders
from ..core.downloads import fetched
from ..core.errors import SaysoError
from ..core.events import Emit, Progress
from ..core.settings import Settings
from .database import database_file
from .wire import LONGEST_LINE, LONGEST_TEXT, Marked, Setup, Vectors, line, pack, socket_path, unpack

log = logging.getLogger(__name__)

T = TypeVar("T")
START_S = 180
REQUEST_S = 30
RETRY_S = 5
# A turn goes on with keywords alone rather than wait longer for Chroma.
NEAREST_S = 1
TEXTS_AT_ONCE = 64


def model_folder(name: str) -> Path | None:
    folder = Path(name).expanduser()
    return folder if folder.is_absolute() and folder.is_dir() else fetched(name)


class HelperClient:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._database = str(database_file())
        self._joined: tuple[asyncio.StreamReader, asyncio.StreamWriter, tuple[str, str]] | None = None
        self._joining: asyncio.Task[None] | None = None
        self._holding: asyncio.Task[None] | None = None
        self._last: tuple[str, Vectors] | None = None
        self._retry_at = math.inf
        self.pid: int | None = None
        # Why the helper is down.
        self.problem = ""

    async def start(self) -> None:
        """Wait until the helper is warm, or is known to be down."""
        self._retry_at = 0
        if not self.is_up() and self._joining:
            await asyncio.shield(self._joining)

    def is_up(self) -> bool:
        """Once started, a helper that is found down is started again in the background."""
        if self._joined:
            reader, writer, wanted = self._joined
            if not reader.at_eof() and not writer.is_closing() and wanted == self._wanted():
                return True
            writer.close()
            self._joined = None
        if (not self._joining or self._joining.done()) and time.monotonic() >= self._retry_at:
            self._joining = asyncio.create_task(self._join())
        return False

    async def embed(self, texts: Sequence[str]) -> Vectors | None:
        if len(texts) != 1:
            return await self._embed(texts)
        # The planner and recall each embed the same request.
        if self.is_up() and self._last and self._last[0] == texts[0]:
            return self._last[1].copy()
        if (vectors := await self._embed(texts)) is not None:
            self._last = texts[0], vectors.copy()
        return vectors

    async def embed_words(self, marked: Sequence[Marked]) -> list[Vectors] | None:
        """For each text, its own vector and then one for each of its words."""
        answers = await self._in_batches("embed_words", "marked", marked, lambda item: len(item[0]))
        return None if answers is None else [unpack(packed) for packed in answers]

    async def _embed(self, texts: Sequence[str]) -> Vectors | None:
        answers = await self._in_batches("embed", "texts", [text[:LONGEST_TEXT] for text in texts], len)
        return None if answers is None else unpack(answers) if answers else np.zeros((0, 0), np.float32)

    async def _in_batches(self, ask: str, field: str, items: Sequence[T], size: Callable[[T], int]) -> list[Any] | None:
        # Texts of like length share a batch, which saves padding.
        order = sorted(range(len(items)), key=lambda index: size(items[index]))
        answers: list[Any] = []
        for start in range(0, len(order), TEXTS_AT_ONCE):
            batch = [items[index] for index in order[start : start + TEXTS_AT_ONCE]]
            if (answer := await self._try(REQUEST_S, ask=ask, **{field: batch})) is None:
                return None
            answers += answer
        return [answers[index] for index in np.argsort(order)]

    async def nearest(self, vector: Vectors, count: int) -> list[int]:
        return await self._try(NEAREST_S, ask="nearest", vector=pack(vector[None]), count=count) or []

    async def advance(self) -> int | None:
        """Index a little now, even during a turn, and say how much is left."""
        return await self._try(START_S, ask="advance")

    async def finish_indexing(self, emit: Emit) -> None:
        """Return once everything is in Chroma. A damaged index, or a crash, costs one more try."""
        label, total, left, failures = "Indexing memories", 0, 0, 0
        try:
            while failures < 3:
                await self.start()
                backlog = await self.advance()
                if backlog == 0:
                    return
                if backlog is None:
                    failures += 1
                elif backlog != left:
                    total, left = max(total, backlog), backlog
                    emit(Progress(label=label, done=total - left, total=total))
        finally:
            if total:
                emit(Progress(label=label, finished=True))
        raise SaysoError(self.problem)

    def hold_indexing(self, on: bool) -> None:
        """Leave the cores to a turn. Letting go also tells the helper to look for new memories."""
        if self._holding:
            self._holding.cancel()
        self._holding = asyncio.create_task(self._hold()) if on and self._joined else None

    async def close(self) -> None:
        self._retry_at = math.inf
        tasks = [task for task in (self._joining, self._holding) if task]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        if self._joined:
            self._joined[1].close()
            self._joined = None

    def _wanted(self) -> tuple[str, str]:
        return self._settings.embedding_model, self._settings.chroma_server

    async def _join(self) -> None:
        model, server = wanted = self._wanted()
        try:
            if not (folder := model_folder(model)):
                raise SaysoError(f"The embedding model {model} is not here.", "Run `sayso setup`.")
            async with asyncio.timeout(START_S):
                self._joined = (*await self._find(Setup(self._database, model, str(folder), server)), wanted)
            self._last, self.problem = None, ""
        except (SaysoError, OSError) as error:
            self._note(error)
            self._retry_at = time.monotonic() + RETRY_S

    async def _find(self, setup: Setup) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        process, launches = None, 0
        while True:
            with suppress(FileNotFoundError, ConnectionError):
                self.pid, reader, writer = await self._open(ask="join", setup=setup)
                if self.pid:
                    return reader, writer
                writer.close()
            # One that loses the race for the lock leaves at once, and without complaint.
            if process is None or process.returncode is not None:
                launches += process is None or process.returncode != 0
                if launches > 3:
                    raise SaysoError("The memory helper keeps stopping.", "Install Sayso again.")
                process = _launch(setup)
            await asyncio.sleep(0.05)

    async def _hold(self) -> None:
        with suppress(SaysoError, OSError):
            _, reader, writer = await self._open(ask="hold")
            with closing(writer):
                await reader.read()

    async def _try(self, seconds: float, **request: Any) -> Any:
        if not self.is_up():
            return None
        try:
            async with asyncio.timeout(seconds):
                answer, _, writer = await self._open(**request)
        except (SaysoError, OSError) as error:
            self._note(error)
            return None
        writer.close()
        return answer

    async def _open(self, **request: Any) -> tuple[Any, asyncio.StreamReader, asyncio.StreamWriter]:
        reader, writer = await asyncio.open_unix_connection(socket_path(self._database), limit=LONGEST_LINE)
        try:
            writer.write(line(**request))
            if not (received := await reader.readline()).endswith(b"\n"):
                raise ConnectionResetError("The memory helper stopped.")
            if "error" in (reply := json.loads(received)):
                raise SaysoError(reply["error"])
        except BaseException:
            writer.close()
            raise
        return reply["answer"], reader, writer

    def _note(self, error: Exception) -> None:
        self.problem = str(error) or "The memory helper did not answer in time."
        log.info("Memory helper: %s", self.problem)


def _launch(setup: Setup) -> subprocess.Popen[bytes]:
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", f"{__package__}.helper", *setup],
        # Chroma reads .env from the current folder, and its settings name classes to import.
        cwd=folders.sockets(),
        env=os.environ | {"HF_HUB_OFFLINE": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    threading.Thread(target=process.wait, daemon=True).start()
    return process
