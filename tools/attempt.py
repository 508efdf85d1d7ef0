"""What follows an approval: check that the card still holds, record undo, and perform under a deadline."""

import asyncio
import threading
from dataclasses import replace

from ..core.commands import Decide
from ..core.errors import DeadlineError, SaysoError
from ..core.events import Emit, Notice, ToolOutput, ToolStarted
from ..core.text import visible
from .base import Context, Terms
from .proposals import Outcome, Proposal, failure, prepare, propose
from .undo.journal import Journal, Recording, leaves_out_more

DEADLINE_SECONDS = 600.0
# A command keeps its own deadline, and then needs time to kill its children.
GRACE_SECONDS = 10.0


class Attempt:
    """Its task ends in an outcome, or in a proposal to put to the user again."""

    def __init__(self, context: Context, journal: Journal, emit: Emit, proposal: Proposal, decision: Decide) -> None:
        self._context = context
        self._journal = journal
        self._emit = emit
        self._proposal = proposal
        self._decision = decision
        self._stop = threading.Event()
        self._has_started = False
        self.task = asyncio.create_task(self._run())

    def stop(self) -> None:
        self._stop.set()
        self.task.cancel()

    async def _run(self) -> Outcome | Proposal:
        proposal = self._proposal
        if again := await self._if_stale():
            return again
        if not (proposal.action.changes and proposal.records):
            return await self._perform()
        beginning = asyncio.create_task(
            asyncio.to_thread(self._journal.begin, proposal.action.name, proposal.action.changes)
        )
        try:
            ending = await self._recorded(beginning)
        finally:
            finishing = asyncio.create_task(self._finish(beginning))
            try:
                changed = await asyncio.shield(finishing)
            finally:
                await asyncio.wait([finishing])
        return replace(ending, changed=changed) if isinstance(ending, Outcome) else ending

    async def _recorded(self, beginning: asyncio.Task[Recording]) -> Outcome | Proposal:
        proposal = self._proposal
        try:
            gaps = (await asyncio.shield(beginning)).before.gaps
        except (SaysoError, OSError) as error:
            warning = f"This cannot be undone. {failure(error).summary}"
            return replace(proposal, warning=warning, gaps={}, records=False)
        if not proposal.action.moves and leaves_out_more(gaps, than=proposal.gaps):
            return replace(proposal, warning="Undo would leave out more than the last card said.", gaps=gaps)
        # A first snapshot can take seconds.
        return await self._if_stale() or await self._perform()

    async def _finish(self, beginning: asyncio.Task[Recording]) -> bool:
        await asyncio.wait([beginning])
        if beginning.exception():
            return False
        try:
            return await asyncio.to_thread(self._journal.finish, beginning.result(), performed=self._has_started)
        except (SaysoError, OSError) as error:
            # The copies are safe, and undo works out the rest when it is asked.
            self._emit(Notice(level="warning", message=failure(error).summary))
            return self._has_started

    async def _if_stale(self) -> Proposal | None:
        shown = self._proposal
        action = await prepare(self._context, shown.tool, shown.arguments)
        # Only `perform` is left out of the comparison.
        if replace(action, perform=shown.action.perform) == shown.action:
            return None
        fresh = await propose(self._context, self._journal, shown.step, shown.tool, shown.arguments)
        return replace(fresh, warning="Something changed while the last card was waiting. Check this one.")

    async def _perform(self) -> Outcome:
        action, arguments, id = self._proposal.action, self._proposal.arguments, self._decision.id
        seconds = self._decision.deadline_s or action.deadline_s or DEADLINE_SECONDS
        terms = Terms(self._show, seconds, self._decision.unconfined, self._stop)
        self._emit(ToolStarted(id=id, tool=self._proposal.tool.name, title=visible(action.name), path=action.shows))
        self._has_started = True
        work = asyncio.ensure_future(action.perform(terms))
        try:
            if not (await asyncio.wait([work], timeout=seconds + (GRACE_SECONDS if action.deadline_s else 0)))[0]:
                raise DeadlineError(f"Stopped at its deadline of {seconds:g} s.")
            result = work.result()
        except Exception as error:
            return failure(error, arguments)
        finally:
            self._stop.set()
            if work.cancel():
                await asyncio.wait([work], timeout=GRACE_SECONDS)
        return Outcome(result.status, result.summary, result.text, arguments)

    def _show(self, text: str) -> None:
        if text and not self._stop.is_set():
            self._emit(ToolOutput(id=self._decision.id, text=text))
