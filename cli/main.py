"""The `sayso` command. Each command's file keeps its heavy imports inside the function, so that this is quick."""

import importlib
import os
import sys

import typer

from ..core.errors import SaysoError
from ..core.text import visible

COMMANDS = ("app", "run", "bridge", "transcribe", "dictate", "ssh", "memory", "history", "undo", "setup", "doctor")


def build() -> typer.Typer:
    sayso = typer.Typer(rich_markup_mode=None, pretty_exceptions_enable=False)
    for name in COMMANDS:
        importlib.import_module(f".{name}", __package__).register(sayso)
    return sayso


def main() -> None:
    if "OPENBLAS_NUM_THREADS" not in os.environ:
        # NumPy's idle threads spin on the cores that the models need. Unlike os.environ, from which a user's command
        # gets its variables, putenv tells only the libraries in this process.
        os.putenv("OPENBLAS_NUM_THREADS", "1")
    try:
        build()()
    except (SaysoError, OSError) as error:
        print(f"sayso: {visible(str(error))}", file=sys.stderr)
        sys.exit(1)
