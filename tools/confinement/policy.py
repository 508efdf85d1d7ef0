"""What one command may touch, in terms that every sandbox can follow."""

import hashlib
import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ...core import folders
from ..protected import unreadable, unwritable
from ..repository import find_repository
from . import git

# Sayso's own code and interpreter, which start each command from outside the sandbox.
INSTALLATION = (Path(__file__).resolve().parents[2], Path(sys.prefix).resolve(), Path(sys.base_prefix).resolve())


@dataclass(frozen=True)
class Policy:
    """Links are resolved in every path but the watched ones. Whatever is not named can be read and not written."""

    # The workspace, then what a plain git command needs.
    writable: tuple[Path, ...]
    # Private to this workspace's commands, and writable although they lie in hidden folders.
    temporary: Path
    cache: Path
    # Neither read nor written. They need not exist.
    hidden: tuple[Path, ...] = ()
    # Not written, though in a writable folder: start-up files, then git's controls and Sayso's code.
    startup: tuple[Path, ...] = ()
    pinned: tuple[Path, ...] = ()
    # Each `.git`. Unlike the above, it may move along with the folder that holds it.
    repositories: tuple[Path, ...] = ()
    # Protected names that are absent or links, which no mount can cover. They are put right afterwards.
    watched: tuple[Path, ...] = ()
    # Needed for reading, even where a sandbox replaces the folder that they are in.
    needed: tuple[Path, ...] = ()


def policy_for(root: Path, granted: tuple[Path, ...] = ()) -> Policy:
    """Blocks, and makes the private folders."""
    writable = tuple(dict.fromkeys([root, *granted]))
    repository = find_repository(root)
    gits = [repository.top / ".git", repository.git, repository.common] if repository else []
    controls = list(git.controls(repository)) if repository else []
    repositories = [path for path in (*gits, *git.markers(root)) if _real(path) not in granted]

    def exposed(paths: Iterable[Path]) -> tuple[Path, ...]:
        return tuple(path for path in dict.fromkeys(paths) if path not in writable and is_within(path, writable))

    guarded = exposed([*unreadable(), *unwritable(), *controls, *gits])
    links = [step for step in exposed(step for path in guarded for step in (path, *path.parents)) if step.is_symlink()]
    absent = [_real(path) for path in guarded if not os.path.exists(path)]
    name = hashlib.sha256(bytes(root)).hexdigest()[:12]
    programs = [Path(folder) for folder in os.get_exec_path() if os.path.isabs(folder)]
    return Policy(
        writable=writable,
        temporary=_made(folders.sockets() / f"tmp-{name}"),
        cache=_made(folders.cache() / "commands" / name),
        hidden=tuple(dict.fromkeys(map(_real, unreadable()))),
        startup=exposed(map(_real, unwritable())),
        pinned=exposed(map(_real, [*controls, *INSTALLATION])),
        repositories=exposed(map(_real, repositories)),
        watched=exposed([*(_real(link.parent) / link.name for link in links), *absent]),
        needed=(*writable, *gits, Path.home(), *programs, *INSTALLATION),
    )


def is_within(path: Path, places: Iterable[Path]) -> bool:
    return f"{path}/".startswith(tuple(os.path.join(place, "") for place in places))


def anchors(policy: Policy) -> list[Path]:
    """Writable folders that must stay where they are, or what is protected in them would lose its name."""
    guarded = [path for path in (*policy.hidden, *policy.startup, *policy.pinned) if is_within(path, policy.writable)]
    above = {parent for path in guarded if os.path.exists(path) for parent in path.parents}
    closed = (*guarded, *policy.repositories)
    return sorted(path for path in above if is_within(path, policy.writable) and not is_within(path, closed))


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _made(folder: Path) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    # One that goes untouched is cleared as a leftover.
    os.utime(folder)
    return folder.resolve()
