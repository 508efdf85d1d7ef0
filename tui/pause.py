"""Noticing that keys have stopped coming."""

import asyncio
from collections.abc import Callable

_LATE_S = 0.03


class Pause:
    """Calls back after a wait, unless it is cancelled or started again first."""

    def __init__(self) -> None:
        self._timer: asyncio.TimerHandle | None = None

    def start(self, seconds: float, then: Callable[[], object]) -> None:
        self.cancel()
        loop = asyncio.get_running_loop()
        due = loop.time() + seconds

        def elapsed() -> None:
            # If we were held up, keys that were pressed in time may still be on their way.
            if loop.time() - due > _LATE_S:
                self._timer = loop.call_later(_LATE_S, then)
            else:
                then()

        self._timer = loop.call_at(due, elapsed)

    def cancel(self) -> None:
        if self._timer:
            self._timer.cancel()
