"""Where Sayso keeps things. Every folder is readable by its owner only."""

import os
import stat
from pathlib import Path

import platformdirs

from .errors import SaysoError


def config() -> Path:
    """Settings, and the user's own tools, roles and skills."""
    return _private(_home() or platformdirs.user_config_path("sayso"))


def data() -> Path:
    """Conversations, memory and undo copies."""
    return _private(_home() or platformdirs.user_data_path("sayso"))


def cache() -> Path:
    """Models and whatever else can be made again. SAYSO_HOME does not move it."""
    return _private(platformdirs.user_cache_path("sayso"))


def sockets() -> Path:
    """Unix sockets. The path is short, and the same in every login, tmux session and SAYSO_HOME."""
    folder = Path(f"/tmp/sayso-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
        raise SaysoError(f"{folder} is not a private folder of yours.", "Remove it, or ask its owner to.")
    return folder


def _home() -> Path | None:
    home = os.environ.get("SAYSO_HOME")
    return Path(home).expanduser().absolute() if home else None


def _private(folder: Path) -> Path:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if (mode := folder.stat().st_mode) & stat.S_ISVTX:
            raise SaysoError(f"{folder} is shared with other users.", "Set SAYSO_HOME to a folder of yours.")
        if mode & 0o077:
            folder.chmod(0o700)
    except OSError as error:
        raise SaysoError(f"Cannot use {folder}: {error.strerror}.", "Set SAYSO_HOME to a folder of yours.") from error
    return folder
