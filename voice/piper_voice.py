"""Piper's voices. Piper is GPL-3.0, so it is installed only on request and imported only here."""

import importlib
import importlib.util
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from ..core import folders
from ..core.downloads import fetch, fetched
from ..core.errors import SaysoError
from ..core.events import Emit

REPOSITORY = "rhasspy/piper-voices"
REQUIREMENT = "piper-tts>=1.3,<2"


class PiperVoice:
    """A voice by its name in Piper's catalogue, or an .onnx file. Loading and speaking block."""

    def __init__(self, name: str, emit: Emit, threads: int = 0) -> None:
        model = _own_file(name) or fetch(REPOSITORY, emit, _files(name)) / _files(name)[0]
        if not model.is_file():
            raise SaysoError(f"There is no Piper voice {name}.", "Choose another in /settings.")

        import onnxruntime
        import piper

        options = onnxruntime.SessionOptions()  # pyright: ignore
        options.intra_op_num_threads = threads or min(4, os.cpu_count() or 1)
        # Idle threads would otherwise spin on the cores that the language model is using.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # pyright: ignore
        try:
            config = piper.PiperConfig.from_dict(json.loads(Path(f"{model}.json").read_bytes()))
            session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])  # pyright: ignore
            self.piper = piper.PiperVoice(session, config, download_dir=folders.cache())
            # The first sentence is the slowest, so it is spent here.
            self.say("1")
        except Exception as error:
            raise SaysoError(f"Cannot load the voice {name}: {error}.", "Choose another in /settings.") from error
        self.rate = config.sample_rate

    def say(self, text: str) -> bytes:
        return b"".join(chunk.audio_int16_bytes for chunk in self.piper.synthesize(text))


def is_fetched(name: str) -> bool:
    return bool(_own_file(name) or fetched(REPOSITORY, _files(name)))


def piper_installed() -> bool:
    return importlib.util.find_spec("piper") is not None


def install_piper() -> None:
    """Blocks."""
    if importlib.util.find_spec("pip"):
        command = [sys.executable, "-P", "-m", "pip", "install", REQUIREMENT]
    elif uv := shutil.which("uv"):
        command = [uv, "pip", "install", "--python", sys.executable, REQUIREMENT]
    else:
        raise SaysoError("This Python has no pip.", "With pipx, run `pipx inject sayso piper-tts`.")
    done = subprocess.run(command, cwd="/", stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2]
        raise SaysoError(f"Could not install Piper: {reason}", "Check your connection and try again.")
    importlib.invalidate_caches()


def _own_file(name: str) -> Path | None:
    return Path(name).expanduser() if name.endswith(".onnx") else None


def _files(name: str) -> list[str]:
    """en_US-john-medium is kept under en/en_US/john/medium."""
    model = f"{name.partition('_')[0]}/{name.replace('-', '/')}/{name}.onnx"
    return [model, f"{model}.json"]
