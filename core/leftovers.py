"""Clearing what Sayso keeps for each workspace, port and data folder, once it has gone unused for a while."""

import fcntl
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from . import folders

KEPT_DAYS = 7


def clear_leftovers() -> None:
    """Blocks. Whoever uses one of these touches it, or holds a lock on it."""
    patterns = ("tmp-*", "ollama-*", "memory-*.lock")
    found = [path for pattern in patterns for path in folders.sockets().glob(pattern)]
    for path in [*found, *folders.cache().glob("commands/*")]:
        with suppress(OSError):
            if not path.is_symlink() and path.stat().st_mtime < time.time() - KEPT_DAYS * 86_400:
                (_remove_folder if path.is_dir() else _remove_unless_locked)(path)


def _remove_unless_locked(path: Path) -> None:
    with path.open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        path.unlink()


def _remove_folder(path: Path) -> None:
    # Some tools, such as Go, make their caches read-only.
    for folder, _, _ in os.walk(path):
        os.chmod(folder, 0o700)
    shutil.rmtree(path)
