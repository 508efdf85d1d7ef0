"""`sayso doctor`: check every part, and say how to mend it."""

import importlib
from collections.abc import Iterator

import typer

from ..core.checks import Check

# Each has `check(settings)`. They are imported by name, so that one which cannot be imported is a finding.
PARTS = {
    "microphone": "voice.link.check",
    "speech model": "voice.check",
    "model server": "agents.models.check",
    "memory": "memory.check",
    "confinement": "tools.confinement.check",
}


def register(app: typer.Typer) -> None:
    app.command()(doctor)


def doctor() -> None:
    """Check every part, and say how to mend what is wrong."""
    from ..core.text import visible

    healthy = True
    for check in _checks():
        healthy &= check.ok
        part = check.part[:1].upper() + check.part[1:]
        print(visible(f"{'ok  ' if check.ok else 'FAIL'}  {part:<14}  {check.found}"), flush=True)
        if check.fix:
            print(visible(f"{'':22}{check.fix}"), flush=True)
    raise typer.Exit(0 if healthy else 1)


def _checks() -> Iterator[Check]:
    from ..core.config import config_file, load_settings
    from ..core.errors import SaysoError
    from ..core.secrets import mask

    try:
        settings = load_settings()
    except SaysoError as error:
        yield Check("settings", False, error.problem, error.advice)
        return
    file = config_file()
    yield Check("settings", True, str(file) if file.exists() else f"The defaults; there is no {file}")
    for part, module in PARTS.items():
        try:
            yield from importlib.import_module(f"..{module}", __package__).check(settings)
        except SaysoError as error:
            yield Check(part, False, error.problem, error.advice)
        except Exception as error:
            yield Check(part, False, mask(f"The check itself failed: {error!r}"), "Install Sayso again.")
