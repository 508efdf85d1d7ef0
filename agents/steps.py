"""A plan is a list of steps. A step may lack arguments that only an earlier step or the model can supply."""

import itertools
from dataclasses import dataclass, field
from typing import Any

from ..core import events
from ..core.events import StepStatus, TurnStatus

# Steps that the model or memory carries out. They touch no file, so they need no card.
PROSE_ABILITIES = ("summarize", "explain", "compose", "translate", "rewrite")
# Talking is on every role's whitelist.
ALWAYS_ALLOWED = frozenset({"reply", "answer", "quote", "persona"})

_numbers = itertools.count(1)


@dataclass(eq=False)
class Step:
    tool: str
    arguments: dict[str, Any] = field(default_factory=dict[str, Any])
    # The user's words that this step serves, and the arguments found in them.
    brief: str = ""
    slots: dict[str, str] = field(default_factory=dict[str, str])
    # For a command that is still to be written: example requests like it, with their commands.
    precedents: list[tuple[str, str]] = field(default_factory=list[tuple[str, str]])
    # Words to add to a file, which will take the form of its other lines.
    words: str = ""
    # Its content is code that the model writes, not an earlier result.
    writes_code: bool = False
    # Its content is the result of the step before.
    saves_result: bool = False
    # Its result is for a later step, so it gets no sentence of its own in the reply.
    feeds: bool = False
    # If it fails, look at why and try to put it right.
    mend: bool = False
    # A denial does not stop the plan.
    optional: bool = False
    status: StepStatus = "pending"
    id: str = field(default_factory=lambda: f"s{next(_numbers)}")

    @property
    def needs(self) -> set[str]:
        """What the role's whitelist must hold."""
        return ({self.tool, "write_code"} if self.writes_code else {self.tool}) - ALWAYS_ALLOWED

    def shown(self) -> events.Step:
        return events.Step(
            id=self.id, tool=self.tool, arguments=dict(self.arguments), status=self.status, feeds=self.feeds
        )


class Stop(Exception):
    """Ends the turn with a sentence for the user."""

    def __init__(self, message: str, status: TurnStatus = "failed") -> None:
        super().__init__(message)
        self.message = message
        self.status: TurnStatus = status
