"""Running a program under the supervisor, with no input and no terminal, until it ends or its time does."""

import asyncio
import os
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import SaysoError
from ..base import Result, Terms
from .output import Output
from .programs import script

FLUSH_SECONDS = 0.05
# How long a program has between being asked to end and being killed.
GRACE_SECONDS = 0.08
# Longer than that, so that what undo sees next is final. The supervisor carries on if need be.
STOP_SECONDS = 0.15
# The first thing to run in the sandbox. Its one byte of output shows that the sandbox started.
_ENTER = 'cd "$0" && printf . && exec "$@" 2>&1'


@dataclass(frozen=True)
class Launch:
    program: Sequence[str]
    folder: Path
    environment: dict[str, str]
    # The sandbox's words, which go before the program.
    wrapper: Sequence[str] = ()
    watched: Sequence[Path] = ()


class _Pipe:
    """Feeds what a child writes to an Output."""

    def __init__(self, output: Output, stack: ExitStack, skip: int = 0) -> None:
        self.output, self.skip = output, skip
        self.reader, self.writer = os.pipe()
        os.set_blocking(self.reader, False)
        loop = asyncio.get_running_loop()
        loop.add_reader(self.reader, self.read)
        stack.callback(os.close, self.reader)
        stack.callback(os.close, self.writer)
        stack.callback(loop.remove_reader, self.reader)

    def read(self) -> None:
        """Takes all that a pipe can hold."""
        with suppress(BlockingIOError):
            chunk = os.read(self.reader, 1 << 20)
            self.output.add(chunk[self.skip :])
            self.skip = 0


async def run(launch: Launch, terms: Terms) -> Result:
    """Cancelling stops the program and all that it started."""
    words = [*script("supervisor.py"), str(GRACE_SECONDS), *map(str, launch.watched), "--", *launch.wrapper]
    words += ["/bin/sh", "-c", _ENTER, str(launch.folder), *launch.program]
    output, complaints = Output(terms.show), Output(lambda _: None)
    with ExitStack() as stack:
        printed, errors = _Pipe(output, stack, skip=1), _Pipe(complaints, stack)
        try:
            supervisor = await asyncio.create_subprocess_exec(
                *words,
                stdin=asyncio.subprocess.PIPE,
                stdout=printed.writer,
                stderr=errors.writer,
                cwd="/",
                env=launch.environment,
                start_new_session=True,
            )
            status = await _follow(supervisor, output, terms.deadline_s)
        finally:
            printed.read()
            errors.read()
            output.flush(final=True)
    if status is None:
        return Result(f"Stopped at its deadline of {terms.deadline_s:g} s", output.text(), "timed_out")
    if printed.skip:
        reason = complaints.text().strip().rpartition("\n")[2] or f"exit status {status}"
        what = "The sandbox" if launch.wrapper else "The command"
        raise SaysoError(f"{what} did not start, so nothing ran: {reason}.", "`sayso doctor` checks confinement.")
    return Result(f"Exit status {status}", output.text(), "failed" if status else "done")


async def _follow(supervisor: asyncio.subprocess.Process, output: Output, seconds: float) -> int | None:
    assert supervisor.stdin
    ended = asyncio.ensure_future(supervisor.wait())
    try:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not (await asyncio.wait([ended], timeout=FLUSH_SECONDS))[0]:
                    output.flush()
                return ended.result()
        return None
    finally:
        supervisor.stdin.close()
        await asyncio.wait([ended], timeout=STOP_SECONDS)
