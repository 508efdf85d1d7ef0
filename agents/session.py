"""The parts that turns work with, and what lasts from one turn to the next."""

import asyncio
import platform
import time
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from ..core.events import Emit, ModelChanged
from ..core.names import Names
from ..core.settings import Settings
from ..memory.memory import Memory
from ..tools.base import Context, Tool
from ..tools.builtin import builtin_tools
from ..tools.extensions.load import Extensions
from ..tools.gate import Gate
from ..tools.index import scan_paths
from .budget import clipped
from .models.base import ModelInfo, Turn
from .models.library import Models
from .project import project_kind
from .roles import Role
from .thread import Thread
from .understanding.reader import Reader

# A workspace that is listed quicker than this is listed again before every request.
_QUICK_SCAN_SECONDS = 0.03
# A request goes on without an MCP server that is slower than this to start.
_EXTENSIONS_WAIT_SECONDS = 5


@dataclass
class Session:
    settings: Settings
    emit: Emit
    root: Path
    roles: dict[str, Role]
    models: Models
    memory: Memory
    reader: Reader
    extensions: Extensions = field(default_factory=Extensions)
    tools: dict[str, Tool] = field(default_factory=builtin_tools)
    thread: Thread = field(default_factory=Thread)
    drafts: set[Path] = field(default_factory=set[Path])
    names: Names = field(default_factory=Names)
    names_are_stale: bool = False
    # Loading the user's tools and skills.
    extending: asyncio.Task[None] | None = None
    gate: Gate = field(init=False)
    _scan_seconds: float = 0
    _model_shown: ModelInfo | None = None

    def __post_init__(self) -> None:
        self.move_to(self.root)

    def move_to(self, root: Path) -> None:
        self.root = self.memory.workspace = root
        self.gate = Gate(Context(root, self.settings, self.drafts), self.tools, self.emit)
        self.names, self._scan_seconds, self.names_are_stale = Names(), 0, True

    async def list_names(self, *, only_if_quick: bool = False) -> None:
        if not only_if_quick or self._scan_seconds < _QUICK_SCAN_SECONDS:
            root = self.root
            names, seconds = await asyncio.to_thread(_timed_scan, root)
            if root == self.root:
                self.names, self._scan_seconds = names, seconds

    async def extended(self) -> None:
        if self.extending:
            await asyncio.wait([self.extending], timeout=_EXTENSIONS_WAIT_SECONDS)

    def reread_conversation(self) -> None:
        """The model must not go on seeing what was erased."""
        conversations = self.memory.conversations
        self.thread = Thread.resumed(self.memory.history.page(conversations.id).events, conversations.summary)

    def allowed(self, role: Role) -> set[str]:
        return {"undo", *role.tools, *(name for name, tool in self.tools.items() if role.name in tool.roles)}

    async def model(self, role: Role) -> ModelInfo:
        """The role's model. The user is told which it is, and where it runs, before anything is sent to it."""
        model = await self.models.ready(self.settings.role_models.get(role.name) or role.model)
        if model != self._model_shown:
            self._model_shown = model
            self.emit(ModelChanged(model=model.name, offsite=model.offsite))
        return model

    def prompt(self, role: Role, model: ModelInfo) -> list[Turn]:
        """The start of every prompt. It only grows at its end, so the server's cache holds it."""
        # A small model slows down, and loses its way, long before its context is full.
        self.thread.compact(model.context // 3 if model.capable else min(model.context // 3, 900))
        history = [
            turn
            for request, reply in self.thread.exchanges
            for turn in (Turn("user", request), Turn("assistant", reply))
        ]
        return [Turn("system", self._system(role, model)), *history]

    def _system(self, role: Role, model: ModelInfo) -> str:
        persona, kind, today = self.memory.persona(), project_kind(self.root, self.names), date.today()
        lines = [
            f"You are {persona.get('name', 'Sayso')}, a helpful assistant in a terminal. "
            "Answer briefly and directly, in the user's language.",
            f"Today is {today:%A}, {today:%B} {today.day}, {today.year}. "
            f"The system is {platform.system().replace('Darwin', 'macOS')}."
            + (f" The folder holds a {kind} project." if kind else ""),
            f"Call the user {persona['user']}." if "user" in persona else "",
            f"Your tone: {persona['tone']}." if "tone" in persona else "",
            *(f"The user's rule: {rule}" for rule in self.memory.rules()),
            role.prompt,
        ]
        if self.thread.project_guide:
            lines.append(f"The project's AGENTS.md says:\n{clipped(self.thread.project_guide, model.context // 8)}")
        if self.thread.summary:
            lines.append(f"Earlier in this conversation:\n{self.thread.summary}")
        return "\n".join(filter(None, lines))


def _timed_scan(root: Path) -> tuple[Names, float]:
    # Processor time, so that one busy moment does not make a small workspace pass for a large one.
    start = time.thread_time()
    return scan_paths(root), time.thread_time() - start
