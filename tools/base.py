"""What a tool is. Preparing changes nothing; only the gate performs."""

import asyncio
import inspect
import threading
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, create_model

from ..core.settings import Settings

Changes = tuple[Path, ...] | Literal["workspace"]


@dataclass(frozen=True)
class Context:
    """Where a tool works."""

    root: Path
    settings: Settings
    # Files that were created in this conversation.
    drafts: set[Path] = field(default_factory=set[Path])


@dataclass(frozen=True)
class Terms:
    """What the user allowed, and where output goes as it arrives."""

    show: Callable[[str], None]
    deadline_s: float
    unconfined: bool = False
    # Set when work in a thread should give up.
    stop: threading.Event = field(default_factory=threading.Event)


@dataclass(frozen=True)
class Result:
    # One line for the user, stating only what is known.
    summary: str
    # For later steps and the model. A command's is cut to its head and tail.
    text: str = ""
    status: Literal["done", "failed", "timed_out"] = "done"


@dataclass(frozen=True)
class Action:
    """An exact preview, and a way to do just that."""

    title: str
    preview: str
    preview_kind: Literal["diff", "command", "python", "text"]
    confined: bool
    perform: Callable[[Terms], Awaitable[Result]]
    notes: tuple[str, ...] = ()
    # What undo must record first: these paths, or everything in the workspace.
    changes: Changes = ()
    # Whether it only moves things, which undo takes back without a copy.
    moves: bool = False
    # The state that the preview was made from. If it differs on approval, the gate asks again.
    basis: object = None
    # The name of the argument that the user may edit on the card.
    editable: str | None = None
    # What a standing approval of this action would cover. Actions with the same words share it.
    standing: str | None = None
    can_unconfine: bool = False
    # Set where the user may change it on the card.
    deadline_s: float | None = None
    # The file whose text the output is.
    shows: str | None = None
    # What to call it away from its card, as in undo, if the title is not enough without the preview.
    label: str = ""

    @property
    def name(self) -> str:
        return self.label or self.title


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    # The JSON schema of its arguments.
    schema: dict[str, Any]
    # Whether it can change anything; --read-only removes those that can.
    changes: bool
    # Checks the arguments and builds the preview. It may block, and raises SaysoError to refuse.
    prepare: Callable[[Context, dict[str, Any]], Action]
    # For a tool that the user added: the roles whose whitelist it joins.
    roles: tuple[str, ...] = ()


def arguments_of(function: Callable[..., Any], skip: int = 0) -> type[BaseModel]:
    """A model of a function's parameters, after the first `skip`."""
    parameters = list(inspect.signature(function, eval_str=True).parameters.values())[skip:]
    fields: dict[str, Any] = {p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in parameters}
    return create_model(function.__name__, __config__=ConfigDict(extra="forbid"), **fields)


def tool(*, changes: bool) -> Callable[[Callable[..., Action]], Tool]:
    """Make a tool of `def name(context, typed arguments...) -> Action`, described by its docstring."""

    def build(function: Callable[..., Action]) -> Tool:
        arguments = arguments_of(function, skip=1)
        return Tool(
            name=function.__name__,
            description=inspect.getdoc(function) or "",
            schema=arguments.model_json_schema(),
            changes=changes,
            prepare=lambda context, given: function(context, **dict(arguments.model_validate(given))),
        )

    return build


def threaded(work: Callable[[Terms], Result]) -> Callable[[Terms], Awaitable[Result]]:
    """An action's `perform`, made of blocking work."""

    async def perform(terms: Terms) -> Result:
        working = asyncio.ensure_future(asyncio.to_thread(work, terms))
        try:
            return await asyncio.shield(working)
        finally:
            # A thread cannot be cancelled, and undo must see everything that it did.
            terms.stop.set()
            await asyncio.gather(working, return_exceptions=True)

    return perform
