"""The undo tool and its card."""

import stat
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import Field

from ...core.errors import SaysoError
from ..base import Action, Context, Result, Terms, threaded, tool
from ..diffs import unified
from ..disk import read_bytes
from ..paths import one_line
from ..protected import is_secret
from ..textfiles import decode
from ..wording import counted, listed, some_of
from .changes import same_content
from .journal import Journal
from .restore import restore
from .reversal import Reversal, Step, plan
from .store import Store, digest, opened

# Beyond these, the card only names what changes.
MAX_DIFFS = 5
MAX_DIFF_BYTES = 1_000_000
MAX_DIFF_LINES = 60


@tool(changes=True)
def undo(context: Context, count: Annotated[int, Field(ge=1, le=1000)] = 1) -> Action:
    """Take back the last action that changed something, or the last few."""
    root = context.root
    records = Journal(context).latest(count)
    if not records:
        raise SaysoError("There is nothing to undo in this workspace.")
    reversals = plan(root, records)
    what = f"“{records[0].title}”" if len(records) == 1 else f"the last {len(records)} actions"
    with opened(context.settings, root) as store:
        parts = [(reversal.record.title, _preview(reversal, root, store)) for reversal in reversals]
    preview = "\n".join(f"Undo “{title}”\n" * (len(parts) > 1) + part for title, part in parts)

    def work(terms: Terms) -> Result:
        left: list[str] = []
        for reversal in reversals:
            with opened(context.settings, root) as store:
                left += restore(root, reversal, store.copy, terms.stop)
                store.forget(reversal.record.id)
            left += reversal.blocked + reversal.record.lost + reversal.kept
        return Result(f"Undid {what}" + (f", except for {some_of(sorted(left))}" if left else ""))

    return Action(
        title=f"Undo {what}",
        preview=preview,
        preview_kind="diff",
        confined=True,
        perform=threaded(work),
        notes=tuple(note for reversal in reversals for note in _notes(reversal)),
        basis=[(reversal.record.id, reversal.moves, reversal.steps) for reversal in reversals],
    )


def _notes(reversal: Reversal) -> Iterator[str]:
    if reversal.overwritten:
        yield f"This overwrites later edits, which will be lost: {some_of(reversal.overwritten)}."
    if reversal.record.is_late:
        yield "The end of this action was not recorded, so the list may include changes that you made since."
    if reversal.record.lost:
        yield f"There is no copy of {some_of(reversal.record.lost)}, which cannot come back."
    if reversal.kept:
        yield f"So what the action created is kept: {some_of(reversal.kept)}."
    if reversal.blocked:
        yield f"Left alone, because its place has changed since: {some_of(reversal.blocked)}."


def _preview(reversal: Reversal, root: Path, store: Store) -> str:
    edited = set(reversal.overwritten)
    steps = sorted(reversal.steps, key=lambda step: step.path not in edited)
    lines = [f"Move {now} back to {was}" for now, was in reversal.moves.items()]
    lines += [_describe(step) + " (edited since)" * (step.path in edited) for step in steps]
    diffs = [_diff(step, root, store) for step in steps[:MAX_DIFFS]]
    return listed(lines or ["Nothing needs to change."]) + "".join(diffs)


def _describe(step: Step) -> str:
    if step.wanted is None:
        return f"Remove {step.path}" + ("/ if it is then empty" if step.now and step.now.is_folder else "")
    if same_content(step.now, step.wanted):
        return f"Set the mode of {step.path} back to {stat.S_IMODE(step.wanted.mode):o}"
    return f"Restore {step.path}" + "/" * step.wanted.is_folder


def _diff(step: Step, root: Path, store: Store) -> str:
    """The diff of a small text file that is about to lose its present text, or nothing."""
    now, wanted, file = step.now, step.wanted, root / step.path
    is_small = all(entry.is_file and entry.size <= MAX_DIFF_BYTES for entry in (now, wanted) if entry)
    if now is None or not is_small or same_content(now, wanted) or is_secret(file):
        return ""
    try:
        data = read_bytes(file, MAX_DIFF_BYTES)
    except OSError:
        return ""
    old, new = decode(data), decode(store.copy(wanted.content) if wanted else b"")
    # In an undo of several actions, the file may not yet be as this step will find it.
    if old is None or new is None or now.content != digest(data):
        return ""
    lines = unified(one_line(step.path), old.text, new.text if wanted else None).split("\n")[:-1]
    rest = len(lines) - MAX_DIFF_LINES
    return "\n".join(lines[:MAX_DIFF_LINES]) + "\n" + f"… and {counted(rest, 'more line')}\n" * (rest > 0)
