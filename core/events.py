"""What the engine tells its clients. docs/bridge.md describes the JSON form."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, Literal

from pydantic import SerializeAsAny

from .message import Message, tagged_union

ToolStatus = Literal["done", "denied", "refused", "failed", "timed_out", "interrupted"]
StepStatus = Literal["pending", "running", "waiting", "skipped"] | ToolStatus
TurnStatus = Literal["done", "denied", "failed", "interrupted", "timed_out", "not_heard"]
MemoryKind = Literal["fact", "preference", "todo", "turn"]


class Event(Message):
    pass


Emit = Callable[[Event], None]


def parse_event(line: str | bytes) -> Event:
    return tagged_union(Event).validate_json(line)


# State


class Ready(Event):
    type: Literal["ready"] = "ready"


class Notice(Event):
    type: Literal["notice"] = "notice"
    level: Literal["info", "warning", "error"] = "info"
    message: str


class Progress(Event):
    """Long work, such as a download. A later event with the same label replaces this one."""

    type: Literal["progress"] = "progress"
    label: str
    done: int = 0
    total: int | None = None
    finished: bool = False


class RoleChanged(Event):
    type: Literal["role_changed"] = "role_changed"
    role: str
    roles: list[str]


class ModelChanged(Event):
    type: Literal["model_changed"] = "model_changed"
    model: str
    # Where the conversation goes, when it leaves this machine.
    offsite: str | None = None


class WorkspaceChanged(Event):
    type: Literal["workspace_changed"] = "workspace_changed"
    path: str
    # Offered when the workspace is the home folder or the root.
    recent_projects: list[str] = []


class ModesChanged(Event):
    type: Literal["modes_changed"] = "modes_changed"
    speak: bool
    # "clipboard" or a tmux pane, while speech goes there instead of starting a turn.
    dictate: str | None


class Queued(Event):
    """Every request that is waiting for the running turn."""

    type: Literal["queued"] = "queued"
    texts: list[str]


# Voice


class Microphone(Event):
    """`recording` and `listening` (hands-free) are sent only once sound really arrives."""

    type: Literal["microphone"] = "microphone"
    state: Literal["missing", "closed", "opening", "recording", "listening"]
    name: str = ""
    devices: list[str] = []


class Level(Event):
    """The microphone's loudness from 0 to 1, and whether someone is speaking."""

    type: Literal["level"] = "level"
    level: float
    speech: bool


class Woke(Event):
    type: Literal["woke"] = "woke"


class Attention(Event):
    """Whether hands-free takes what is said next without the wake phrase."""

    type: Literal["attention"] = "attention"
    on: bool


class Heard(Event):
    type: Literal["heard"] = "heard"
    text: str
    final: bool
    # Words as heard, and the name that each became.
    resolved: dict[str, str] = {}
    # The words wait in the prompt instead of starting a turn.
    held: bool = False


class Speaking(Event):
    """A reply is being spoken, at this loudness from 0 to 1."""

    type: Literal["speaking"] = "speaking"
    on: bool
    level: float = 0


class Clipboard(Event):
    """Text for the client to put on the user's clipboard."""

    type: Literal["clipboard"] = "clipboard"
    text: str


# One turn


class TurnStarted(Event):
    type: Literal["turn_started"] = "turn_started"
    text: str
    role: str
    spoken: bool = False


class MemoryEntry(Message):
    id: int
    text: str
    kind: MemoryKind
    created: datetime


class Recalled(Event):
    type: Literal["recalled"] = "recalled"
    memories: list[MemoryEntry]


class Step(Message):
    id: str
    tool: str
    arguments: dict[str, Any]
    status: StepStatus
    # Its result is only for a later step.
    feeds: bool = False


class Plan(Event):
    type: Literal["plan"] = "plan"
    steps: list[Step]


class ApprovalRequested(Event):
    """A card. Every card has a fresh `id`; `step` names the plan step that it is for."""

    type: Literal["approval_requested"] = "approval_requested"
    id: str
    step: str
    tool: str
    arguments: dict[str, Any]
    title: str
    preview: str
    preview_kind: Literal["diff", "command", "python", "text"]
    confined: bool
    # Where it runs, what holds, and what undo will leave out.
    notes: list[str] = []
    # The text that `edited` would replace.
    editable: str | None = None
    # What a standing approval would cover, where one is possible.
    standing: str | None = None
    can_unconfine: bool = False
    deadline_s: float | None = None


class ApprovalResolved(Event):
    type: Literal["approval_resolved"] = "approval_resolved"
    id: str
    approved: bool


class ToolStarted(Event):
    """`id` is that of the card that allowed it, here and in the output and finish that follow."""

    type: Literal["tool_started"] = "tool_started"
    id: str
    tool: str
    title: str
    # The file whose text the output is, for highlighting.
    path: str | None = None


class ToolOutput(Event):
    type: Literal["tool_output"] = "tool_output"
    id: str
    text: str


class ToolFinished(Event):
    type: Literal["tool_finished"] = "tool_finished"
    id: str
    status: ToolStatus
    # One line on what came of it, such as "Created notes.md" or "Exit status 1".
    summary: str = ""


class Text(Event):
    type: Literal["text"] = "text"
    delta: str


class Drafting(Event):
    """Content for a file, as it is written and before its card. Not part of the reply."""

    type: Literal["drafting"] = "drafting"
    step: str
    path: str
    delta: str


class Thinking(Event):
    type: Literal["thinking"] = "thinking"
    delta: str


class RoleNeeded(Event):
    """The request `text` was refused, and `role` could do it."""

    type: Literal["role_needed"] = "role_needed"
    role: str
    text: str


class Tokens(Message):
    prompt: int = 0
    reply: int = 0


class TurnEnded(Event):
    type: Literal["turn_ended"] = "turn_ended"
    status: TurnStatus
    model: str = ""
    tokens: Tokens = Tokens()
    conversation_tokens: int = 0
    # Seconds by stage. `total` leaves out the time spent waiting for the user.
    timings: dict[str, float] = {}


# Answers to questions


class ConversationOpened(Event):
    """Draw these events in place of what is shown, or above it when they are `earlier` ones."""

    type: Literal["conversation_opened"] = "conversation_opened"
    events: list[SerializeAsAny[Event]] = []
    # The number of the first turn in `events`; above 0 there are earlier ones to load.
    first_turn: int = 0
    earlier: bool = False
    tokens: int = 0
    # What the user typed in this workspace, oldest first.
    prompt_history: list[str] = []


class Completion(Message):
    text: str
    detail: str = ""


class Completions(Event):
    type: Literal["completions"] = "completions"
    word: str
    items: list[Completion]


class MemoriesListed(Event):
    type: Literal["memories_listed"] = "memories_listed"
    query: str
    memories: list[MemoryEntry]


class ConversationEntry(Message):
    id: int
    title: str
    workspace: str
    updated: datetime
    turns: int
    tokens: int


class ConversationsListed(Event):
    type: Literal["conversations_listed"] = "conversations_listed"
    query: str
    conversations: list[ConversationEntry]


class ModelEntry(Message):
    name: str
    size: int | None
    installed: bool
    note: str = ""


class ModelsListed(Event):
    type: Literal["models_listed"] = "models_listed"
    models: list[ModelEntry]
