"""Work that is done one piece at a time, in the order that it was asked for."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any

from ..core import events as e
from ..core.errors import DeadlineError, SaysoError

_LONGEST_LABEL = 1000

_log = logging.getLogger(__name__)


def explained(error: BaseException) -> e.Notice:
    if isinstance(error, SaysoError):
        return e.Notice(level="error", message=str(error))
    _log.error("Unexpected failure", exc_info=error)
    return e.Notice(level="error", message=f"Something went wrong in Sayso: {type(error).__name__}: {error}")


@dataclass
class Job:
    work: Callable[[], Coroutine[Any, Any, e.TurnStatus]]
    # Called exactly once, however the work ends, and even if it never began.
    ended: Callable[[e.TurnStatus], None] | None = None
    # Shown while it waits.
    text: str = ""
    interrupted: bool = False
    task: asyncio.Task[e.TurnStatus] | None = None


class Jobs:
    def __init__(self, emit: e.Emit, on_idle: Callable[[], None]) -> None:
        self._emit = emit
        self._on_idle = on_idle
        self._jobs: deque[Job] = deque()
        self._worker: asyncio.Task[None] | None = None
        self._shown: list[str] = []

    @property
    def idle(self) -> bool:
        return not self._jobs

    def add(self, job: Job) -> None:
        self._jobs.append(job)
        if not self._worker or self._worker.done():
            self._worker = asyncio.create_task(self._work())

    def label(self, job: Job, text: str) -> None:
        job.text = text[:_LONGEST_LABEL]
        self._show_queue()

    def interrupt(self, *, everything: bool = False) -> None:
        """Stop the first turn that is not already stopping."""
        turns = [job for job in self._jobs if (job.ended or everything) and not job.interrupted]
        for job in turns if everything else turns[:1]:
            job.interrupted = True
            if job.task:
                job.task.cancel()

    async def drain(self) -> None:
        while self._worker and not self._worker.done():
            await asyncio.wait([self._worker])

    async def _work(self) -> None:
        while self._jobs:
            job = self._jobs[0]
            status = await self._outcome(job)
            self._jobs.popleft()
            try:
                if job.ended:
                    job.ended(status)
            except Exception as error:
                self._emit(explained(error))
            self._show_queue()
        self._on_idle()

    async def _outcome(self, job: Job) -> e.TurnStatus:
        if job.interrupted:
            return "interrupted"
        job.task = asyncio.create_task(job.work())
        await asyncio.wait([job.task])
        if job.task.cancelled():
            return "interrupted"
        if error := job.task.exception():
            self._emit(explained(error))
            return "timed_out" if isinstance(error, DeadlineError) else "failed"
        return job.task.result()

    def _show_queue(self) -> None:
        waiting = [job.text for job in list(self._jobs)[1:] if job.text]
        if waiting != self._shown:
            self._shown = waiting
            self._emit(e.Queued(texts=waiting))
