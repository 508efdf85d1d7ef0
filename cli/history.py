"""`sayso history`"""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.text import visible
from .memory import AsJson, Limit, with_memory

if TYPE_CHECKING:
    from ..memory.memory import Memory

Number = Annotated[int, typer.Argument(description="A conversation's number.")]


def register(app: typer.Typer) -> None:
    commands = typer.Typer()
    commands.callback(invoke_without_command=True)(history)
    for command in (export, delete):
        commands.command()(command)
    app.add_typer(commands, name="history")


def history(
    context: typer.Context,
    search: Annotated[str, typer.Option(description="Only conversations with these words.")] = "",
    limit: Limit = 20,
    as_json: AsJson = False,
) -> None:
    """List past conversations and every action in them."""

    async def work(memory: "Memory") -> None:
        for entry in reversed(memory.history.conversations(search, limit)):
            actions = [(turn.created, action) for turn in memory.history.turns(entry.id) for action in turn.actions]
            if as_json:
                listed = [{"time": when.isoformat(), **vars(action)} for when, action in actions]
                print(json.dumps(entry.model_dump(mode="json") | {"actions": listed}))
                continue
            print(visible(f"{entry.id:>4}  {entry.updated:%Y-%m-%d %H:%M}  {entry.title}"))
            print(visible(f"      {entry.workspace} · turns: {entry.turns} · tokens: {entry.tokens:,}"))
            for when, action in actions:
                print(visible(f"      {when:%H:%M}  {action.proposed} · {action.decision} · {action.outcome}"))

    if context.invoked_subcommand is None:
        with_memory(work)


def export(number: Number) -> None:
    """Print a conversation as Markdown."""

    async def work(memory: "Memory") -> None:
        print(visible(memory.history.markdown(number)), end="")

    with_memory(work)


def delete(number: Number) -> None:
    """Delete a conversation, and what is remembered of its turns."""
    with_memory(lambda memory: memory.delete_conversation(number))
