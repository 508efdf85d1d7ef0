"""Times a turn from the events that it sends."""

import time

from ..core import events as e


class Stopwatch:
    def __init__(self, start: float) -> None:
        self._start = start
        self._stages: dict[str, float] = {}
        self._waited = 0.0
        self._asked_at: float | None = None

    def observe(self, event: e.Event) -> None:
        now = time.perf_counter()
        if isinstance(event, e.Heard) and event.final:
            self._stages["hear"] = now - self._start
        elif isinstance(event, e.Text | e.ApprovalRequested | e.ToolStarted):
            self._stages.setdefault("first_result", now - self._start)
        if isinstance(event, e.ApprovalRequested):
            self._asked_at = now
        elif isinstance(event, e.ApprovalResolved) and self._asked_at is not None:
            self._waited, self._asked_at = self._waited + now - self._asked_at, None

    def timings(self, others: dict[str, float]) -> dict[str, float]:
        total = time.perf_counter() - self._start - self._waited
        return {stage: round(seconds, 4) for stage, seconds in (self._stages | others | {"total": total}).items()}
