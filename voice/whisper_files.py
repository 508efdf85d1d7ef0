"""Finds a Whisper model's folder, downloading and converting it the first time."""

import hashlib
import logging
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from ..core import folders
from ..core.downloads import fetch
from ..core.errors import SaysoError
from ..core.events import Emit, Progress

SIZES = (
    *("tiny", "base", "small", "medium", "large-v2", "large-v3", "large-v3-turbo"),
    *("tiny.en", "base.en", "small.en", "medium.en"),
)
_ALIASES = {"large": "large-v3", "turbo": "large-v3-turbo"}
# A repository holds either the original weights or ones that are converted already.
_FILES = ("*.json", "*.txt", "model.safetensors", "model-*.safetensors", "model.bin")
_CONVERSION_S = 1800

log = logging.getLogger(__name__)


def installed(name: str) -> Path | None:
    """The folder to load, if nothing is left to download or convert."""
    source = _source(name)
    candidates = [source, _converted(source)] if isinstance(source, Path) else [_converted(source)]
    return next((folder for folder in candidates if (folder / "model.bin").is_file()), None)


def install(name: str, emit: Emit) -> Path:
    """The folder to load for a Whisper size, hub name or folder. Blocks."""
    if folder := installed(name):
        return folder
    source = _source(name)
    target = _converted(source)
    target.parent.mkdir(exist_ok=True)
    with FileLock(f"{target}.lock"):
        if not installed(name):
            original = source if isinstance(source, Path) else fetch(source, emit, _FILES)
            draft = Path(f"{target}.draft")
            shutil.rmtree(draft, ignore_errors=True)
            if (original / "model.bin").is_file():
                shutil.copytree(original, draft)
            else:
                _convert(name, original, draft, emit)
            shutil.rmtree(target, ignore_errors=True)
            draft.rename(target)
    return target


def _source(name: str) -> Path | str:
    """A folder or a repository. A relative path would let the workspace choose what is loaded, so it must say `./`."""
    size = _ALIASES.get(name, name)
    if size in SIZES:
        return f"openai/whisper-{size}"
    if name.startswith(("/", "~", ".")):
        folder = Path(name).expanduser().resolve()
        if folder.is_dir():
            return folder
    elif name.count("/") == 1:
        return name
    raise SaysoError(
        f"There is no speech model {name}.", "Use tiny, base, small, medium, large, turbo, OWNER/NAME or a full path."
    )


def _converted(source: Path | str) -> Path:
    digest = hashlib.sha256(str(source).encode()).hexdigest()[:8]
    return folders.cache() / "whisper" / f"{Path(source).name}-{digest}"


def _convert(name: str, original: Path, draft: Path, emit: Emit) -> None:
    label = f"Converting the speech model {name}"
    emit(Progress(label=label))
    try:
        subprocess.run(
            [sys.executable, "-P", "-m", f"{__package__}.convert", original, draft],
            cwd=draft.parent,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_CONVERSION_S,
            check=True,
        )
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
        log.error("Conversion failed: %s", error.stderr)
        shutil.rmtree(draft, ignore_errors=True)
        raise SaysoError(
            f"Could not convert the speech model {name}.", "Check that it is a Whisper model and the disk has room."
        ) from error
    finally:
        emit(Progress(label=label, finished=True))
