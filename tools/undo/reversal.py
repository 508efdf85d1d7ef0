"""Works out how to take records back, given the workspace as it is now. It changes nothing."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from ..disk import read_bytes
from .changes import Record, moved, same, same_content
from .journal import MAX_FILE_BYTES
from .snapshot import Entry, ancestors, entry_of
from .store import digest


@dataclass(frozen=True)
class Step:
    path: str
    now: Entry | None
    wanted: Entry | None


@dataclass
class Reversal:
    """How one record is taken back: the moves, and then the steps, which have parents first."""

    record: Record
    moves: dict[str, str] = field(default_factory=dict[str, str])
    steps: list[Step] = field(default_factory=list[Step])
    # Changed again since the action. Those changes would be lost.
    overwritten: list[str] = field(default_factory=list[str])
    # Cannot be reached, because something else is in the way.
    blocked: list[str] = field(default_factory=list[str])
    # Made by the action, and perhaps all that is left of a file that has no copy.
    kept: list[str] = field(default_factory=list[str])


def plan(root: Path, records: list[Record]) -> list[Reversal]:
    """For records that are newest first."""
    view = _View(root)
    return [_reverse(record, view) for record in records]


def _reverse(record: Record, view: "_View") -> Reversal:
    reversal = Reversal(record)
    for now, was in record.moves.items():
        if view.at(now) and not view.at(was) and view.is_reachable(was, {}) and view.is_reachable(now, {}):
            reversal.moves[now] = was
        elif not view.at(was) or view.at(now):
            reversal.blocked.append(was)
    view.move(reversal.moves)
    stuck = set(reversal.blocked)
    wanted: dict[str, Entry | None] = {}
    for path, (was, after) in record.changes.items():
        now = view.at(path)
        if was and was.is_file and same_content(was, after):
            # The action changed only the mode, so a later edit or deletion stays.
            was, after = now._replace(mode=was.mode) if now and now.is_file else now, now
        if same(was, now) or not stuck.isdisjoint((path, *ancestors(path))):
            continue
        if was is None and record.lost:
            reversal.kept.append(path)
        elif was and not view.is_reachable(path, wanted):
            reversal.blocked.append(path)
        else:
            wanted[path] = was
            reversal.steps.append(Step(path, now, was))
            if not same(now, after):
                reversal.overwritten.append(path)
    view.put(wanted)
    return reversal


class _View:
    """The workspace as it will be once the reversals planned so far are carried out."""

    def __init__(self, root: Path) -> None:
        self._root = root
        # Newest first: the moves in both directions, and the entries that were put.
        self._layers: list[tuple[dict[str, str], dict[str, str], dict[str, Entry | None]]] = []
        self._on_disk: dict[str, Entry | None] = {}

    def move(self, moves: dict[str, str]) -> None:
        self._layers.insert(0, (moves, {was: now for now, was in moves.items()}, {}))

    def put(self, entries: dict[str, Entry | None]) -> None:
        self._layers.insert(0, ({}, {}, entries))

    def at(self, path: str) -> Entry | None:
        for away, back, entries in self._layers:
            if path in entries:
                return entries[path]
            if origin := moved(path, back):
                path = origin
            elif moved(path, away):
                return None
        return self._look(path)

    def is_reachable(self, path: str, coming: dict[str, Entry | None]) -> bool:
        """Whether the way to it is through real folders, given the entries that are `coming` back."""
        parents = (coming.get(parent) or self.at(parent) for parent in ancestors(path))
        return all(parent is None or parent.is_folder for parent in parents)

    def _look(self, path: str) -> Entry | None:
        if path not in self._on_disk:
            parent = None if path == "." else self._look(next(ancestors(path)))
            is_there = (path == "." or (parent and parent.is_folder)) and os.path.lexists(self._root / path)
            self._on_disk[path] = _read(self._root / path) if is_there else None
        return self._on_disk[path]


def _read(path: Path) -> Entry:
    entry = entry_of(str(path), path.lstat())._replace(stamp=0)
    if entry.is_folder:
        return entry._replace(size=0, identity=0)
    if entry.is_file and entry.size <= MAX_FILE_BYTES and os.access(path, os.R_OK):
        return entry._replace(content=digest(read_bytes(path, MAX_FILE_BYTES)))
    return entry
