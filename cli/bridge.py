"""`sayso bridge`: the engine over JSON lines."""

import typer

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
    from .json_lines import serve
    from .running import run_and_exit

    settings = options.settings_for(context, model=model, language=language, read_only=read_only, private=private)
    run_and_exit(serve(settings, options.workspace()))
