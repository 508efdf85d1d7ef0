"""Carries a reversal out."""

import errno
import stat
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ...core.errors import SaysoError
from ..disk import replacing, sync_all
from .changes import same_content
from .reversal import Reversal, Step
from .snapshot import Entry


def restore(root: Path, reversal: Reversal, copy: Callable[[str], bytes], stop: threading.Event) -> list[str]:
    """Returns the new folders that stay, because of files that the action did not put there."""

    def place(path: str) -> Path:
        if stop.is_set():
            raise InterruptedError
        target = root / path
        if target.parent.resolve() != target.parent:
            raise SaysoError(f"A folder above {path} has become a link.", "Ask to undo again.")
        return target

    steps = reversal.steps
    for step in steps:
        if step.now and step.now.is_folder and ~step.now.mode & stat.S_IRWXU:
            with suppress(FileNotFoundError):
                _set_mode(place(step.path), step.now.mode | stat.S_IRWXU)
    for now, was in reversal.moves.items():
        place(was).parent.mkdir(parents=True, exist_ok=True)
        place(now).rename(place(was))
    # What is new goes first, which also makes room on a full disk.
    staying = [step.path for step in reversed(steps) if step.now and not _clear(place(step.path), step)]
    unsynced: list[Path] = []
    try:
        for step in steps:
            if step.wanted:
                target, later = place(step.path), _can_sync_later(step)
                _put_back(target, step.now, step.wanted, copy, sync=not later)
                if later:
                    unsynced.append(target)
    finally:
        # The next undo will find these files in place, and drop their copies without writing them again.
        sync_all(unsynced)
    # A folder may be read-only, so it gets its mode once it is filled.
    for step in reversed(steps):
        if step.wanted and step.wanted.is_folder:
            _set_mode(place(step.path), step.wanted.mode)
    return staying


def _clear(target: Path, step: Step) -> bool:
    """Remove what is there, unless it can be changed in place. False if it has to stay."""
    now, wanted = step.now, step.wanted
    if now is None or same_content(now, wanted) or (now.is_file and wanted and wanted.is_file):
        return True
    try:
        if now.is_folder:
            target.rmdir()
        else:
            target.unlink(missing_ok=True)
    except FileNotFoundError:
        pass
    except OSError as error:
        if wanted or error.errno != errno.ENOTEMPTY:
            raise
        return False
    return True


def _can_sync_later(step: Step) -> bool:
    """A readable file that replaces nothing, so that a power cut can harm only it, while its copy is kept."""
    return step.now is None and bool(step.wanted and step.wanted.is_file and step.wanted.mode & stat.S_IRUSR)


def _set_mode(target: Path, mode: int) -> None:
    if not target.is_symlink():
        target.chmod(stat.S_IMODE(mode))


def _put_back(target: Path, now: Entry | None, wanted: Entry, copy: Callable[[str], bytes], *, sync: bool) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if wanted.is_folder:
        target.mkdir(stat.S_IRWXU, exist_ok=True)
    elif same_content(now, wanted):
        _set_mode(target, wanted.mode)
    elif wanted.is_link:
        target.symlink_to(wanted.content)
    else:
        with replacing(target, wanted.mode, sync=sync) as file:
            file.write(copy(wanted.content))
