"""Cards, their answers, and standing approvals."""

import asyncio

from ..core.commands import Decide
from ..core.errors import SaysoError
from ..core.events import ApprovalRequested, ApprovalResolved, Emit, Notice
from ..core.text import visible
from .proposals import Proposal
from .undo.journal import describe


class Approvals:
    def __init__(self, emit: Emit) -> None:
        self._emit = emit
        self._waiting: dict[str, asyncio.Future[Decide]] = {}
        self.standing: list[str] = []

    async def ask(self, id: str, proposal: Proposal) -> Decide:
        """The answer, cut down to what the card offered."""
        if proposal.standing in self.standing and not proposal.warning:
            return Decide(id=id, approve=True)
        answer = self._waiting[id] = asyncio.get_running_loop().create_future()
        decision = Decide(id=id, approve=False)
        try:
            self._emit(_card(id, proposal))
            decision = _as_offered(await answer, proposal)
        finally:
            self._waiting.pop(id, None)
            self._emit(ApprovalResolved(id=id, approved=decision.approve))
        if decision.standing and proposal.standing and proposal.standing not in self.standing:
            self.standing.append(proposal.standing)
        return decision

    def decide(self, decision: Decide) -> None:
        answer = self._waiting.pop(decision.id, None)
        if answer is None or answer.done():
            self._emit(Notice(level="warning", message="That approval is not waiting for an answer."))
        else:
            answer.set_result(decision)

    def deny_all(self) -> None:
        for id in list(self._waiting):
            self.decide(Decide(id=id, approve=False))

    def revoke(self, index: int | None) -> None:
        if index is None:
            self.standing.clear()
        elif 0 <= index < len(self.standing):
            del self.standing[index]
        else:
            raise SaysoError("There is no standing approval with that number.", "/allowed lists them.")


def _as_offered(decision: Decide, proposal: Proposal) -> Decide:
    approve = decision.approve and decision.edited is None
    unconfined = decision.unconfined and proposal.action.can_unconfine
    return Decide(
        id=decision.id,
        approve=approve,
        edited=decision.edited,
        reason=decision.reason,
        standing=approve and decision.standing and not decision.unconfined and proposal.standing is not None,
        unconfined=unconfined,
        deadline_s=decision.deadline_s if proposal.action.deadline_s else None,
    )


def _card(id: str, proposal: Proposal) -> ApprovalRequested:
    action = proposal.action
    notes = [proposal.warning, *action.notes, *describe(proposal.gaps)]
    if action.changes and (action.can_unconfine or not action.confined):
        notes.append("Undo covers only the workspace.")
    return ApprovalRequested(
        id=id,
        step=proposal.step,
        tool=proposal.tool.name,
        arguments=proposal.arguments,
        title=visible(action.title),
        preview=visible(action.preview),
        preview_kind=action.preview_kind,
        confined=action.confined,
        notes=[visible(note) for note in notes if note],
        editable=proposal.arguments.get(action.editable) if action.editable else None,
        standing=proposal.standing and visible(proposal.standing),
        can_unconfine=action.can_unconfine,
        deadline_s=action.deadline_s,
    )
