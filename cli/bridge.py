"""`sayso bridge`: the engine over JSON lines."""

import typer

from ..core.errors import SaysoError
from . import options


def register(sayso: typer.Typer) -> None:
    sayso.command()(bridge)


def bridge(
    context: typer.Context,
    model: options.Model = None,
    language: options.Language = None,
    read_only: options.ReadOnly = False,
    private: options.Private = False,
) -> None:
    """Run the engine over JSON lines, for editors, scripts and benchmarks."""
    from ..agents.models.catalog import HUB
    from .console import tell
    from .json_lines import serve
    from .running import run_and_exit

    settings = options.settings_for(context, model=model, language=language, read_only=read_only, private=private)
    if settings.model.startswith(HUB):
        from .first_run import ensure_ready

        try:
            ensure_ready(settings)
        except SaysoError as error:
            # What needs no model still works, and the engine tells the client that it is missing.
            tell(str(error))
    run_and_exit(serve(settings, options.workspace()))
