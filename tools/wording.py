"""Counts and lists, as cards and summaries give them."""

from collections.abc import Sequence

from .paths import one_line

MAX_NAMED = 3
MAX_LISTED_LINES = 40


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some_of(names: Sequence[str]) -> str:
    """The first few names, on one line."""
    rest = len(names) - MAX_NAMED
    return ", ".join(map(one_line, names[:MAX_NAMED])) + f" and {rest:,} more" * (rest > 0)


def listed(lines: Sequence[str]) -> str:
    """A list that is short enough to read to its end."""
    rest = len(lines) - MAX_LISTED_LINES
    return "".join(f"{one_line(line)}\n" for line in lines[:MAX_LISTED_LINES]) + f"… and {rest:,} more\n" * (rest > 0)
