"""Reading and writing one file's bytes."""

import os
import secrets
import stat
from collections.abc import Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ..core.errors import SaysoError

MEGABYTE = 1_000_000
_READING = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK


def require_file(path: Path, limit: int) -> None:
    """Refuse all but an ordinary file of at most `limit` bytes, without opening it: that alone can block or act."""
    if not os.path.lexists(path):
        raise SaysoError(f"{path.name} does not exist.", "Check the name.")
    found = path.lstat()
    if stat.S_ISDIR(found.st_mode):
        raise SaysoError(f"{path.name} is a folder.", "Name a file in it.")
    if not stat.S_ISREG(found.st_mode):
        raise SaysoError(f"{path.name} is not an ordinary file.", "Pipes, sockets and devices cannot be used.")
    if found.st_size > limit:
        raise SaysoError(f"{path.name} is over the limit of {limit // MEGABYTE} MB.", "Use a command such as head.")


def read_bytes(path: str | Path, count: int) -> bytes:
    """Up to `count` bytes. A link or a pipe that has taken the file's place is neither followed nor waited for."""
    with open(os.open(path, _READING), "rb") as file:
        return file.read(min(count, os.fstat(file.fileno()).st_size)) or b""


def read_once(path: str, count: int) -> bytes:
    """The same for a small `count`, without the file object, whose cost tells over thousands of files."""
    descriptor = os.open(path, _READING)
    try:
        return os.read(descriptor, count)
    finally:
        os.close(descriptor)


@contextmanager
def replacing(path: Path, mode: int | None = None, *, sync: bool = True) -> Generator[BinaryIO]:
    """A file that takes the place of `path` once it is whole. It keeps the owner and, unless given one, the mode."""
    old = path.lstat() if os.path.lexists(path) else None
    if mode is None and old:
        mode = old.st_mode
    draft = path.with_name(f".sayso-{secrets.token_hex(6)}.tmp")
    try:
        descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666 if mode is None else 0o600)
        with open(descriptor, "wb") as file:
            yield file
            file.flush()
            # Only root can give a file away, and some file systems have no modes.
            with suppress(OSError):
                if old:
                    os.fchown(descriptor, old.st_uid, old.st_gid)
            with suppress(OSError):
                if mode is not None:
                    os.fchmod(descriptor, stat.S_IMODE(mode))
            if sync:
                os.fsync(descriptor)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def sync_all(paths: Iterable[Path]) -> None:
    """Wait until these files are on the disk. Waiting for several at once lets them share its round trips."""

    def sync(path: Path) -> None:
        with open(os.open(path, _READING), "rb") as file:
            os.fsync(file.fileno())

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(sync, paths))
