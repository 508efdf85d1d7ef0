"""Tools that write one text file. Each shows a diff and writes just those bytes."""

import os
from collections.abc import Callable
from pathlib import Path

from ..core.errors import SaysoError
from .base import Action, Context, Result, Terms, threaded, tool
from .diffs import unified
from .disk import MEGABYTE, replacing
from .documents import is_document
from .paths import require_free, shown, writable
from .textfiles import MAX_TEXT_BYTES, TextFile, load


@tool(changes=True)
def create_file(context: Context, path: str, content: str) -> Action:
    """Create a new text file, and any folders that it needs."""
    if path.endswith("/"):
        raise SaysoError(f"{path} is a folder's name.", "Give the file a name too.")
    return _write(context, writable(context.root, path), None, TextFile(content), ("Create", "Created"))


@tool(changes=True)
def append_file(context: Context, path: str, content: str) -> Action:
    """Add lines to the end of a text file."""
    return _change_or_create(context, path, content, TextFile.appended, ("Add to", "Added to"))


@tool(changes=True)
def write_file(context: Context, path: str, content: str) -> Action:
    """Replace everything in a text file."""
    return _change_or_create(context, path, content, TextFile.overwritten, ("Overwrite", "Overwrote"))


@tool(changes=True)
def edit_file(context: Context, path: str, old: str, new: str) -> Action:
    """Replace a piece of text that occurs exactly once in a file."""
    file = writable(context.root, path)
    before = load(file)
    return _write(context, file, before, before.edited(old, new), ("Edit", "Edited"), editable="new")


@tool(changes=True)
def revise_draft(context: Context, path: str, content: str) -> Action:
    """Replace the text of a file that was created in this conversation."""
    file = writable(context.root, path)
    if file not in context.drafts:
        raise SaysoError(
            f"{shown(context.root, file)} is not a draft from this conversation.",
            "Save the new text under another name, or switch to the coder role.",
        )
    before = load(file)
    return _write(context, file, before, before.overwritten(content), ("Revise", "Revised"))


def _change_or_create(
    context: Context, path: str, content: str, change: Callable[[TextFile, str], TextFile], verbs: tuple[str, str]
) -> Action:
    file = writable(context.root, path)
    if not os.path.lexists(file):
        return create_file.prepare(context, {"path": path, "content": content})
    before = load(file)
    return _write(context, file, before, change(before, content), verbs)


def _write(
    context: Context,
    file: Path,
    before: TextFile | None,
    after: TextFile,
    verbs: tuple[str, str],
    editable: str = "content",
) -> Action:
    name, data = shown(context.root, file), after.encode()
    if before is None:
        require_free(context.root, file)
    elif not os.access(file, os.W_OK):
        raise SaysoError(f"{name} is read-only.", "Change its permissions first.")
    if is_document(file):
        raise SaysoError(
            "Sayso reads PDF and DOCX files but cannot write them.", "Use a name that ends in .md or .txt."
        )
    if before == after:
        raise SaysoError(f"That would leave {name} as it is.", "Say what should be different.")
    if len(data) > MAX_TEXT_BYTES:
        raise SaysoError(f"{name} would be over the limit of {MAX_TEXT_BYTES // MEGABYTE} MB.", "Use several files.")

    def write(_: Terms) -> Result:
        file.parent.mkdir(parents=True, exist_ok=True)
        with replacing(file) as output:
            output.write(data)
        if before is None:
            context.drafts.add(file)
        return Result(f"{verbs[1]} {name}")

    return Action(
        title=f"{verbs[0]} {name}",
        preview=unified(name, before.text, after.text) if before else unified(name, None, after.raw),
        preview_kind="diff",
        confined=True,
        perform=threaded(write),
        changes=(file,),
        basis=(file, before),
        editable=editable,
    )
