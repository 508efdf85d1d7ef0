"""The questions of a first run."""

import typer

from ..agents.models.catalog import usual_choice
from ..core.events import ModelEntry
from .console import tell


def confirm(question: str) -> bool:
    return typer.confirm(question, default=True, err=True)


def choose_model(entries: list[ModelEntry]) -> str:
    tell("\nWhich model should Sayso use? /model changes it later.\n")
    for number, entry in enumerate(entries, 1):
        tell(f"{number:3}. {entry.name}\n     {_describe(entry)}")
    names = {str(number): entry.name for number, entry in enumerate(entries, 1)}
    usual = usual_choice(entries)
    default = str(entries.index(usual) + 1) if usual else next(iter(names), None)
    while True:
        answer = str(typer.prompt("\nA number, or any model's name", default, err=True)).strip()
        if answer in names or (answer and not answer.isdigit()):
            return names.get(answer, answer)
        tell("That is not on the list.")


def _describe(entry: ModelEntry) -> str:
    size = f"{entry.size / 1e9:.1f} GB " if entry.size else ""
    return "; ".join(filter(None, [size + ("installed" if entry.installed else "to download"), entry.note]))
