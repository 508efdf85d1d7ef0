"""Models from Hugging Face. What is already here is used without touching the network."""

import hashlib
import io
import os
import threading
import time
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from . import folders
from .errors import SaysoError
from .events import Emit, Progress

MODEL_FILES = ("*.json", "*.txt", "*.model", "model*.safetensors")


def fetched(repository: str, patterns: Sequence[str] = MODEL_FILES) -> Path | None:
    """The folder of a download that finished, if there is one."""
    try:
        folder, *files = _receipt(repository, patterns).read_text(encoding="utf-8").splitlines()
    except (FileNotFoundError, ValueError):
        return None
    return Path(folder) if files and all(map(os.path.isfile, files)) else None


def fetch(repository: str, emit: Emit, patterns: Sequence[str] = MODEL_FILES) -> Path:
    """The folder that holds these files of a repository, downloading them if need be. Blocks."""
    if folder := fetched(repository, patterns):
        return folder

    from huggingface_hub import snapshot_download  # pyright: ignore[reportUnknownVariableType]

    label = f"Downloading {repository}"
    emit(Progress(label=label))
    try:
        folder = Path(snapshot_download(repository, allow_patterns=list(patterns), tqdm_class=_reporter(label, emit)))
    except Exception as error:
        reason = str(error).strip().partition("\n")[0]
        raise SaysoError(
            f"Could not download {repository}: {reason}", "Check its name and your connection, then run `sayso setup`."
        ) from error
    finally:
        emit(Progress(label=label, finished=True))
    files = [path for path in folder.rglob("*") if any(fnmatch(str(path.relative_to(folder)), p) for p in patterns)]
    _receipt(repository, patterns).write_text("\n".join(map(str, [folder, *files])), encoding="utf-8")
    return folder


def _receipt(repository: str, patterns: Sequence[str]) -> Path:
    """Written last, because the hub's cache cannot tell a whole download from an interrupted one."""
    receipts = folders.cache() / "downloads"
    receipts.mkdir(exist_ok=True)
    return receipts / hashlib.sha256(repr((repository, sorted(patterns))).encode()).hexdigest()[:24]


def _reporter(label: str, emit: Emit) -> Any:
    from tqdm import tqdm

    class Reporter(tqdm):  # pyright: ignore[reportMissingTypeArgument]
        reported = 0.0

        def __init__(self, *arguments: Any, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(*arguments, **options | {"file": io.StringIO(), "disable": False})  # pyright: ignore[reportUnknownMemberType]

        def close(self) -> None:
            """A bar is closed when it is collected, which may be after the download was reported finished."""

        def display(self, msg: str | None = None, pos: int | None = None) -> None:
            if self.unit == "B" and self.total and time.monotonic() - Reporter.reported > 0.2:
                Reporter.reported = time.monotonic()
                emit(Progress(label=label, done=int(self.n), total=int(self.total)))

    # The default lock starts a helper process, which fails inside a full-screen app on some systems.
    Reporter.set_lock(threading.RLock())  # pyright: ignore[reportUnknownMemberType]
    return Reporter
