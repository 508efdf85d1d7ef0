"""`sayso undo`."""

from typing import Annotated

import typer

from . import options


def register(sayso: typer.Typer) -> None:
    sayso.command()(undo)


def undo(
    context: typer.Context, count: Annotated[int, typer.Argument(ge=1, description="How many changes.")] = 1
) -> None:
    """Take back the last change in this workspace, after showing it."""
    from .one_turn import one_turn
    from .running import run_and_exit

    settings = options.settings_for(context, read_only=False, private=False)
    run_and_exit(one_turn(settings, options.workspace(), f"/undo {count}", None, resume=True))
