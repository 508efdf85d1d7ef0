"""The programs that Sayso itself starts. None is looked up on PATH, which can lead into the workspace."""

import os
import shutil
import sys
from pathlib import Path

_SYSTEM = "/usr/bin:/bin:/usr/local/bin:/run/current-system/sw/bin"


def system_program(name: str) -> str | None:
    return shutil.which(name, path=_SYSTEM)


def script(name: str) -> list[str]:
    """Runs a file of this folder in a Python that loads only its standard library, which is quick."""
    return [os.path.realpath(sys.executable), "-I", "-S", str(Path(__file__).resolve().with_name(name))]
