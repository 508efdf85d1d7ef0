"""What the user switches between turns: role, model, conversation, workspace and the voice modes."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from ..core import events as e
from ..core.config import save_setting
from ..core.errors import SaysoError
from ..voice.delivery import deliver, receipt
from ..voice.mouth import Mouth
from .roles import Role
from .session import Session
from .thread import Thread
from .tidy import RunningTidy, tidy

# What a client has: no sound, sound that it sends as commands, or a microphone, a speaker and a person.
Senses = Literal["text", "audio", "devices"]


@dataclass
class Controls:
    session: Session
    senses: Senses
    mouth: Mouth | None
    listen: Callable[[bool], Awaitable[None]]
    role: Role = field(init=False)
    dictate: str | None = None
    listening: bool = False

    def __post_init__(self) -> None:
        self._tidying = RunningTidy(self._tidied)

    def enter_workspace(self, *, resume: bool) -> None:
        session, conversations = self.session, self.session.memory.conversations
        is_no_project = session.root in (Path.home().resolve(), Path("/"))
        projects = conversations.recent_projects() if is_no_project else []
        session.emit(e.WorkspaceChanged(path=str(session.root), recent_projects=projects))
        last = conversations.last_role()
        self.switch_role(last if last and last in session.roles else "assistant")
        self.show(conversations.open() if resume else conversations.new())

    async def change_workspace(self, folder: str) -> None:
        # As completion gives it, and as a shell would need it.
        spellings = (folder, folder.removeprefix("@").strip("'\""))
        places = (self.session.root / os.path.expanduser(spelling) for spelling in spellings)
        if not (root := next((place.resolve() for place in places if os.path.isdir(place)), None)):
            raise SaysoError(f"{folder[:200]} is not a folder.", "Type /cd and a folder.")
        await self.session.gate.close()
        self.session.move_to(root)

    def switch_role(self, name: str) -> None:
        self.role = self._role(name)
        self.session.emit(e.RoleChanged(role=name, roles=list(self.session.roles)))

    def show(self, conversation: e.ConversationOpened) -> None:
        self.session.drafts.clear()
        self.session.thread = Thread.resumed(conversation.events, self.session.memory.conversations.summary)
        self.session.emit(conversation)

    @property
    def has_grown_long(self) -> bool:
        return 0 < self.session.settings.conversation_tokens < self.session.memory.conversations.tokens

    def roll_over(self) -> None:
        """Start a new conversation that knows the gist of this one, and what "it" means."""
        thread = self.session.thread
        self.show(self.session.memory.conversations.new(thread.gist()))
        self.session.thread = replace(thread, exchanges=[], summary=self.session.thread.summary)
        self.session.emit(e.Notice(message="That conversation had grown long, so a new one began, with a summary."))

    async def choose_model(self, name: str, role: str) -> None:
        settings = self.session.settings
        if role:
            self._role(role)
        await self.session.models.ready(name, download=True)
        setting, value = ("role_models", settings.role_models | {role: name}) if role else ("model", name)
        if not settings.private:
            await asyncio.to_thread(save_setting, setting, value)
        setattr(settings, setting, value)

    def show_modes(self) -> None:
        self.session.emit(e.ModesChanged(speak=bool(self.mouth and self.mouth.on), dictate=self.dictate))

    async def speak(self, *, on: bool) -> None:
        if self.mouth:
            await self.mouth.switch(on)
        self.show_modes()

    @property
    def tidying(self) -> RunningTidy | None:
        """What cleans a dictation as it is spoken, if one is wanted."""
        return self._tidying if self.dictate and self.session.settings.tidy_dictation else None

    async def take_dictation(self, text: str, target: str) -> None:
        session = self.session
        if session.settings.tidy_dictation:
            text = await self._tidying.finish(text)
        try:
            await deliver(text, target, session.emit)
        except SaysoError as error:
            await deliver(text, "clipboard", session.emit)
            raise SaysoError(error.problem, "Your words are on the clipboard instead.") from error
        session.emit(e.Notice(message=receipt(text, target)))

    async def _tidied(self, sentence: str) -> str:
        # With the model away, the words go as they were heard.
        with suppress(SaysoError):
            return await tidy(sentence, self.session.models, await self.session.model(self.role))
        return sentence

    def _role(self, name: str) -> Role:
        roles = self.session.roles
        if name not in roles:
            raise SaysoError(f"There is no role called {name[:200]}.", f"The roles are {', '.join(roles)}.")
        return roles[name]
