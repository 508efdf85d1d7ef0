"""Records what each action changes. Everything here blocks."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import psutil

from ..base import Changes, Context
from ..disk import MEGABYTE, read_bytes
from ..wording import MAX_NAMED, some_of
from .changes import Record, compare
from .snapshot import Entry, Gap, Gaps, Snapshot, is_home_or_above, survey
from .store import Running, Store, digest, opened

MAX_FILE_BYTES = 100 * MEGABYTE
MAX_SNAPSHOT_BYTES = 500 * MEGABYTE
MAX_HOME_BYTES = 50 * MEGABYTE

# What this process is still recording.
_active: set[int] = set()


@dataclass(frozen=True)
class Recording:
    running: Running
    before: Snapshot


class Journal:
    def __init__(self, context: Context) -> None:
        self._root = context.root
        self._settings = context.settings
        # What the latest look at the whole workspace left out, which spares each card a walk of its own.
        self._workspace_gaps: Gaps | None = None

    def gaps(self, changes: Changes) -> Gaps:
        """What undo is expected to leave out."""
        if changes == "workspace" and self._workspace_gaps is not None:
            return self._workspace_gaps
        return self._survey(self._scope(changes), {}).gaps

    def begin(self, title: str, changes: Changes) -> Recording:
        """Keep copies, on disk, before an action."""
        scope = self._scope(changes)
        with opened(self._settings, self._root) as store:
            for running, record in self._abandoned(store):
                _end(store, running, record)
            before = self._survey(scope, store.last_entries() if changes == "workspace" else {}, store.keep)
            running = store.start(title, scope, (os.getpid(), psutil.Process().create_time()), before)
            store.shrink(self._settings.undo_megabytes)
            _active.add(running.id)
        return Recording(running, before)

    def finish(self, recording: Recording, *, performed: bool) -> bool:
        """Whether there is now something to take back."""
        try:
            record = self._compare(recording.running, recording.before, is_late=False) if performed else None
            with opened(self._settings, self._root) as store:
                _end(store, recording.running, record)
            return record is not None
        finally:
            _active.discard(recording.running.id)

    def latest(self, count: int) -> list[Record]:
        """The newest first. Nothing is written, so that undo works on a full disk."""
        with opened(self._settings, self._root) as store:
            records = store.latest(count) + [record for _, record in self._abandoned(store) if record]
        return sorted(records, key=lambda record: -record.id)[:count]

    def _abandoned(self, store: Store) -> list[tuple[Running, Record | None]]:
        """Actions whose end was never recorded, with what has changed since they began."""
        left = [running for running in store.running() if not _is_alive(running)]
        return [(running, self._compare(running, store.snapshot(running.id), is_late=True)) for running in left]

    def _compare(self, running: Running, before: Snapshot, *, is_late: bool) -> Record | None:
        after = self._survey(running.scope, before.entries, digest)
        record = compare(running.id, running.title, before, after, is_late=is_late)
        return record if record.moves or record.changes or record.lost else None

    def _scope(self, changes: Changes) -> list[str]:
        if changes == "workspace":
            return ["."]
        return [str(_with_new_parents(path).relative_to(self._root)) for path in changes]

    def _survey(
        self, scope: list[str], known: dict[str, Entry], read: Callable[[bytes], str] | None = None
    ) -> Snapshot:
        """A survey in which each file that fits has its digest, from `read`, and the others are gaps."""
        snapshot = survey(self._root, scope, known)
        limit = MAX_HOME_BYTES if scope == ["."] and is_home_or_above(self._root) else MAX_SNAPSHOT_BYTES
        room = min(limit, self._settings.undo_megabytes * MEGABYTE // 2)
        for path, entry in snapshot.entries.items():
            if not entry.is_file:
                continue
            if entry.size > room or entry.size > MAX_FILE_BYTES:
                snapshot.entries[path] = entry._replace(content="")
                snapshot.leave_out(Gap.LARGE, path)
                continue
            room -= entry.size
            if read and not entry.content:
                try:
                    data = read_bytes(f"{self._root}/{path}", MAX_FILE_BYTES)
                except OSError:
                    snapshot.leave_out(Gap.UNREADABLE, path)
                else:
                    snapshot.entries[path] = entry._replace(content=read(data))
        if scope == ["."]:
            self._workspace_gaps = snapshot.gaps
        return snapshot


def describe(gaps: Gaps) -> list[str]:
    return [f"Undo leaves out {gap}: {some_of(gaps[gap])}." for gap in Gap if gap in gaps]


def leaves_out_more(gaps: Gaps, than: Gaps) -> bool:
    """Whether `describe(than)` gave a whole list to which something has to be added."""
    told = {gap: set(than.get(gap, ())) for gap in gaps}
    return any(len(told[gap]) <= MAX_NAMED and not told[gap].issuperset(paths) for gap, paths in gaps.items())


def _end(store: Store, running: Running, record: Record | None) -> None:
    store.end(running)
    if record:
        store.add(record)


def _with_new_parents(path: Path) -> Path:
    """The topmost folder that making this path would make, or else the path."""
    while not os.path.lexists(path.parent):
        path = path.parent
    return path


def _is_alive(running: Running) -> bool:
    pid, started = running.owner
    try:
        process = psutil.Process(pid)
        # The start time wanders a little as the clock is adjusted.
        if abs(process.create_time() - started) > 5 or process.status() == psutil.STATUS_ZOMBIE:
            return False
    except psutil.Error:
        return False
    return pid != os.getpid() or running.id in _active
