"""The one process for each data folder that owns Chroma and the embedding model."""

import asyncio
import json
import os
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..core.errors import SaysoError
from .embedder import Embedder, load
from .indexer import Indexer
from .wire import LONGEST_LINE, Setup, Vectors, line, pack, socket_path, unpack

LINGER_S = 60
RETRY_S = 10
# So few memories cost a running turn nothing that it would notice.
TRIVIAL_BACKLOG = 4


class Helper:
    def __init__(self, setup: Setup, load: Callable[[str], Embedder]) -> None:
        self._setup = setup
        self._model_thread = ThreadPoolExecutor(1)
        self._index_thread = ThreadPoolExecutor(1)
        self._model = self._model_thread.submit(load, setup.model_folder)
        self._indexer = Indexer(setup, lambda texts: self._model_thread.submit(self._encode, texts).result())
        # Open connections, by what they asked for.
        self._open = Counter[str]()
        self._database_seen: os.stat_result | None = None
        self._changed = asyncio.Event()
        self.stopping = asyncio.Event()

    async def serve(self) -> None:
        path = socket_path(self._setup.database)
        server = await asyncio.start_unix_server(self._answer, path, limit=LONGEST_LINE)
        indexing = asyncio.create_task(self._keep_indexing())
        last_used = time.monotonic()
        try:
            while not self.stopping.is_set() and time.monotonic() - last_used < LINGER_S:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self.stopping.wait(), 0.5)
                if self._open.total():
                    last_used = time.monotonic()
                if self._is_orphaned() or not path.exists():
                    break
        finally:
            server.close()
            path.unlink(missing_ok=True)
            indexing.cancel()
            await self._index(self._indexer.close)

    def _is_orphaned(self) -> bool:
        """Whether the data folder is gone, or the database is no longer the file that it was."""
        database = Path(self._setup.database)
        try:
            now = database.stat()
        except FileNotFoundError:
            return self._database_seen is not None or not database.parent.exists()
        self._database_seen = self._database_seen or now
        return not os.path.samestat(now, self._database_seen)

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(ConnectionError, ValueError):
            request = json.loads(await reader.readline())
            self._open[request["ask"]] += 1
            try:
                writer.write(await self._reply(request))
                # `join` and `hold` last until the client hangs up, which it does even when it is killed.
                await reader.read()
            finally:
                self._open[request["ask"]] -= 1
                if request["ask"] == "hold":
                    self._changed.set()
        writer.close()

    async def _reply(self, request: dict[str, Any]) -> bytes:
        try:
            return line(answer=await self._perform(request))
        except Exception as error:
            return line(error=str(error) or repr(error))

    async def _perform(self, request: dict[str, Any]) -> Any:
        match request["ask"]:
            case "join":
                return await self._join(Setup(*request["setup"]))
            case "embed":
                return pack(await asyncio.wrap_future(self._model_thread.submit(self._encode, request["texts"])))
            case "embed_words":
                words = self._model_thread.submit(lambda: self._model.result().words(request["marked"]))
                return [*map(pack, await asyncio.wrap_future(words))]
            case "nearest" if self._indexer.is_open:
                return await self._index(self._indexer.nearest, unpack(request["vector"])[0], request["count"])
            case "advance":
                return await self._advance()
            case _:
                return None

    async def _join(self, setup: Setup) -> int | None:
        """The helper's process id once it is warm, or None if it is making way for one with this set-up."""
        if (other := setup[1:] != self._setup[1:]) or self._is_orphaned() or self.stopping.is_set():
            if other and self._open["join"] > 1:
                raise SaysoError("Another open Sayso has a different embedding_model or chroma_server.", "Close it.")
            self.stopping.set()
            return None
        try:
            await asyncio.wrap_future(self._model)
        except Exception:
            self.stopping.set()
            raise
        if not self._indexer.is_open:
            await asyncio.to_thread(self._indexer.adopt_model)
        self._changed.set()
        return os.getpid()

    async def _keep_indexing(self) -> None:
        # Chroma is opened only once the model is warm.
        await self._changed.wait()
        while True:
            self._changed.clear()
            with suppress(SaysoError):
                backlog = await self._index(self._indexer.backlog)
                while backlog and (backlog <= TRIVIAL_BACKLOG or not self._open["hold"]):
                    backlog = await self._advance()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), RETRY_S)

    async def _advance(self) -> int:
        if await self._index(self._indexer.backlog):
            await self._index(self._indexer.advance)
        return await self._index(self._indexer.backlog)

    async def _index(self, work: Callable[..., Any], *arguments: Any) -> Any:
        return await asyncio.wrap_future(self._index_thread.submit(work, *arguments))

    def _encode(self, texts: list[str]) -> Vectors:
        return self._model.result()(texts)


async def _run(setup: Setup) -> None:
    helper = Helper(setup, load)
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, helper.stopping.set)
    await helper.serve()


def main() -> None:
    os.umask(0o077)
    # torch gives up the interpreter at every operation, and must get it back soon while Chroma is being imported.
    sys.setswitchinterval(0.0001)
    setup = Setup(*sys.argv[1:])
    with suppress(Timeout), FileLock(socket_path(setup.database).with_suffix(".lock"), timeout=0):
        asyncio.run(_run(setup))
        # Unloading torch takes a second, and a model that is still loading would hold up the exit for longer.
        os._exit(0)


if __name__ == "__main__":
    main()
