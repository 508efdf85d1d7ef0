"""What a part of the workspace holds at one moment, within fixed bounds."""

import os
import stat
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..protected import unreadable, unwritable

MAX_ENTRIES = 100_000
MAX_HOME_ENTRIES = 20_000
WALK_SECONDS = 5.0
# These can be made again, so they come last, and are the first to be left out.
_BULKY = {"node_modules", ".venv", "venv", ".tox", "target", "__pycache__", ".cache", ".local", "Library"}


class Gap(StrEnum):
    """What a snapshot can leave out."""

    LARGE = "files that are too large to keep"
    MANY = "folders with too many files to go through"
    UNREADABLE = "what cannot be read"
    MOUNTED = "other file systems"
    SPECIAL = "pipes, sockets and devices"
    PROTECTED = "protected files"
    GIT = "git's own state"


Gaps = dict[Gap, list[str]]


class Entry(NamedTuple):
    mode: int
    size: int
    # Of the inode, size and time of modification: a move keeps it.
    identity: int
    # The ctime, which no program can set back. 0 if it is so recent that another write might not move it.
    stamp: int
    # A link's target, or the digest of a file once it has been read.
    content: str

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.mode)

    @property
    def is_file(self) -> bool:
        return stat.S_ISREG(self.mode)


@dataclass
class Snapshot:
    # By path from the workspace, parents first.
    entries: dict[str, Entry] = field(default_factory=dict[str, Entry])
    gaps: Gaps = field(default_factory=Gaps)

    def leave_out(self, gap: Gap, path: str) -> None:
        self.gaps.setdefault(gap, []).append(path)

    @property
    def untouchable(self) -> set[str]:
        return {*self.gaps.get(Gap.GIT, ()), *self.gaps.get(Gap.PROTECTED, ())}

    @property
    def unseen(self) -> set[str]:
        """Paths under which nothing is known."""
        return {path for gap in (Gap.MANY, Gap.UNREADABLE, Gap.MOUNTED) for path in self.gaps.get(gap, ())}


def is_home_or_above(root: Path) -> bool:
    return Path.home().resolve().is_relative_to(root)


def ancestors(path: str) -> Iterator[str]:
    """Nearest first, ending with `.`."""
    while path != ".":
        path = path.rpartition("/")[0] or "."
        yield path


def entry_of(path: str, found: os.stat_result, known: Entry | None = None) -> Entry:
    """The known entry, digest included, if the file has not been touched since."""
    identity, stamp = hash((found.st_ino, found.st_size, found.st_mtime_ns)), found.st_ctime_ns
    if known and known.stamp == stamp and known.identity == identity:
        return known
    # Some file systems count in whole seconds, and the rest in ticks of the kernel's clock.
    tick = 50_000_000 if stamp % 10_000_000 else 2_000_000_000
    target = os.readlink(path) if stat.S_ISLNK(found.st_mode) else ""
    return Entry(found.st_mode, found.st_size, identity, stamp if time.time_ns() - stamp > tick else 0, target)


def survey(root: Path, scope: Sequence[str], known: Mapping[str, Entry] | None = None) -> Snapshot:
    """The paths in `scope` and all under them, shallow ones first. It reads no file and follows no link."""
    return _Survey(root, known or {}).run(scope)


class _Survey:
    def __init__(self, root: Path, known: Mapping[str, Entry]) -> None:
        self.base = os.path.join(root, "")
        self.known = known
        self.device = root.stat().st_dev
        self.limit = MAX_HOME_ENTRIES if is_home_or_above(root) else MAX_ENTRIES
        self.deadline = time.monotonic() + WALK_SECONDS
        protected = map(str, unreadable() + unwritable())
        self.protected = {path.removeprefix(self.base) for path in protected if path.startswith(self.base)}
        self.snapshot = Snapshot()
        self.ordinary: deque[str] = deque()
        self.bulky: deque[str] = deque()

    def run(self, scope: Sequence[str]) -> Snapshot:
        for path in scope:
            if os.path.lexists(self.base + path):
                self._add(path, os.path.basename(path), self.ordinary)
        for queue in (self.ordinary, self.bulky):
            while queue:
                self._enter(queue.popleft(), queue)
        return self.snapshot

    def _enter(self, folder: str, queue: deque[str]) -> None:
        room = self.limit - len(self.snapshot.entries)
        if room <= 0 or time.monotonic() > self.deadline:
            return self.snapshot.leave_out(Gap.MANY, folder)
        try:
            with os.scandir(self.base + folder) as listing:
                names = [child.name for child in islice(listing, room + 1)]
        except OSError:
            return self.snapshot.leave_out(Gap.UNREADABLE, folder)
        if len(names) > room:
            return self.snapshot.leave_out(Gap.MANY, folder)
        prefix = "" if folder == "." else f"{folder}/"
        for name in sorted(names):
            self._add(prefix + name, name, queue)
        return None

    def _add(self, path: str, name: str, queue: deque[str]) -> None:
        if name == ".git" or path in self.protected:
            return self.snapshot.leave_out(Gap.GIT if name == ".git" else Gap.PROTECTED, path)
        full = self.base + path
        try:
            found = os.lstat(full)
            entry = entry_of(full, found, self.known.get(path))
        except FileNotFoundError:
            return None
        except OSError:
            return self.snapshot.leave_out(Gap.UNREADABLE, path)
        kind = stat.S_IFMT(found.st_mode)
        if kind == stat.S_IFDIR and found.st_dev != self.device:
            self.snapshot.leave_out(Gap.MOUNTED, path)
        elif kind == stat.S_IFDIR:
            (self.bulky if name in _BULKY else queue).append(path)
        elif kind not in (stat.S_IFREG, stat.S_IFLNK):
            return self.snapshot.leave_out(Gap.SPECIAL, path)
        self.snapshot.entries[path] = entry
        return None
