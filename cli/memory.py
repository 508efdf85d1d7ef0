"""`sayso memory`"""

import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TypeVar

import typer

from ..core.errors import SaysoError
from ..core.text import visible
from . import options

if TYPE_CHECKING:
    from ..core.events import MemoryEntry
    from ..core.settings import Settings
    from ..memory.memory import Memory

T = TypeVar("T")
AsJson = Annotated[bool, typer.Option("--json", description="Print JSON lines.")]
Kind = Annotated[Literal["fact", "preference", "todo", "turn"] | None, typer.Option(description="Only this kind.")]
Limit = Annotated[int, typer.Option(ge=1, le=1_000_000, description="Print at most this many.")]


def register(app: typer.Typer) -> None:
    commands = typer.Typer(description="List, search, add, forget, import and export memories.", no_args_is_help=True)
    for command in (list_, search, add, forget, import_, export):
        commands.command(command.__name__.rstrip("_"))(command)
    app.add_typer(commands, name="memory")


def list_(kind: Kind = None, limit: Limit | None = None, as_json: AsJson = False) -> None:
    """List memories, newest first."""

    async def work(memory: "Memory") -> None:
        _show(memory.store.latest(kind, limit or -1), as_json)

    with_memory(work)


def search(query: str, kind: Kind = None, limit: Limit = 10, as_json: AsJson = False) -> None:
    """Print the best matches, best first."""

    async def work(memory: "Memory") -> None:
        await _index(memory)
        _show(await memory.search(query, limit, kind), as_json)

    with_memory(work)


def add(
    context: typer.Context, text: str, kind: Literal["fact", "preference", "todo"] = "fact", as_json: AsJson = False
) -> None:
    """Remember something."""
    from .console import tell

    async def work(memory: "Memory") -> None:
        await memory.start()
        added, corrected = await memory.remember(text, kind)
        _show([added], as_json)
        if corrected:
            tell(f"This replaces: {corrected.text}")

    with_memory(work, options.settings_for(context, private=False))


def forget(what: Annotated[str, typer.Argument(description="A memory's number, or words from it.")]) -> None:
    """Remove a memory from recall, from conversations and from the disk."""
    if not what.strip():
        raise typer.BadParameter("say what to forget")

    async def work(memory: "Memory") -> None:
        memories = memory.store.get([int(what)]) if what.isdecimal() else await memory.matching(what)
        if not memories and not what.isdecimal():
            await _index(memory)
            memories = await memory.matching(what)
        if not memories:
            raise SaysoError(f"No memory clearly matches {what}.", "`sayso memory search` shows their numbers.")
        await memory.erase(memories)
        _show(memories, as_json=False)

    with_memory(work)


def import_(
    context: typer.Context,
    file: Annotated[typer.FileBinaryRead, typer.Argument(description="JSON lines, or - for standard input.")],
) -> None:
    """Add memories from JSON lines, such as an export.

    Each line is {"text", "created"?, "kind"?, "workspace"?}.
    """
    from ..memory.store import read_records
    from .console import tell

    async def work(memory: "Memory") -> None:
        memory.refuse_if_private()
        records = read_records(file)
        added = memory.store.import_records(records)
        await _index(memory)
        tell(f"Imported {added:,}." + (f" {len(records) - added:,} were here already." if added < len(records) else ""))

    with_memory(work, options.settings_for(context, private=False))


def export(
    file: Annotated[Path | None, typer.Argument(description="A new file, in place of standard output.")] = None,
) -> None:
    """Print every memory, and the persona, as JSON lines."""

    async def work(memory: "Memory") -> bytes:
        return "".join(f"{record.model_dump_json(exclude_unset=True)}\n" for record in memory.store.export()).encode()

    lines = with_memory(work)
    if file is None or str(file) == "-":
        sys.stdout.buffer.write(lines)
    else:
        from ..memory.history import write_new

        write_new(file, lines)


def with_memory(work: Callable[["Memory"], Awaitable[T]], settings: "Settings | None" = None) -> T:
    import asyncio

    from ..core.config import load_settings
    from ..memory.memory import Memory
    from .console import report

    async def run() -> T:
        memory = Memory(settings or load_settings(), options.workspace(), report)
        try:
            return await work(memory)
        finally:
            await memory.close()

    return asyncio.run(run())


async def _index(memory: "Memory") -> None:
    from ..core.config import load_settings
    from ..memory.check import prepare
    from .console import report, tell

    try:
        prepare(load_settings(), report)
        await memory.helper.finish_indexing(report)
    except SaysoError as error:
        tell(f"The index is not up to date, so some memories are found by keyword only. {error}")


def _show(memories: list["MemoryEntry"], as_json: bool) -> None:
    import json

    for memory in memories:
        if as_json:
            print(json.dumps(memory.model_dump(mode="json"), ensure_ascii=sys.stdout.isatty()))
        else:
            text = visible(memory.text).replace("\n", "\n" + " " * 32)
            print(f"{memory.id:>6}  {memory.created:%Y-%m-%d}  {memory.kind:<10}  {text}")
