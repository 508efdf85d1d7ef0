"""What a command may do to git's folders."""

import os
import re
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..repository import Repository, read_start

SEARCH_SECONDS = 0.1

_READING = {"status", "diff", "log", "show", "rev-parse", "ls-files"}
_RECORDING = {"add", "commit", "branch", "tag", "mv", "rm", "restore", "apply", "notes"}
_CHECKING_OUT = {"switch", "checkout", "merge", "rebase", "cherry-pick", "revert", "reset", "stash"}
# A word in which the shell substitutes nothing and redirects nothing.
_WORD = r"""(?:[^\s'"\\$`;&|<>()#]|\\.|'[^']*'|"(?:[^"\\$`]|\\[\s\S])*+")++"""
_GIT = re.compile(rf"\s*git +(?:--no-pager +)?([a-z-]+)(?:[ \t]+{_WORD})*+[ \t]*(?:&&|\|\||;|\n|\Z)")
_NAMED_IN_CONFIG = re.compile(r'^[ \t]*(hooksPath|path)[ \t]*=[ \t]*"?([^"\n\0#;]+)', re.IGNORECASE | re.MULTILINE)


def needed_by(command: str, repository: Repository) -> tuple[Path, ...]:
    """The folders that a command made only of plain git commands has to write in. Any other command gets none."""
    verbs: set[str] = set()
    rest = command.strip()
    while found := _GIT.match(rest):
        verbs.add(found[1])
        rest = rest[found.end() :]
    if rest or verbs <= _READING or not verbs <= _READING | _RECORDING | _CHECKING_OUT:
        return ()
    # A checkout that could change only the workspace's part of the tree would leave it half switched.
    tree = [repository.top] if verbs & _CHECKING_OUT else []
    return tuple(dict.fromkeys([*tree, repository.common, repository.git]))


def controls(repository: Repository) -> Iterator[Path]:
    """The files that tell git which programs to run, or where to find files that do."""
    common = repository.common
    yield from (common / "hooks", common / "config", common / "modules")
    for git in (common, *common.glob("worktrees/*")):
        yield from (git / "commondir", git / "gitdir", git / "config.worktree")
    for config in (common / "config", Path.home() / ".gitconfig", Path.home() / ".config/git/config"):
        for key, value in _NAMED_IN_CONFIG.findall(read_start(config)):
            start = config.parent if key.lower() == "path" else repository.top
            yield Path(os.path.normpath(start / os.path.expanduser(value.strip())))


def markers(root: Path) -> Iterator[Path]:
    """Each `.git` in and below a folder, shallow ones first, as far as a short search gets."""
    deadline = time.monotonic() + SEARCH_SECONDS
    waiting = deque([str(root)])
    while waiting:
        folder = waiting.popleft()
        if os.path.lexists(f"{folder}/.git"):
            yield Path(folder, ".git")
        if time.monotonic() < deadline:
            with suppress(OSError), os.scandir(folder) as children:
                waiting.extend(child.path for child in children if _may_hold_projects(child))


def _may_hold_projects(child: os.DirEntry[str]) -> bool:
    return child.is_dir(follow_symlinks=False) and child.name not in (".git", ".venv", ".cache", "node_modules", "proc")
