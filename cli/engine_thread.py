"""Runs the engine beside the app, so that neither its imports nor its work hold up the screen."""

import asyncio
import threading
from pathlib import Path

from ..core.commands import Command
from ..core.events import Emit, Notice
from ..core.settings import Settings

_CLOSING_SECONDS = 12


class EngineThread:
    def __init__(self, settings: Settings, root: Path, *, resume: bool) -> None:
        self._settings = settings
        self._root = root
        self._resume = resume
        self._loop = asyncio.new_event_loop()
        self._commands: asyncio.Queue[Command | None] = asyncio.Queue()
        self._thread: threading.Thread | None = None

    def send(self, command: Command | None) -> None:
        self._loop.call_soon_threadsafe(self._commands.put_nowait, command)

    def start(self, listener: Emit) -> None:
        self._thread = threading.Thread(target=self._loop.run_until_complete, args=[self._run(listener)], daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self.send(None)
        if self._thread:
            self._thread.join(_CLOSING_SECONDS)

    async def _run(self, listener: Emit) -> None:
        try:
            from ..agents.engine import Engine

            engine = Engine(self._settings, self._root, listener, "devices")
            engine.start(resume=self._resume)
        except Exception as error:
            listener(Notice(level="error", message=f"Sayso could not start. {error} Press Ctrl+Q to leave."))
            return
        while command := await self._commands.get():
            await engine.handle(command)
        await engine.close()
