"""Running the engine as a whole process."""

import asyncio
import atexit
import os
import signal
import sys
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, NoReturn


def run_and_exit(work: Coroutine[Any, Any, int]) -> NoReturn:
    """A hang-up or a kill stops the work as Ctrl+C does, so that it can clean up."""
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # A second signal must not cut the cleaning up short.
        loop.add_signal_handler(stop, lambda: task.cancelling() or task.cancel())
    try:
        leave(loop.run_until_complete(task))
    except (asyncio.CancelledError, BrokenPipeError):
        leave(1)


def leave(status: int) -> NoReturn:
    """Exit without waiting for a thread that is still loading a model which nobody needs now."""
    with suppress(OSError):
        sys.stdout.flush()
        sys.stderr.flush()
    atexit._run_exitfuncs()  # pyright: ignore[reportPrivateUsage]
    os._exit(status)
