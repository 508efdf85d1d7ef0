"""`sayso run`: one turn, line by line."""

from pathlib import Path
from typing import Annotated

import typer

from . import options


def register(sayso: typer.Typer) -> None:
    sayso.command()(run)


def run(
    context: typer.Context,
    text: Annotated[list[str] | None, typer.Argument(description="The request, as you would type it.")] = None,
    audio: Annotated[
        Path | None, typer.Option(description="A recording of the request: WAV, MP3, M4A, FLAC or OGG.")
    ] = None,
    role: Annotated[
        str | None, typer.Option(description="assistant, coder or writer. Default: the last used here.")
    ] = None,
    resume: Annotated[bool, typer.Option("--continue", description="Go on with the last conversation here.")] = False,
    model: options.Model = None,
    language: options.Language = None,
    read_only: options.ReadOnly = False,
    private: options.Private = False,
) -> None:
    """Do one request. Asks y/n on the terminal; with no terminal, it denies."""
    request = " ".join(text or []).strip()
    if bool(request) == bool(audio):
        raise typer.BadParameter("Give either the request's text or --audio FILE.")
    from .first_run import ensure_ready
    from .one_turn import one_turn
    from .running import run_and_exit

    settings = options.settings_for(context, model=model, language=language, read_only=read_only, private=private)
    if not request.startswith(("!", "/")):
        ensure_ready(settings)
    run_and_exit(one_turn(settings, options.workspace(), audio or request, role, resume=resume))
