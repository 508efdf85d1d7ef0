"""The flags that several commands share, and the settings that they lead to."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..core.errors import SaysoError

if TYPE_CHECKING:
    from ..core.settings import Settings

Model = Annotated[
    str | None, typer.Option(description="An Ollama model, or hub:OWNER/NAME to import from Hugging Face.")
]
Language = Annotated[str | None, typer.Option(description="auto, en, zh or another Whisper language code.")]
ReadOnly = Annotated[bool, typer.Option("--read-only", description="Remove every tool that changes anything.")]
Private = Annotated[bool, typer.Option("--private", description="Store nothing.")]


def settings_for(context: typer.Context, **flags: Any) -> "Settings":
    """A flag counts whether it comes before the command's name or after it."""
    from ..core.config import load_settings

    outer: dict[str, Any] = context.find_root().params
    shared = {name: value or outer[name] or None for name, value in flags.items() if name in outer}
    settings = load_settings(**flags | shared)
    _start_logging(settings.debug and not settings.private)
    return settings


def workspace() -> Path:
    try:
        return Path.cwd().resolve()
    except OSError as error:
        raise SaysoError("The current folder no longer exists.", "Change to one that does.") from error


def _start_logging(debug: bool) -> None:
    import logging

    # Without a handler, Python would print libraries' warnings over the screen.
    logging.captureWarnings(True)
    logging.getLogger().addHandler(logging.NullHandler())
    if debug:
        from logging.handlers import RotatingFileHandler

        from ..core import folders
        from ..core.secrets import mask

        class Masking(logging.Formatter):
            def format(self, record: logging.LogRecord) -> str:
                return mask(super().format(record))

        path = folders.data() / "debug.log"
        path.touch(mode=0o600)
        handler = RotatingFileHandler(path, maxBytes=5_000_000, backupCount=1, encoding="utf-8", errors="replace")
        handler.setFormatter(Masking("%(asctime)s %(name)s %(levelname)s %(message)s"))
        logging.getLogger("sayso").addHandler(handler)
        logging.getLogger("sayso").setLevel(logging.DEBUG)
