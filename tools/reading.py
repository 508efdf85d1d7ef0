"""Tools that list a folder and read a file."""

import os
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from ..core.errors import SaysoError
from .base import Action, Context, Result, Terms, threaded, tool
from .disk import require_file
from .documents import MAX_DOCUMENT_BYTES, is_document, read_document
from .paths import one_line, readable, require_existing, shown
from .protected import is_secret
from .textfiles import load, require_text
from .wording import counted

MAX_LISTED = 10_000
# What goes on screen. Later steps still get the whole text.
MAX_SHOWN_CHARACTERS = 100_000
MAX_SHOWN_LINES = 2000


def read_action(
    context: Context, target: Path, title: str, read: Callable[[Terms], Result], shows: str | None = None
) -> Action:
    """The card that every read has, and output of a bounded size."""
    notes: list[str] = []
    if not target.is_relative_to(context.root):
        notes.append("This is outside the workspace.")
    # A git folder's config often holds a token in a remote's address.
    if is_secret(target) or ".git" in target.parts:
        notes.append("This may hold keys or passwords, which the model would see.")

    def work(terms: Terms) -> Result:
        result = read(terms)
        terms.show(_beginning(result.text))
        return result

    return Action(
        title=title,
        preview=one_line(str(target)),
        preview_kind="text",
        confined=True,
        perform=threaded(work),
        notes=tuple(notes),
        basis=target,
        standing=None if notes else "reads inside this workspace",
        shows=shows,
    )


@tool(changes=False)
def list_files(context: Context, path: str = ".") -> Action:
    """List the files and folders in a folder."""
    folder = readable(context.root, path)
    name = shown(context.root, folder)
    require_existing(context.root, folder)
    if not folder.is_dir():
        raise SaysoError(f"{name} is not a folder.", "Ask to read it.")
    place = "the workspace" if folder == context.root else name

    def read(_: Terms) -> Result:
        with os.scandir(folder) as listing:
            names = [one_line(item.name) + "/" * os.path.isdir(item) for item in islice(listing, MAX_LISTED + 1)]
        text = "".join(f"{name}\n" for name in sorted(names[:MAX_LISTED], key=str.casefold))
        if len(names) > MAX_LISTED:
            return Result(f"Listed {MAX_LISTED:,} of the items in {place}, which holds more", text)
        return Result(f"Listed {counted(len(names), 'item')} in {place}", text)

    return read_action(context, folder, f"List {place}", read)


@tool(changes=False)
def read_file(context: Context, path: str) -> Action:
    """Read a text, PDF or DOCX file."""
    file = readable(context.root, path)
    name = shown(context.root, file)
    if is_document(file):
        require_file(file, MAX_DOCUMENT_BYTES)
    else:
        require_text(file)

    def read(terms: Terms) -> Result:
        text = read_document(file, terms.stop) if is_document(file) else load(file).text
        lines = text.count("\n") + (text[-1:] not in ("", "\n"))
        return Result(f"Read {name} ({counted(lines, 'line')})", text)

    return read_action(context, file, f"Read {name}", read, shows=name)


def _beginning(text: str) -> str:
    start = "\n".join(text[:MAX_SHOWN_CHARACTERS].split("\n")[:MAX_SHOWN_LINES])
    if len(start) + 1 >= len(text):
        return text
    return f"{start}\n[{counted(len(text) - len(start), 'more character')} not shown]\n"
