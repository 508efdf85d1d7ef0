"""Runs the engine beside the app, so that neither its imports nor its work hold up the screen."""

import asyncio
import threading
from contextlib import suppress
from functools import partial
from pathlib import Path

from ..core.commands import Command
from ..core.events import ConversationOpened, Emit, Event, Notice
from ..core.settings import Settings

_CLOSING_SECONDS = 12


class EngineThread:
    def __init__(self, settings: Settings, root: Path, *, resume: bool) -> None:
        self._settings = settings
        self._root = root
        self._resume = resume
        self._previewed: ConversationOpened | None = None
        self._loop = asyncio.new_event_loop()
        self._commands: asyncio.Queue[Command | None] = asyncio.Queue()
        self._thread: threading.Thread | None = None

    def send(self, command: Command | None) -> None:
        self._loop.call_soon_threadsafe(self._commands.put_nowait, command)

    def preview(self, listener: Emit) -> None:
        """Give out the conversation that the engine will reopen, without waiting for the engine's imports."""
        if self._resume:
            # The engine meets the same fault, whatever it is, and reports it.
            with suppress(Exception):
                from ..memory.conversations import last_conversation

                opened = last_conversation(self._settings, self._root)
                listener(opened)
                self._previewed = opened

    def start(self, listener: Emit) -> None:
        self._thread = threading.Thread(target=self._loop.run_until_complete, args=[self._run(listener)], daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self.send(None)
        if self._thread:
            self._thread.join(_CLOSING_SECONDS)

    def _pass_on(self, listener: Emit, event: Event) -> None:
        if isinstance(event, ConversationOpened):
            previewed, self._previewed = self._previewed, None
            # Drawing it again would lose the user's place, and what has been said since.
            if event == previewed:
                return
        listener(event)

    async def _run(self, listener: Emit) -> None:
        try:
            from ..agents.engine import Engine

            engine = Engine(self._settings, self._root, partial(self._pass_on, listener), "devices")
            engine.start(resume=self._resume)
        except Exception as error:
            listener(Notice(level="error", message=f"Sayso could not start. {error} Press Ctrl+Q to leave."))
            return
        while command := await self._commands.get():
            await engine.handle(command)
        await engine.close()
