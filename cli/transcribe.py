"""`sayso transcribe`: audio files to text."""

import json
import time
from pathlib import Path
from typing import Annotated

import typer

from . import options

MAX_MINUTES = 240


def register(app: typer.Typer) -> None:
    app.command()(transcribe)


def transcribe(
    context: typer.Context,
    files: Annotated[list[str], typer.Argument(metavar="FILE...", description="WAV, MP3, M4A, FLAC or OGG files.")],
    as_json: Annotated[
        bool, typer.Option("--json", description="Print path, text, language and seconds as JSON.")
    ] = False,
    language: options.Language = None,
) -> None:
    """Turn speech into text, one line a file."""
    from ..core.errors import SaysoError
    from ..core.text import visible
    from ..voice.files import read_audio
    from ..voice.transcriber import Transcriber
    from .console import report, tell

    transcriber = Transcriber(options.settings_for(context, language=language, private=None), report)
    failed = False
    for path in files:
        began = time.perf_counter()
        try:
            pcm = read_audio(Path(path), MAX_MINUTES)
        except SaysoError as error:
            failed = True
            tell(f"sayso: {error}")
            line = {"path": path, "text": "", "language": "", "seconds": 0, "error": str(error)}
        else:
            reading = time.perf_counter() - began
            transcriber.load(live=False)
            began = time.perf_counter() - reading
            heard = transcriber.transcribe(pcm)
            seconds = round(time.perf_counter() - began, 3)
            line = {"path": path, "text": heard.text, "language": heard.language, "seconds": seconds}
        if as_json:
            # JSON's own escapes keep the path exact, and a terminal safe.
            readable = json.dumps(line, ensure_ascii=False)
            print(readable if visible(readable) == readable else json.dumps(line), flush=True)
        else:
            print(visible(str(line["text"])), flush=True)
    if failed:
        raise typer.Exit(1)
