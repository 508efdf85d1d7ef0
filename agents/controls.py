"""What the user switches between turns: role, model, conversation, workspace and the voice modes."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from ..core import events as e
from ..core.commands import Command
from ..core.config import save_setting
from ..core.errors import SaysoError
from ..voice.delivery import deliver
from ..voice.mouth import Mouth
from .roles import Role
from .session import Session
from .thread import Thread
from .tidy import tidy


@dataclass
class Controls:
    session: Session
    mouth: Mouth | None
    send: Callable[[Command], object]
    role: Role = field(init=False)
    dictate: str | None = None
    listening: bool = False

    def enter_workspace(self, *, resume: bool) -> None:
        session, conversations = self.session, self.session.memory.conversations
        is_no_project = session.root in (Path.home().resolve(), Path("/"))
        projects = conversations.recent_projects() if is_no_project else []
        session.emit(e.WorkspaceChanged(path=str(session.root), recent_projects=projects))
        last = conversations.last_role()
        self.switch_role(last if last in session.roles else "assistant")
        self.show(conversations.open() if resume else conversations.new())

    async def change_workspace(self, folder: str) -> None:
        root = (self.session.root / Path(folder).expanduser()).resolve()
        if not root.is_dir():
            raise SaysoError(f"{root} is not a folder.", "Type /cd and a folder.")
        await self.session.gate.close()
        self.session.move_to(root)

    def switch_role(self, name: str | None) -> None:
        roles = self.session.roles
        if name not in roles:
            raise SaysoError(f"There is no role called {name}.", f"The roles are {', '.join(roles)}.")
        self.role = roles[name]
        self.session.emit(e.RoleChanged(role=name, roles=list(roles)))

    def show(self, conversation: e.ConversationOpened) -> None:
        self.session.drafts.clear()
        self.session.thread = Thread.resumed(conversation.events, self.session.memory.conversations.summary)
        self.session.emit(conversation)

    def roll_over(self) -> None:
        """Start a new conversation that knows the gist of this one."""
        thread = self.session.thread
        self.show(self.session.memory.conversations.new(thread.gist()))
        self.session.thread.focus = thread.focus
        self.session.emit(e.Notice(message="That conversation had grown long, so a new one began, with a summary."))

    async def choose_model(self, name: str, role: str) -> None:
        settings = self.session.settings
        if role and role not in self.session.roles:
            raise SaysoError(f"There is no role called {role}.", f"The roles are {', '.join(self.session.roles)}.")
        await self.session.models.ready(name, download=True)
        setting, value = ("role_models", settings.role_models | {role: name}) if role else ("model", name)
        await asyncio.to_thread(save_setting, setting, value)
        setattr(settings, setting, value)

    def show_modes(self) -> None:
        self.session.emit(e.ModesChanged(speak=bool(self.mouth and self.mouth.on), dictate=self.dictate))

    async def take_dictation(self, text: str) -> None:
        session = self.session
        if session.settings.tidy_dictation:
            text = await tidy(text, session.models, await session.model(self.role))
        await deliver(text, self.dictate or "clipboard", session.emit)
