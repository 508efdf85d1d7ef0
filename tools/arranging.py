"""Tools that move, copy and delete files, and make folders."""

import os
import shutil
import stat
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ..core.errors import SaysoError
from .base import Action, Context, Result, Terms, threaded, tool
from .disk import MEGABYTE, replacing
from .paths import inside, require_existing, require_free, shown, writable
from .protected import unreadable, unwritable
from .undo.snapshot import Gap, Snapshot, survey
from .wording import counted, listed, some_of


@tool(changes=True)
def move_file(context: Context, source: str, destination: str) -> Action:
    """Move or rename a file or folder. If the destination is a folder, it goes inside."""
    old = writable(context.root, source, follow=False)
    tree = _tree(context.root, old, tolerating=(Gap.GIT,))
    new = _destination(context.root, old, destination)

    def move(_: Terms) -> None:
        new.parent.mkdir(parents=True, exist_ok=True)
        old.rename(new)

    what = f"{shown(context.root, old)} to {shown(context.root, new)}"
    return replace(_action(("Move", "Moved"), what, move, (old, new), tree), moves=True)


@tool(changes=True)
def copy_file(context: Context, source: str, destination: str) -> Action:
    """Copy a file or folder. If the destination is a folder, the copy goes inside."""
    old = inside(context.root, source)
    tree = _tree(context.root, old)
    new = _destination(context.root, old, destination)

    def copy(terms: Terms) -> None:
        new.parent.mkdir(parents=True, exist_ok=True)
        for path, entry in tree.entries.items():
            original = context.root / path
            _copy_one(original, new / original.relative_to(old), entry.mode, terms)

    what = f"{shown(context.root, old)} to {shown(context.root, new)}"
    return _action(("Copy", "Copied"), what, copy, (new,), tree)


@tool(changes=True)
def delete_file(context: Context, path: str) -> Action:
    """Delete a file, or a folder with everything in it."""
    target = writable(context.root, path, follow=False)
    tree = _tree(context.root, target)

    def delete(_: Terms) -> None:
        if stat.S_ISDIR(target.lstat().st_mode):
            shutil.rmtree(target)
        else:
            target.unlink()

    return _action(("Delete", "Deleted"), shown(context.root, target), delete, (target,), tree)


@tool(changes=True)
def make_folder(context: Context, path: str) -> Action:
    """Create a folder."""
    folder = writable(context.root, path)
    require_free(context.root, folder)
    what = f"the folder {shown(context.root, folder)}"
    return _action(("Create", "Created"), what, lambda _: folder.mkdir(parents=True), (folder,), Snapshot())


def _action(
    verbs: tuple[str, str], what: str, change: Callable[[Terms], None], changes: tuple[Path, ...], tree: Snapshot
) -> Action:
    def work(terms: Terms) -> Result:
        change(terms)
        return Result(f"{verbs[1]} {what}")

    files = [
        f"  {path} ({'a link' if entry.is_link else counted(entry.size, 'byte')})"
        for path, entry in sorted(tree.entries.items())
        if not entry.is_folder
    ]
    return Action(
        title=f"{verbs[0]} {what}",
        preview=f"{verbs[0]} {what}\n{listed(files)}",
        preview_kind="text",
        confined=True,
        perform=threaded(work),
        changes=changes,
        basis=(changes, {path: (entry.mode, entry.identity) for path, entry in tree.entries.items()}),
    )


def _tree(root: Path, top: Path, tolerating: tuple[Gap, ...] = ()) -> Snapshot:
    """Everything that an action on `top` would reach."""
    require_existing(root, top)
    if top == root:
        raise SaysoError("That is the workspace itself.", "Name a file or folder in it.")
    tree = survey(root, [str(top.relative_to(root))])
    for gap, paths in tree.gaps.items():
        if gap not in tolerating:
            raise SaysoError(
                f"That would reach {gap}: {some_of(paths)}.", "Name something narrower, or do it yourself."
            )
    return tree


def _destination(root: Path, source: Path, destination: str) -> Path:
    target = writable(root, destination)
    if target.is_dir() or destination.endswith("/"):
        target = writable(root, str(target / source.name), follow=False)
    require_free(root, target)
    if target.is_relative_to(source):
        raise SaysoError(f"{shown(root, source)} cannot go inside itself.", "Choose another place.")
    # Renamed to .config, a folder would bring its own .config/autostart.
    for place in (*unreadable(), *unwritable()):
        if place.is_relative_to(target) and os.path.lexists(source / place.relative_to(target)):
            raise SaysoError(f"{shown(root, place)} is protected, and this would create it.", "Choose another place.")
    return target


def _copy_one(original: Path, copy: Path, mode: int, terms: Terms) -> None:
    if stat.S_ISDIR(mode):
        copy.mkdir(stat.S_IMODE(mode) | stat.S_IRWXU)
    elif stat.S_ISLNK(mode):
        copy.symlink_to(os.readlink(original))
    else:
        with original.open("rb") as source, replacing(copy, mode) as output:
            while chunk := source.read(MEGABYTE):
                if terms.stop.is_set():
                    raise InterruptedError
                output.write(chunk)
