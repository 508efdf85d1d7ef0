"""The names in a workspace. Everything here blocks, for a bounded time."""

import fnmatch
import os
import re
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from ..core.errors import DeadlineError
from ..core.names import Names
from .protected import unreadable
from .repository import branches, find_repository, read_start

MAX_ENTRIES = 300_000
WALK_SECONDS = 3.0
SYMBOL_SECONDS = 0.5
MAX_SYMBOLS = 20_000

_NOISE = {".git", ".hg", ".svn", ".cache", ".tox", ".venv", ".Trash", "node_modules", "__pycache__", "site-packages"}
# A folder that holds one of these is a virtualenv, a conda environment or a tool's cache.
_NOISE_MARKERS = {"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"}
_SYSTEM = ("/proc", "/sys", "/dev", "/run", "/System", "/Volumes")
_SOURCE = (".py", ".js", ".jsx", ".ts", ".tsx", ".go", ".rs", ".java", ".kt", ".swift", ".rb", ".php", ".cs", ".cpp")
_DEFINITION = re.compile(
    r"^[ \t]*(?:(?:export|default|async|pub|pub\(crate\)|public|private|static|abstract|final) )*"
    r"(?:def|class|function|func(?: \([^)\n]{0,80}\))?|fn|fun|struct|enum|trait|interface|type) ([A-Za-z_]\w{2,60})\b",
    re.MULTILINE,
)


class Entry(NamedTuple):
    # Relative to the root, with `/`.
    path: str
    # A link to a folder is a folder that is not entered.
    is_folder: bool
    # An ordinary file: no link, pipe or device.
    is_regular: bool


class _Ignores:
    """One .gitignore. Two loose expressions let most paths by, since asking each pattern is slow."""

    def __init__(self, prefix: str, text: str) -> None:
        self.start = len(prefix)
        lines = [line for line in text.splitlines() if line.strip() and line[0] != "#" and _is_pattern(line)]
        self.spec = GitIgnoreSpec.from_lines(lines)
        globs = [re.sub(r"\[.*\]|\\.|\*\*/", "*", line.rstrip().removeprefix("!").rstrip("/")) for line in lines]
        self.name = _any_of([glob for glob in globs if "/" not in glob])
        self.path = _any_of([glob.lstrip("/") for glob in globs if "/" in glob])

    def verdict(self, path: str, name: str, is_folder: bool) -> bool | None:
        local = path[self.start :]
        if self.name.match(name) or self.path.match(local):
            return self.spec.check_file(f"{local}/" if is_folder else local).include
        return None


def walk(root: Path) -> Iterator[Entry]:
    """Files and folders, shallow ones first, without what is ignored, generated or protected. Links are not followed.

    Past MAX_ENTRIES or WALK_SECONDS (of its own time, not the caller's) it raises DeadlineError.
    """
    base = os.path.join(os.path.realpath(root), "")
    barred = {place.removeprefix(base) for place in (*map(str, unreadable()), *_SYSTEM)}
    waiting: deque[tuple[str, tuple[_Ignores, ...]]] = deque([("", ())])
    room, seconds = MAX_ENTRIES, WALK_SECONDS
    while waiting:
        started = time.monotonic()
        prefix, ignores = waiting.popleft()
        children = _children(base + prefix, room + 1)
        if prefix and not _NOISE_MARKERS.isdisjoint(children):
            continue
        if ".gitignore" in children:
            ignores = (_Ignores(prefix, read_start(Path(base, prefix, ".gitignore"), 50_000)), *ignores)
        found: list[Entry] = []
        for name in sorted(children):
            path, (is_folder, is_link, is_regular) = prefix + name, children[name]
            if name in _NOISE or path in barred or (ignores and _is_ignored(ignores, path, name, is_folder)):
                continue
            found.append(Entry(path, is_folder, is_regular))
            if is_folder and not is_link:
                waiting.append((f"{path}/", ignores))
        room -= len(children)
        seconds -= time.monotonic() - started
        yield from found
        if room < 0 or (waiting and seconds < 0):
            raise DeadlineError(f"{root} holds too many files to go through them all.", "Name a folder inside it.")


def scan_paths(root: Path) -> Names:
    """The files and folders, or the shallow ones if there are too many."""
    files: list[str] = []
    folders: list[str] = []
    with suppress(DeadlineError):
        for path, is_folder, _ in walk(root):
            (folders if is_folder else files).append(path)
    return Names(files=tuple(files), folders=tuple(folders))


def scan(root: Path, paths: Names | None = None) -> Names:
    """The paths, unless they are given, the functions and types that the source defines, and the git branches."""
    paths = paths or scan_paths(root)
    repository = find_repository(root)
    return Names(
        files=paths.files,
        folders=paths.folders,
        symbols=_symbols(root, paths.files),
        branches=tuple(branches(repository)) if repository else (),
    )


def _children(folder: str, limit: int) -> dict[str, tuple[bool, bool, bool]]:
    """For each name, whether it is a folder, a link and an ordinary file."""
    children: dict[str, tuple[bool, bool, bool]] = {}
    with suppress(OSError), os.scandir(folder) as listing:
        for child in islice(listing, limit):
            if child.is_symlink():
                children[child.name] = os.path.isdir(child), True, False
            else:
                children[child.name] = child.is_dir(), False, child.is_file()
    return children


def _is_ignored(ignores: tuple[_Ignores, ...], path: str, name: str, is_folder: bool) -> bool:
    for nearest in ignores:
        if (verdict := nearest.verdict(path, name, is_folder)) is not None:
            return verdict
    return False


def _is_pattern(line: str) -> bool:
    # Matching many stars takes exponential time.
    try:
        return line.count("*") <= 7 and bool(GitIgnoreSpec.from_lines([line]))
    except (ValueError, re.error):
        return False


def _any_of(globs: list[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, globs)) or "(?!)")


def _symbols(root: Path, files: tuple[str, ...]) -> tuple[str, ...]:
    deadline = time.monotonic() + SYMBOL_SECONDS
    symbols: dict[str, None] = {}
    for path in (root / file for file in files if file.endswith(_SOURCE)):
        if time.monotonic() > deadline or len(symbols) >= MAX_SYMBOLS:
            break
        if not os.path.islink(path):
            symbols.update(dict.fromkeys(_DEFINITION.findall(read_start(path))))
    return tuple(name for name in symbols if not name.startswith("__"))
