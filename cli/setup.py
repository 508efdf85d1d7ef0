"""`sayso setup`: fetch what is missing."""

from typing import Annotated

import typer

from . import options


def register(app: typer.Typer) -> None:
    app.command()(setup)


def setup(
    context: typer.Context,
    yes: Annotated[bool, typer.Option("--yes", "-y", description="Ask nothing.")] = False,
    model: options.Model = None,
) -> None:
    """Fetch what is missing, after which Sayso needs no network."""
    from ..core.errors import SaysoError
    from .console import tell
    from .first_run import can_ask, set_up

    if not yes and not can_ask():
        raise SaysoError("There is no terminal to ask on.", "Run `sayso setup --yes`.")
    settings = options.settings_for(context, model=model)
    if set_up(settings, ask=not yes, save=True):
        raise SaysoError("Set-up is not complete.", "Mend what is said above, then run it again.")
    tell(f"Sayso is ready, with {settings.model}.")
