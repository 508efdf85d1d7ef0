"""Commands in, events out. The app, `sayso run`, the bridge and the tests are all clients of this."""

import asyncio
import logging
import threading
from collections.abc import Awaitable, Coroutine
from pathlib import Path
from typing import Any

from ..core import commands as c
from ..core import events as e
from ..core.config import load_settings
from ..core.leftovers import clear_leftovers
from ..core.settings import Settings
from ..memory.memory import Memory
from ..tools.confinement import sandbox
from ..voice.devices import Devices
from ..voice.ears import Ears
from ..voice.mouth import Mouth
from .additions import add_extensions
from .completion import complete
from .controls import Controls, Senses
from .jobs import Job, explained
from .models.library import Models
from .readiness import Readiness
from .requests import Requests
from .roles import load_roles
from .session import Session
from .understanding.reader import Reader

# A request that is not understood by then is waiting for the memory helper to start.
_COLD_SECONDS = 0.3

_log = logging.getLogger(__name__)


class Engine:
    """Build it, and call it, in one running event loop."""

    def __init__(self, settings: Settings, root: Path, listener: e.Emit, senses: Senses = "text") -> None:
        self._loop = asyncio.get_running_loop()
        self._thread = threading.get_ident()
        self._listener = listener
        self._stored = load_settings()
        self._tasks: set[asyncio.Task[None]] = set()
        self._warms = False
        emit = self._emit
        memory = Memory(settings, root, emit)
        self.session = Session(settings, emit, root, {}, Models(settings, emit), memory, Reader(settings, memory, emit))
        self._devices = Devices(settings) if senses == "devices" else None
        self._mouth = Mouth(settings, emit, self._devices) if self._devices else None
        self._controls = Controls(self.session, senses, self._mouth, self._listen)
        self._requests = Requests(self.session, self._controls, self._when_idle)
        self._ears = Ears(settings, emit, self._devices, self._requests.guess, self._requests.spoken)
        self._readiness = Readiness(self.session, self._spawn, None if senses == "text" else self._ears.know)

    def start(self, *, resume: bool = False, warm: bool = True) -> None:
        """Commands may follow at once: each waits only for the parts that it needs. Without `warm`, only those load."""
        self.session.roles = load_roles(self._emit)
        self._controls.enter_workspace(resume=resume)
        self._controls.show_modes()
        self.session.extending = self._spawn(add_extensions(self.session))
        self._warms = warm
        self._spawn(self._load() if warm else self._overlap_cold_starts())

    async def handle(self, command: c.Command) -> None:
        """Returns at once; the work goes on behind."""
        await self._reported(self._handle(command))

    async def drain(self) -> None:
        """Wait for every turn that was asked for."""
        await self._requests.jobs.drain()

    def abandon(self) -> None:
        """End the running turn and every waiting one."""
        self._warms = False
        self._requests.guess(None)
        self._requests.jobs.interrupt(everything=True)

    async def close(self) -> None:
        session = self.session
        self.abandon()
        await self.drain()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        parts = (self._ears, self._mouth, self._devices, session.gate, session.extensions, session.reader)
        for part in (*parts, session.models, session.memory):
            if part:
                await self._reported(part.close())

    async def _handle(self, command: c.Command) -> None:
        session, controls = self.session, self._controls
        match command:
            case c.Submit(text="/speak") if self._mouth and not self._requests.jobs.idle:
                # It is meant for the reply that is coming now.
                self._spawn(controls.speak(on=not self._mouth.on))
            case c.Submit():
                self._readiness.stop_warming()
                if command.heard:
                    self._ears.learn(command.heard, command.text)
                self._requests.typed(command.text)
            case c.Decide():
                session.gate.decide(command)
            case c.SwitchRole():
                controls.switch_role(command.role)
                self._warm_soon()
            case c.Interrupt():
                self._hush()
                self._ears.cancel()
                self._requests.guess(None)
                self._requests.jobs.interrupt()
            case c.NewConversation() | c.ResumeConversation():
                self._requests.jobs.add(Job(lambda: self._open(command)))
            case c.Listen():
                await self._listen(command.on)
            case c.EarsCommand():
                if isinstance(command, c.StartRecording):
                    self._hush()
                await self._ears.handle(command)
            case c.MemoryCommand():
                was_open = session.memory.conversations.id
                await session.memory.answer(command)
                if isinstance(command, c.ForgetMemory) or (was_open and not session.memory.conversations.id):
                    session.reread_conversation()
            case c.Complete():
                items = complete(command.word, session.names, session.extensions.skills)
                self._emit(e.Completions(word=command.word, items=items))
            case c.ListModels():
                self._spawn(self._list_models())
            case _:
                self._reload_settings()

    def _emit(self, event: e.Event) -> None:
        if threading.get_ident() != self._thread:
            if not self._loop.is_closed():
                self._loop.call_soon_threadsafe(self._emit, event)
            return
        if isinstance(event, e.TurnEnded | e.Microphone) or (isinstance(event, e.Notice) and event.level != "info"):
            _log.debug("%r", event)
        self.session.memory.conversations.record(event)
        self._listener(event)
        for observer in (self._ears, self._mouth, self._requests):
            if observer:
                observer.observe(event)

    async def _reported(self, work: Awaitable[object]) -> None:
        try:
            await work
        except Exception as error:
            self._emit(explained(error))

    def _spawn(self, work: Awaitable[object]) -> asyncio.Task[None]:
        task = asyncio.create_task(self._reported(work))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        if isinstance(work, Coroutine):
            # A task that is cancelled before it starts never awaits its work.
            task.add_done_callback(lambda _: work.close())
        return task

    async def _load(self) -> None:
        session, readiness = self.session, self._readiness
        loading: list[Awaitable[object]] = [session.reader.load(), readiness.index(), asyncio.to_thread(sandbox.choose)]
        loading.append(readiness.warm(self._controls.role))
        if self._controls.senses != "text":
            loading.append(self._ears.load())
        if self._mouth and session.settings.speak:
            loading.append(self._controls.speak(on=True))
        await asyncio.gather(*map(self._spawn, loading))
        self._emit(e.Ready())
        await asyncio.to_thread(clear_leftovers)

    async def _overlap_cold_starts(self) -> None:
        await asyncio.sleep(_COLD_SECONDS)
        if (turn := self._requests.turn) and not turn.steps and not turn.model_name:
            self._readiness.warm_quietly(turn.role)

    def _warm_soon(self) -> None:
        if self._requests.jobs.idle and self._warms:
            self._readiness.warm_quietly(self._controls.role)

    def _when_idle(self) -> None:
        if self._warms:
            self._readiness.index()
        self._warm_soon()

    async def _listen(self, on: bool) -> None:
        if on and self._devices:
            # With no microphone this says how to get one, and listening stays off.
            await self._devices.current()
        self._controls.listening = on
        await self._ears.handle(c.Listen(on=on))

    def _hush(self) -> None:
        if self._mouth:
            self._mouth.hush()

    async def _open(self, command: c.Command) -> e.TurnStatus:
        self._requests.guess(None)
        conversations = self.session.memory.conversations
        resumes = isinstance(command, c.ResumeConversation)
        self._controls.show(conversations.open(command.id) if resumes else conversations.new())
        return "done"

    async def _list_models(self) -> None:
        self._emit(e.ModelsListed(models=await self.session.models.listing()))

    def _reload_settings(self) -> None:
        """Takes over only what changed in the file, so that flags still hold."""
        before, self._stored = self._stored, load_settings()
        changed: dict[str, Any] = {name: value for name, value in self._stored if getattr(before, name) != value}
        for name, value in changed.items():
            setattr(self.session.settings, name, value)
        if self._mouth and "speak" in changed:
            self._spawn(self._controls.speak(on=changed["speak"]))
        self._warm_soon()
