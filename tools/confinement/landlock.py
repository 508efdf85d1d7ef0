"""Landlock, for Linux without bubblewrap. It can only allow a folder whole, so exceptions are carved out."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..protected import unreadable, unwritable
from .policy import INSTALLATION, Policy, is_within
from .programs import script
from .restrict import SOCKET_ABI, TRUNCATE_ABI

_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/shm")
# Reading the user's terminals would catch what is typed there.
_TERMINALS = Path("/dev/pts")


@dataclass(frozen=True)
class Landlock:
    abi: int
    name = "Landlock"
    # It cannot stop chmod elsewhere, nor a write to /dev/shm or to a git hook that later runs outside it.
    confines = False

    def gaps(self, root: Path) -> list[str]:
        gaps = ["Landlock cannot protect .git, /dev/shm, or the modes and times of files elsewhere."]
        if self.abi < TRUNCATE_ABI:
            gaps.append("On this kernel it can also empty files elsewhere.")
        if self.abi < SOCKET_ABI:
            gaps.append("It cannot open any socket, even one of its own.")
        if any(is_within(path, [root]) for path in (*unreadable(), *unwritable())):
            gaps.append("This folder holds protected files, so files can be added and removed only in its subfolders.")
        return gaps

    def wrap(self, policy: Policy) -> list[str]:
        readable = _around(Path("/"), [*filter(os.path.exists, policy.hidden), _TERMINALS])
        # Carving Sayso's code out of an ordinary project would stop new files at its top, so only a home is carved.
        closed = [*policy.hidden, *policy.startup, *(INSTALLATION if policy.startup else ())]
        writable = [part for folder in policy.writable for part in _around(folder, closed)]
        rules = [f"r:{path}" for path in readable]
        rules += [f"w:{path}" for path in (*writable, policy.temporary, policy.cache, *_DEVICES)]
        return [*script("restrict.py"), str(self.abi), *rules, "--"]


def _around(path: Path, closed: list[Path]) -> Iterator[Path]:
    """The largest parts of a folder that hold nothing closed."""
    inner = [place for place in closed if is_within(place, [path])]
    if not inner:
        yield path
    elif path not in inner:
        with suppress(OSError):
            for child in path.iterdir():
                if not os.path.islink(child):
                    yield from _around(child, inner)
