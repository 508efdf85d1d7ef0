"""The bridge's two ends: commands from standard input, events to standard output."""

import asyncio
import functools
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from ..agents.engine import Engine
from ..core import events as e
from ..core.commands import Command, Decide, parse_command
from ..core.settings import Settings

# Half an hour of audio in one `audio` command is 77 MB.
LONGEST_LINE = 80_000_000


async def serve(settings: Settings, root: Path) -> int:
    loop = asyncio.get_running_loop()
    inbox: asyncio.Queue[Command | e.Notice | None] = asyncio.Queue()
    pending: set[str] = set()
    ended = False
    # Whatever else prints, such as a user's tool, must not break the protocol.
    events = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def deny_pending() -> None:
        while pending:
            engine.session.gate.decide(Decide(id=pending.pop(), approve=False))

    def write(event: e.Event) -> None:
        if isinstance(event, e.ApprovalRequested):
            pending.add(event.id)
        elif isinstance(event, e.ApprovalResolved):
            pending.discard(event.id)
        if ended:
            loop.call_soon(deny_pending)
        with suppress(BrokenPipeError):
            events.write(event.model_dump_json().encode() + b"\n")
            events.flush()

    engine = Engine(settings, root, write, "audio")
    try:
        engine.start()
        deliver = functools.partial(loop.call_soon_threadsafe, inbox.put_nowait)
        threading.Thread(target=_read, args=[deliver], daemon=True).start()
        while message := await inbox.get():
            if isinstance(message, e.Notice):
                write(message)
            else:
                await engine.handle(message)
        ended = True
        deny_pending()
        await engine.drain()
    finally:
        await engine.close()
    return 0


def _read(deliver: Callable[[Command | e.Notice | None], object]) -> None:
    with open(sys.stdin.fileno(), "rb", closefd=False) as lines:
        while line := lines.readline(LONGEST_LINE + 1):
            if len(line) > LONGEST_LINE:
                deliver(e.Notice(level="error", message=f"A line may hold {LONGEST_LINE:,} bytes. Send less at once."))
                while line and not line.endswith(b"\n"):
                    line = lines.readline(LONGEST_LINE)
            elif line.strip():
                deliver(_parsed(line))
    deliver(None)


def _parsed(line: bytes) -> Command | e.Notice:
    try:
        return parse_command(line.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        mistake = error.errors()[0]
        place = "".join(f"{part}: " for part in mistake["loc"])
        return e.Notice(level="error", message=f"That line is not a command. {place}{mistake['msg'][:400]}")
