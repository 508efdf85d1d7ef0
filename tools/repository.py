"""Finding a workspace's git folders without running git, whose settings can name programs."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Repository:
    # The top of the working tree, which holds `.git`.
    top: Path
    # Holds HEAD and the index. In a worktree or a submodule it is not `top/.git`.
    git: Path
    # Holds the objects, refs, hooks and config.
    common: Path


def find_repository(root: Path) -> Repository | None:
    for top in (root, *root.parents):
        marker = top / ".git"
        git = _pointed_to(marker) or Path(os.path.realpath(marker))
        common = _pointed_to(git / "commondir") or git
        if os.path.isfile(git / "HEAD") and os.path.isdir(common / "objects"):
            return Repository(top, git, common)
    return None


def branches(repository: Repository) -> list[str]:
    heads = repository.common / "refs/heads"
    loose = [Path(folder, name).relative_to(heads).as_posix() for folder, _, names in os.walk(heads) for name in names]
    lines = read_start(repository.common / "packed-refs").splitlines()
    return sorted({*loose, *(line.partition(" refs/heads/")[2] for line in lines)} - {""})


def read_start(path: Path, limit: int = 500_000) -> str:
    """The start of a regular file, or nothing if it is missing, unreadable or a pipe."""
    try:
        if not path.is_file():
            return ""
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(limit)
    except OSError:
        return ""


def _pointed_to(pointer: Path) -> Path | None:
    target = read_start(pointer, 4096).removeprefix("gitdir:").strip()
    return Path(os.path.realpath(pointer.parent / target)) if target and "\0" not in target else None
