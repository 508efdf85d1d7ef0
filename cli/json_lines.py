"""The bridge's two ends: commands from standard input, events to standard output."""

import asyncio
import functools
import json
import os
import re
import select
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from pydantic import ValidationError

from ..agents.engine import Engine
from ..core import events as e
from ..core.commands import Command, Decide, parse_command
from ..core.settings import Settings

# Half an hour of audio in one `audio` command is 77 MB.
LONGEST_LINE = 80_000_000
# JSON allows these in a string, but some clients split lines at them.
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")


async def serve(settings: Settings, root: Path) -> int:
    loop = asyncio.get_running_loop()
    inbox: asyncio.Queue[Command | e.Notice | None] = asyncio.Queue()
    pending: set[str] = set()
    all_read = asyncio.Event()
    # Whatever else prints, such as a user's tool, must not break the protocol.
    events = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def deny_pending() -> None:
        while pending:
            engine.session.gate.decide(Decide(id=pending.pop(), approve=False))

    def write(event: e.Event) -> None:
        if isinstance(event, e.ApprovalRequested):
            pending.add(event.id)
            if all_read.is_set():
                loop.call_soon(deny_pending)
        elif isinstance(event, e.ApprovalResolved):
            pending.discard(event.id)
        with suppress(OSError):
            events.write(_line(event))
            events.flush()

    async def abandon() -> None:
        await all_read.wait()
        engine.abandon()

    def attend() -> None:
        _read(functools.partial(loop.call_soon_threadsafe, inbox.put_nowait))
        if _nobody_reads(events.fileno()):
            asyncio.run_coroutine_threadsafe(abandon(), loop)

    engine = Engine(settings, root, write, "audio")
    try:
        engine.start()
        threading.Thread(target=attend, daemon=True).start()
        while message := await inbox.get():
            if isinstance(message, Decide):
                pending.discard(message.id)
            if isinstance(message, e.Notice):
                write(message)
            else:
                await engine.handle(message)
        all_read.set()
        deny_pending()
        await engine.drain()
    finally:
        await engine.close()
    return 0


def _line(event: e.Event) -> bytes:
    """File names can hold lone surrogates, which pydantic refuses to write and many clients to read."""
    line = json.dumps(event.model_dump(), ensure_ascii=False, default=datetime.isoformat)
    return _LINE_BREAKS.sub(lambda found: f"\\u{ord(found[0]):04x}", line).encode(errors="replace") + b"\n"


def _nobody_reads(descriptor: int) -> bool:
    """Blocks until the client has closed its end too, after which finishing its turns serves no one."""
    watch = select.poll()
    watch.register(descriptor, 0)
    return any(what & (select.POLLERR | select.POLLHUP) for _, what in watch.poll())


def _read(deliver: Callable[[Command | e.Notice | None], object]) -> None:
    # A terminal that has hung up gives an error in place of the end.
    with suppress(OSError), open(0, "rb", closefd=False) as lines:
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
        return parse_command(line)
    except ValidationError as error:
        mistake = error.errors()[0]
        reason = "".join(f"{part}: " for part in mistake["loc"]) + mistake["msg"][-600:]
    except (ValueError, RecursionError) as error:
        reason = f"It must be one JSON object, in UTF-8: {error}"
    return e.Notice(level="error", message=f"That line is not a command. {reason}.")
