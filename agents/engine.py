"""Commands in, events out. The app, `sayso run`, the bridge and the tests are all clients of this."""

import asyncio
import threading
from collections.abc import Awaitable, Coroutine
from contextlib import aclosing
from pathlib import Path
from typing import Any, Literal

from ..core import commands as c
from ..core import events as e
from ..core.config import load_settings
from ..core.errors import SaysoError
from ..core.settings import Settings
from ..memory.memory import Memory
from ..tools.confinement import sandbox
from ..tools.extensions.load import load_extensions
from ..tools.index import scan
from ..voice.devices import Devices
from ..voice.ears import Ears
from ..voice.mouth import Mouth
from .completion import complete
from .controls import Controls
from .jobs import Job, explained
from .models.base import Call, Turn
from .models.library import Models
from .requests import Requests
from .roles import load_roles
from .session import Session
from .understanding.reader import Reader

# What a client has: no sound, sound that it sends as commands, or a microphone, a speaker and a person.
Senses = Literal["text", "audio", "devices"]


class Engine:
    """Build it, and call it, in one running event loop."""

    def __init__(self, settings: Settings, root: Path, listener: e.Emit, senses: Senses = "text") -> None:
        self._loop = asyncio.get_running_loop()
        self._thread = threading.get_ident()
        self._listener = listener
        self._senses = senses
        self._stored = load_settings()
        self._tasks: set[asyncio.Task[None]] = set()
        self._warming: asyncio.Task[None] | None = None
        self._indexing: asyncio.Task[None] | None = None
        self._warms = False
        emit = self._emit
        memory = Memory(settings, root, emit)
        self.session = Session(settings, emit, root, {}, Models(settings, emit), memory, Reader(settings, memory, emit))
        self._devices = Devices(settings) if senses == "devices" else None
        self._mouth = Mouth(settings, emit, self._devices) if self._devices else None
        self._controls = Controls(self.session, self._mouth, lambda command: self._spawn(self.handle(command)))
        self._requests = Requests(self.session, self._controls, self._when_idle, reviews=senses == "devices")
        self._ears = Ears(settings, emit, self._devices, self._requests.guess, self._requests.spoken)

    def start(self, *, resume: bool = False, warm: bool = True) -> None:
        """Commands may follow at once: each waits only for the parts that it needs. Without `warm`, only those load."""
        self.session.roles = load_roles(self._emit)
        self._controls.enter_workspace(resume=resume)
        self._controls.show_modes()
        self.session.extending = self._spawn(self._extend())
        self._warms = warm
        if warm:
            self._spawn(self._load())

    async def handle(self, command: c.Command) -> None:
        """Returns at once; the work goes on behind."""
        try:
            await self._handle(command)
        except Exception as error:
            self._emit(explained(error))

    async def drain(self) -> None:
        """Wait for every turn that was asked for."""
        await self._requests.jobs.drain()

    async def close(self) -> None:
        session = self.session
        self._warms = False
        self._requests.guess(None)
        self._requests.jobs.interrupt(everything=True)
        await self.drain()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        parts = (self._ears, self._mouth, self._devices, session.gate, session.extensions, session.reader)
        for part in (*parts, session.models, session.memory):
            if part:
                await part.close()

    async def _handle(self, command: c.Command) -> None:
        session, controls = self.session, self._controls
        match command:
            case c.Submit():
                self._stop_warming()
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
                self._requests.guess(None)
                self._requests.jobs.add(Job(lambda: self._open(command)))
            case c.EarsCommand():
                if isinstance(command, c.StartRecording):
                    self._hush()
                if isinstance(command, c.Listen):
                    controls.listening = command.on
                await self._ears.handle(command)
            case c.MemoryCommand():
                await session.memory.answer(command)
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
        self.session.memory.conversations.record(event)
        self._listener(event)
        for observer in (self._ears, self._mouth, self._requests):
            if observer:
                observer.observe(event)

    def _spawn(self, work: Awaitable[object]) -> asyncio.Task[None]:
        async def reported() -> None:
            try:
                await work
            except Exception as error:
                self._emit(explained(error))

        task = asyncio.create_task(reported())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        if isinstance(work, Coroutine):
            # A task that is cancelled before it starts never awaits its work.
            task.add_done_callback(lambda _: work.close())
        return task

    async def _load(self) -> None:
        session = self.session
        loading = [session.reader.load(), self._index(), asyncio.to_thread(sandbox.choose), self._warm(complain=True)]
        if self._senses != "text":
            loading.append(self._ears.load())
        if self._mouth and session.settings.speak:
            loading.append(self._speak_up(self._mouth))
        await asyncio.gather(*map(self._spawn, loading))
        self._emit(e.Ready())

    async def _extend(self) -> None:
        self.session.extensions = await load_extensions(self.session.settings, self._emit)
        self.session.tools.update(self.session.extensions.tools)

    async def _speak_up(self, mouth: Mouth) -> None:
        await mouth.switch(self.session.settings.speak)
        self._controls.show_modes()

    async def _index(self) -> None:
        await self.session.list_names()
        if self._senses != "text":
            self._ears.know(self.session.names)
            self._ears.know(await asyncio.to_thread(scan, self.session.root))

    async def _warm(self, *, complain: bool = False) -> None:
        """Have the model read the prompt so far, so that a request adds only its own words."""
        session, role = self.session, self._controls.role
        try:
            model = await session.model(role)
            # A shared or paid server gains nothing from it.
            if not model.offsite and not session.settings.server:
                await session.list_names(only_if_quick=True)
                call = Call([*session.prompt(role, model), Turn("user", "?")], max_tokens=1)
                async with aclosing(session.models.stream(model, call)) as chunks:
                    async for _ in chunks:
                        pass
        except SaysoError:
            if complain:
                raise

    def _warm_soon(self) -> None:
        self._stop_warming()
        if self._requests.jobs.idle and self._warms:
            self._warming = self._spawn(self._warm())

    def _stop_warming(self) -> None:
        if self._warming:
            self._warming.cancel()

    def _when_idle(self) -> None:
        self._warm_soon()
        if self.session.names_are_stale and self._warms and (not self._indexing or self._indexing.done()):
            self.session.names_are_stale = False
            self._indexing = self._spawn(self._index())

    def _hush(self) -> None:
        if self._mouth:
            self._mouth.hush()

    async def _open(self, command: c.Command) -> e.TurnStatus:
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
            self._spawn(self._speak_up(self._mouth))
        self._warm_soon()
