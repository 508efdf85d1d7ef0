"""Notices and progress for the commands that work line by line. Both go to standard error."""

import sys

from ..core.events import Event, Notice, Progress
from ..core.text import visible


def tell(message: str) -> None:
    print(visible(message), file=sys.stderr, flush=True)


def report(event: Event) -> None:
    match event:
        case Notice():
            tell(event.message)
        case Progress() if sys.stderr.isatty():
            share = f" {event.done / event.total:.0%}" if event.total else "…"
            line = "" if event.finished else visible(event.label) + share
            print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)
        case Progress(done=0, finished=False):
            tell(f"{event.label}…")
        case _:
            pass
