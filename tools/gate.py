"""The only way to have an action performed: on the role's whitelist, and approved."""

import asyncio
import secrets
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from ..core.commands import Decide
from ..core.events import Emit, ToolFinished
from ..core.text import visible
from .approvals import Approvals
from .attempt import GRACE_SECONDS, Attempt
from .base import Context, Tool
from .proposals import Outcome, Proposal, failure, propose
from .undo.journal import Journal

__all__ = ["Gate", "Outcome"]

# After Esc, work that takes longer than this to stop does so in the background.
STOP_SECONDS = 0.1


class Gate:
    def __init__(self, context: Context, tools: Mapping[str, Tool], emit: Emit) -> None:
        self._context = replace(context, root=context.root.resolve())
        self._tools = tools
        self._emit = emit
        self._approvals = Approvals(emit)
        self._journal = Journal(self._context)
        # Approved work, some of which may still be stopping after Esc.
        self._attempts: set[asyncio.Task[Outcome | Proposal]] = set()

    async def run(self, step: str, tool: str, arguments: dict[str, Any], allowed: Collection[str]) -> Outcome:
        """Propose one action and, if it is approved, perform it. Cancelling this stops it."""
        if refusal := self._refusal(tool, allowed):
            return Outcome("refused", refusal, arguments=arguments)
        await self._settled()
        try:
            state: Outcome | Proposal = await self._propose(step, self._tools[tool], dict(arguments))
        except Exception as error:
            return failure(error, arguments)
        while isinstance(state, Proposal):
            state = await self._round(state)
        return state

    def decide(self, decision: Decide) -> None:
        self._approvals.decide(decision)

    def standing(self) -> list[str]:
        return list(self._approvals.standing)

    def revoke(self, index: int | None) -> None:
        """Revoke the standing approval at this index of `standing()`, or all."""
        self._approvals.revoke(index)

    async def close(self) -> None:
        self._approvals.deny_all()
        await self._settled()

    def _refusal(self, name: str, allowed: Collection[str]) -> str | None:
        if name not in self._tools:
            return f"There is no tool called {visible(name)}."
        if self._tools[name].changes and self._context.settings.read_only:
            return f"Sayso is read-only, so {name} cannot be used."
        return None if name in allowed else f"This role cannot use {name}."

    async def _settled(self) -> None:
        if self._attempts:
            await asyncio.wait(self._attempts, timeout=GRACE_SECONDS)

    async def _propose(self, step: str, tool: Tool, arguments: dict[str, Any]) -> Proposal:
        return await propose(self._context, self._journal, step, tool, arguments)

    async def _round(self, proposal: Proposal) -> Outcome | Proposal:
        """One card and what comes of it, which may be another card. Each ends with one ToolFinished."""
        id = secrets.token_hex(6)
        ending: Outcome | Proposal = Outcome("interrupted", "Stopped")
        try:
            decision = await self._approvals.ask(id, proposal)
            if decision.edited is not None:
                ending = await self._edited(proposal, decision.edited)
            elif decision.approve:
                ending = await self._approved(proposal, decision)
            else:
                summary = f"Denied: {proposal.action.name}"
                ending = Outcome("denied", summary, arguments=proposal.arguments, reason=decision.reason)
        except Exception as error:
            ending = failure(error, proposal.arguments)
        finally:
            if isinstance(ending, Proposal):
                self._emit(ToolFinished(id=id, status="denied", summary="Replaced by a new card"))
            else:
                self._emit(ToolFinished(id=id, status=ending.status, summary=visible(ending.summary)))
        return ending

    async def _edited(self, proposal: Proposal, text: str) -> Proposal:
        if proposal.action.editable is None:
            return replace(proposal, warning="This action cannot be edited.")
        try:
            edited = await self._propose(
                proposal.step, proposal.tool, {**proposal.arguments, proposal.action.editable: text}
            )
        except Exception as error:
            return replace(proposal, warning=f"Your edit was not used. {failure(error).summary}")
        return replace(edited, warning="As you edited it.")

    async def _approved(self, proposal: Proposal, decision: Decide) -> Outcome | Proposal:
        attempt = Attempt(self._context, self._journal, self._emit, proposal, decision)
        self._attempts.add(attempt.task)
        attempt.task.add_done_callback(self._attempts.discard)
        try:
            return await asyncio.shield(attempt.task)
        except asyncio.CancelledError:
            attempt.stop()
            await asyncio.wait([attempt.task], timeout=STOP_SECONDS)
            raise
