"""A proposed action, and what came of it."""

import asyncio
import logging
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from ..core.errors import DeadlineError, SaysoError
from ..core.events import ToolStatus
from .base import Action, Context, Tool
from .undo.journal import Journal
from .undo.snapshot import Gaps

PREPARE_SECONDS = 60.0

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Proposal:
    """A prepared action, and what else its card says."""

    step: str
    tool: Tool
    arguments: dict[str, Any]
    action: Action
    # What undo will leave out.
    gaps: Gaps
    # Why the user is being asked again. No standing approval answers such a card.
    warning: str = ""
    # False once the card says that the action cannot be undone.
    records: bool = True

    @property
    def standing(self) -> str | None:
        """Whatever a tool claims, only a confined read or a confined command can be approved for good."""
        is_eligible = not self.tool.changes or self.action.preview_kind in ("command", "python")
        return self.action.standing if is_eligible and self.action.confined and self.records else None


@dataclass
class Outcome:
    status: ToolStatus
    summary: str
    text: str = ""
    # As performed, after any edit.
    arguments: dict[str, Any] = field(default_factory=dict[str, Any])
    # The user's, with a denial.
    reason: str = ""
    # Whether undo has something to take back.
    changed: bool = False


async def prepare(context: Context, tool: Tool, arguments: dict[str, Any]) -> Action:
    try:
        return await asyncio.wait_for(asyncio.to_thread(tool.prepare, context, arguments), PREPARE_SECONDS)
    except TimeoutError:
        raise DeadlineError(f"No preview was ready after {PREPARE_SECONDS:g} s, so nothing was done.") from None


async def propose(context: Context, journal: Journal, step: str, tool: Tool, arguments: dict[str, Any]) -> Proposal:
    action = await prepare(context, tool, arguments)
    gaps = await asyncio.to_thread(journal.gaps, action.changes) if action.changes and not action.moves else {}
    return Proposal(step, tool, arguments, action, gaps)


def failure(error: Exception, arguments: dict[str, Any] | None = None) -> Outcome:
    """Any error as one line, since every turn must end with a message."""
    if isinstance(error, SaysoError):
        summary = str(error)
    elif isinstance(error, ValidationError):
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        summary = f"The arguments are wrong ({'; '.join(faults)})."
    elif isinstance(error, OSError) and error.strerror:
        name = error.filename2 or error.filename
        summary = f"{error.strerror}: {name}." if isinstance(name, str) else f"{error.strerror}."
    else:
        log.debug("A tool failed", exc_info=error)
        summary = f"{type(error).__name__}: {error}"
    return Outcome("timed_out" if isinstance(error, DeadlineError) else "failed", summary, arguments=arguments or {})
