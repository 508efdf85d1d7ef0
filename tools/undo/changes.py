"""What an action changed, found by comparing the snapshots from before and after it."""

import stat
from dataclasses import dataclass

from .snapshot import Entry, Snapshot, ancestors


@dataclass(frozen=True)
class Record:
    """Undoing it means reversing the moves, and then putting each changed path back."""

    id: int
    title: str
    # From where a file or folder is now to where it was. A move needs no copy, so any size comes back.
    moves: dict[str, str]
    # For each path, what was there before and after.
    changes: dict[str, tuple[Entry | None, Entry | None]]
    # Paths that were changed or removed, and of which there is no copy.
    lost: list[str]
    # Sayso stopped mid-action, so "after" was seen later.
    is_late: bool = False


def same_content(one: Entry | None, other: Entry | None) -> bool:
    if one is None or other is None:
        return one is other
    if stat.S_IFMT(one.mode) != stat.S_IFMT(other.mode):
        return False
    if one.content and other.content:
        return one.content == other.content
    return one.is_folder or one.identity == other.identity


def same(one: Entry | None, other: Entry | None) -> bool:
    return one is other or (same_content(one, other) and (one and one.mode) == (other and other.mode))


def moved(path: str, moves: dict[str, str]) -> str | None:
    """Where the moves take this path, if they take it anywhere."""
    if moves:
        for top in (path, *ancestors(path)):
            if top in moves:
                return moves[top] + path[len(top) :]
    return None


def compare(id: int, title: str, before: Snapshot, after: Snapshot, *, is_late: bool) -> Record:
    old, new, unseen = before.entries, after.entries, after.unseen
    if moves := _moves(before, after):
        new = {moved(path, moves) or path: entry for path, entry in new.items()}
        unseen = {moved(path, moves) or path for path in unseen}
    # A path that could not even be looked at is unknown, not absent.
    unknown = (unseen - new.keys()) | (before.unseen - old.keys())
    unseen |= before.unseen
    changes: dict[str, tuple[Entry | None, Entry | None]] = {}
    vanished = before.untouchable - {moved(path, moves) or path for path in after.untouchable}
    lost = [path for path in vanished if unseen.isdisjoint(ancestors(path))]
    touched = [path for path, entry in new.items() if old.get(path) is not entry]
    for path in (*touched, *(old.keys() - new.keys())):
        was, now = old.get(path), new.get(path)
        if same(was, now) or path in unknown or not unseen.isdisjoint(ancestors(path)):
            continue
        has_no_copy = was and ((was.is_file and not was.content) or (was.is_folder and path in unseen))
        if has_no_copy and not same_content(was, now):
            lost.append(path)
        else:
            changes[path] = (was, now)
    return Record(id, title, moves, dict(sorted(changes.items())), sorted(lost), is_late)


def _moves(before: Snapshot, after: Snapshot) -> dict[str, str]:
    old, new = before.entries, after.entries
    gone = {old[path].identity: path for path in old.keys() - new.keys()}
    if not gone:
        return {}
    unseen = before.unseen | after.unseen
    found: dict[str, str] = {}
    for path, entry in new.items():
        source, replaced = gone.get(entry.identity), old.get(path)
        if source is None or not same_content(old[source], entry):
            continue
        is_vacant = replaced is None or not (replaced.is_folder or replaced.identity == entry.identity)
        has_way_back = all(parent not in new or new[parent].is_folder for parent in ancestors(source))
        if is_vacant and has_way_back and unseen.isdisjoint((*ancestors(source), *ancestors(path))):
            found[path] = gone.pop(entry.identity)
    # What is inside a moved folder goes with it, or is put back from copies.
    ends = {*found, *found.values()}
    return {now: was for now, was in found.items() if ends.isdisjoint((*ancestors(now), *ancestors(was)))}
