"""`sayso setup`: fetch what is missing."""

from typing import Annotated

import typer


def register(app: typer.Typer) -> None:
    app.command()(setup)


def setup(
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Ask nothing.")] = False,
    model: Annotated[str | None, typer.Option(help="An Ollama model, or hub:OWNER/NAME.")] = None,
) -> None:
    """Fetch what is missing, after which Sayso needs no network."""
    from ..core.config import load_settings
    from ..core.errors import SaysoError
    from .console import tell
    from .first_run import can_ask, set_up

    if not yes and not can_ask():
        raise SaysoError("There is no terminal to ask on.", "Run `sayso setup --yes`.")
    settings = load_settings(model=model)
    if set_up(settings, ask=not yes, save=True):
        raise SaysoError("Set-up is not complete.", "Mend what is said above, then run it again.")
    tell(f"Sayso is ready, with {settings.model}.")
