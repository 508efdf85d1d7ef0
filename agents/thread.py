"""The conversation as the model sees it, and what "it" and "that" mean."""

import re
from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from ..core import events as e
from ..memory.transcript import FORGOTTEN
from .budget import clipped, tokens_in
from .understanding.fitting import Past
from .understanding.intent import Intent
from .understanding.situation import Situation

_EXCHANGE_TOKENS = 250
_MOST_KEPT = 6
WHOLE_FILE_TOOLS = ("read_file", "create_file", "write_file", "revise_draft")
_ABOUT_ONE_PATH = (*WHOLE_FILE_TOOLS, "append_file", "edit_file", "make_folder", "delete_file")


class Exchange(NamedTuple):
    request: str
    reply: str


class Seen(NamedTuple):
    """A file's text, which the user has let the model read."""

    path: str
    modified: int
    text: str


@dataclass
class Focus:
    """What the last steps were about."""

    # The files that came up, the latest last.
    files: tuple[str, ...] = ()
    # The folder that was last listed.
    listed: str = ""
    seen: Seen | None = None
    # The latest result: a reply, a file's text or a command's output.
    text: str = ""
    # Whether `text` came from a tool, and so is not among the exchanges.
    from_tool: bool = False
    # The latest prose that the model wrote, each with the request for it.
    written: tuple[tuple[str, str], ...] = ()
    code: str = ""
    # The file that was last changed, unless that was undone.
    changed: str = ""
    # What was last added to a file, or asked after on a list.
    item: str = ""
    # What the user last asked to have remembered.
    fact: e.MemoryEntry | None = None
    # The last command that was run.
    command: str = ""
    command_failed: bool = False

    @property
    def file(self) -> str:
        return self.files[-1] if self.files else ""

    @property
    def source(self) -> str:
        """The file that `text` is the whole of."""
        return self.seen.path if self.seen and self.from_tool and self.seen.text == self.text else ""

    def hold(self, text: str, *, from_tool: bool = False) -> None:
        self.text, self.from_tool = text, from_tool

    def keep_writing(self, request: str, text: str) -> None:
        self.hold(text)
        self.written = (*self.written, (request, text))[-_MOST_KEPT:]

    def turn_to(self, path: str) -> None:
        self.files = (*(other for other in self.files if other != path), path)[-_MOST_KEPT:]

    def follow(self, tool: str, arguments: dict[str, Any], exists: Callable[[str], bool]) -> bool:
        """Turn to the file that a finished step was about, if it was about one."""
        if tool in ("move_file", "copy_file"):
            to = PurePosixPath(arguments["destination"])
            inside = to / PurePosixPath(arguments["source"]).name
            self.turn_to(arguments["source"])
            self.turn_to(str(inside if exists(str(inside)) else to))
        elif tool in _ABOUT_ONE_PATH:
            self.turn_to(arguments["path"])
        else:
            return False
        return True


@dataclass
class Question(Exception):
    """Something is missing from a request. The answer fills `slot` of `intent`, and the request goes on."""

    message: str
    intent: Intent
    slot: str
    choices: list[str] = field(default_factory=list[str])
    request: list[Intent] = field(default_factory=list[Intent])


@dataclass
class Thread:
    exchanges: list[Exchange] = field(default_factory=list[Exchange])
    # What is left of the exchanges that no longer fit.
    summary: str = ""
    last_request: str = ""
    last_reply: str = ""
    focus: Focus = field(default_factory=Focus)
    question: Question | None = None
    situation: Situation = field(default_factory=Situation)
    # What "again" repeats.
    last_intents: list[Intent] = field(default_factory=list[Intent])
    # What "and rice too" carries on from: the last request that was no aside and no undo.
    last_work: Intent | None = None
    # What the last saved result came from, such as a summary of a file.
    last_making: Intent | None = None
    # AGENTS.md: None until it has been offered.
    project_guide: str | None = None

    @classmethod
    def resumed(cls, events: Iterable[e.Event], summary: str) -> "Thread":
        thread, request, reply = cls(summary=summary.replace(FORGOTTEN, "").strip()), "", ""
        tools = set[str]()
        for event in events:
            match event:
                case e.TurnStarted():
                    request, reply, tools = event.text, "", set[str]()
                case e.Text():
                    reply += event.delta
                case e.Plan():
                    for step in event.steps:
                        if step.status == "done":
                            thread.focus.follow(step.tool, step.arguments, _is_in_a_folder)
                    tools = {step.tool for step in event.steps}
                    if tools & {"reply", "compose", "summarize"}:
                        thread.focus.hold("" if FORGOTTEN in reply else reply)
                case e.TurnEnded():
                    thread.add(request, reply, tools)
                case _:
                    pass
        return thread

    @property
    def past(self) -> Past:
        return Past(self.last_intents[-1].action if self.last_intents else "", bool(self.focus.text), self.situation)

    def ends_with(self, text: str) -> bool:
        """Whether the text is the last reply that the model sees, so that it need not read it again."""
        return bool(self.exchanges) and self.exchanges[-1].reply.strip() == text.strip()

    def gist(self) -> str:
        """Each request and the start of its reply, for a conversation that carries on from this one."""
        lines = [f"{clipped(request, 40)} → {clipped(reply, 30)}" for request, reply in self.exchanges]
        return clipped("\n".join(filter(None, [self.summary, *lines])), 400)

    def add(self, request: str, reply: str, tools: Set[str] = frozenset()) -> None:
        """A small model repeats what it sees: the mark of an erasure, or a promise to remember that nothing keeps."""
        if not (request and reply) or request.startswith("/") or "forget" in tools or FORGOTTEN in request + reply:
            return
        self.last_request, self.last_reply = request, reply
        # What was remembered comes back when it is relevant.
        if tools != {"remember"}:
            # Nor may it learn to set its own words as if they were quoted from a file.
            reply = re.sub(r"(?m)^> ?", "", reply)
            self.exchanges.append(Exchange(clipped(request, _EXCHANGE_TOKENS), clipped(reply, _EXCHANGE_TOKENS)))

    def compact(self, limit: int) -> None:
        """Past `limit` tokens, fold the older half into the summary: rarely, since the model must then reread."""
        if self._size() <= limit:
            return
        dropped: list[str] = []
        while self.exchanges and self._size() > limit // 2:
            dropped.append(clipped(self.exchanges.pop(0).request, 40))
        # The user's own words are what later turns refer to.
        self.summary = clipped("\n".join(filter(None, [self.summary, *dropped])), limit // 3)

    def _size(self) -> int:
        return sum(tokens_in(request) + tokens_in(reply) + 10 for request, reply in self.exchanges)


def _is_in_a_folder(path: str) -> bool:
    """Judged by the names, since the files may have changed since: a folder's has no suffix."""
    return bool(PurePosixPath(path).suffix) and not PurePosixPath(path).parent.suffix
