"""The `sayso` command. Each command's file keeps its heavy imports inside the function, so that this is quick."""

import importlib
import sys

import typer

from ..core.errors import SaysoError
from ..core.text import visible

COMMANDS = ("app", "run", "bridge", "transcribe", "dictate", "ssh", "memory", "history", "undo", "setup", "doctor")


def build(commands: tuple[str, ...] = COMMANDS) -> typer.Typer:
    sayso = typer.Typer(rich_markup_mode=None, pretty_exceptions_enable=False)
    sayso.callback()(lambda: None)
    for name in commands:
        importlib.import_module(f".{name}", __package__).register(sayso)
    return sayso


def main(commands: tuple[str, ...] = COMMANDS) -> None:
    try:
        build(commands)()
    except SaysoError as error:
        print(f"sayso: {visible(str(error))}", file=sys.stderr)
        sys.exit(1)


def laptop() -> None:
    """The light install, which only carries sound to a server."""
    main(("ssh",))
