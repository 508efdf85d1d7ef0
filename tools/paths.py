"""From a name that the user or the model gave to a path that a tool may use."""

import os
from pathlib import Path

from ..core.errors import SaysoError
from ..core.text import visible
from .protected import is_protected, is_write_protected


def readable(root: Path, path: str) -> Path:
    """Where the name really leads, which may be outside the workspace."""
    return _unprotected(root, Path(os.path.realpath(_joined(root, path))))


def inside(root: Path, path: str) -> Path:
    """Where the name really leads, which must be in the workspace."""
    return _within(root, readable(root, path))


def writable(root: Path, path: str, *, follow: bool = True) -> Path:
    """A path that may be changed. Without `follow`, the name of a link means the link itself."""
    named = _joined(root, path)
    if not follow and named.is_symlink():
        target = _within(root, Path(os.path.realpath(named.parent), named.name))
    else:
        target = inside(root, path)
    if is_write_protected(target):
        raise SaysoError(
            f"{shown(root, target)} is protected: Sayso changes neither git's own files nor start-up files.",
            "Change it yourself if you mean to.",
        )
    return target


def require_existing(root: Path, path: Path) -> None:
    if not os.path.lexists(path):
        raise SaysoError(f"{shown(root, path)} does not exist.", "Check the name.")


def require_free(root: Path, path: Path) -> None:
    """Refuse unless something new can be made here."""
    if os.path.lexists(path):
        raise SaysoError(f"{shown(root, path)} already exists.", "Choose another name.")
    nearest = next(parent for parent in path.parents if os.path.lexists(parent))
    if not nearest.is_dir():
        raise SaysoError(f"{shown(root, nearest)} is not a folder.", "Choose another place.")


def shown(root: Path, path: Path) -> str:
    """The path for a card, relative if it is in the workspace."""
    return one_line(str(path.relative_to(root) if path.is_relative_to(root) else path))


def one_line(name: str) -> str:
    """A name can hold a line feed, which would pass for another line of a card."""
    return visible(name).replace("\n", "␊")


def _joined(root: Path, path: str) -> Path:
    if "\0" in path:
        raise SaysoError("A path cannot hold a NUL character.", "Check the name.")
    return root / os.path.expanduser(path)


def _unprotected(root: Path, path: Path) -> Path:
    if is_protected(path):
        raise SaysoError(
            f"{shown(root, path)} is protected: it holds credentials or Sayso's own data.",
            "Open it yourself if you need it.",
        )
    return path


def _within(root: Path, path: Path) -> Path:
    if not path.is_relative_to(root):
        raise SaysoError(f"{shown(root, path)} is outside the workspace.", "Use /cd to work in that folder.")
    return path
