"""The undo store: one SQLite file, so that each change to it is whole and any number of Saysos can share it."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Generator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ...core import folders
from ...core.errors import SaysoError
from ...core.settings import Settings
from ..disk import MEGABYTE
from .changes import Record
from .snapshot import Entry, Gap, Snapshot

VERSION = 1
_SCHEMA = (
    "CREATE TABLE copies (digest TEXT PRIMARY KEY, data BLOB NOT NULL)",
    # What an action started from. The latest of a whole workspace stays, to spare the next one reading every file.
    "CREATE TABLE snapshots (id INTEGER PRIMARY KEY AUTOINCREMENT, root BLOB NOT NULL, body TEXT NOT NULL)",
    "CREATE TABLE running (id INTEGER PRIMARY KEY, root BLOB NOT NULL, body TEXT NOT NULL)",
    "CREATE TABLE records (id INTEGER PRIMARY KEY, root BLOB NOT NULL, body TEXT NOT NULL)",
    f"PRAGMA user_version = {VERSION}",
)
_lock = threading.Lock()


@dataclass(frozen=True)
class Running:
    """An action that has begun. Its snapshot and its record have the same id."""

    id: int
    title: str
    scope: list[str]
    # The process, by id and start time.
    owner: tuple[int, float]


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


@contextmanager
def opened(settings: Settings, root: Path) -> Generator["Store"]:
    """One transaction, with the store to itself."""
    file = folders.data() / "undo.db"
    try:
        with _lock, _connected(file, settings.private) as db, db:
            db.execute("BEGIN IMMEDIATE")
            version = db.execute("PRAGMA user_version").fetchone()[0]
            if version > VERSION:
                raise SaysoError(f"{file} was written by a newer Sayso.", "Upgrade Sayso.")
            for statement in () if version else _SCHEMA:
                db.execute(statement)
            yield Store(db, root)
    except sqlite3.Error as error:
        advice = f"Free some space or, if it is damaged, delete {file}."
        raise SaysoError(f"The undo store cannot be used: {error}.", advice) from error


@contextmanager
def _connected(file: Path, private: bool) -> Generator[sqlite3.Connection]:
    if private:
        yield _nameless(file)
        return
    file.touch(0o600)
    with closing(_connect(str(file))) as db:
        yield db


@cache
def _nameless(_in_place_of: Path) -> sqlite3.Connection:
    """SQLite unlinks this database as it opens it, so that nothing is left even after `kill -9`."""
    return _connect("")


def _connect(name: str) -> sqlite3.Connection:
    db = sqlite3.connect(name, timeout=45, isolation_level=None, check_same_thread=False)
    if not db.execute("PRAGMA page_count").fetchone()[0]:
        db.execute("PRAGMA auto_vacuum = FULL")
    return db


class Store:
    """The store as one workspace sees it."""

    def __init__(self, db: sqlite3.Connection, root: Path) -> None:
        self._db = db
        self._root = bytes(root)

    def keep(self, data: bytes) -> str:
        key = digest(data)
        self._db.execute("INSERT OR IGNORE INTO copies VALUES (?, ?)", (key, data))
        return key

    def copy(self, key: str) -> bytes:
        row = self._db.execute("SELECT data FROM copies WHERE digest = ?", (key,)).fetchone()
        if row is None:
            raise SaysoError("The copy has just been dropped to make room.", "Raise undo_megabytes to keep more.")
        return row[0]

    def start(self, title: str, scope: list[str], owner: tuple[int, float], before: Snapshot) -> Running:
        body = json.dumps([before.entries, before.gaps], check_circular=False, separators=(",", ":"))
        id = self._db.execute("INSERT INTO snapshots VALUES (NULL, ?, ?)", (self._root, body)).lastrowid or 0
        self._db.execute("INSERT INTO running VALUES (?, ?, ?)", (id, self._root, json.dumps([title, scope, owner])))
        return Running(id, title, scope, owner)

    def end(self, running: Running) -> None:
        self._db.execute("DELETE FROM running WHERE id = ?", (running.id,))
        if running.scope == ["."]:
            self._db.execute(
                "DELETE FROM snapshots WHERE root = ? AND id != ? AND id NOT IN (SELECT id FROM running)",
                (self._root, running.id),
            )
        else:
            self._db.execute("DELETE FROM snapshots WHERE id = ?", (running.id,))

    def running(self) -> list[Running]:
        rows = self._db.execute("SELECT id, body FROM running WHERE root = ?", (self._root,))
        bodies = [(id, json.loads(body)) for id, body in rows]
        return [Running(id, title, scope, (pid, started)) for id, (title, scope, (pid, started)) in bodies]

    def snapshot(self, id: int) -> Snapshot:
        return _snapshot(self._db.execute("SELECT body FROM snapshots WHERE id = ?", (id,)).fetchone()[0])

    def last_entries(self) -> dict[str, Entry]:
        """From the latest snapshot of the whole workspace. Every digest in them has its copy."""
        query = "SELECT body FROM snapshots WHERE root = ? AND id NOT IN (SELECT id FROM running)"
        row = self._db.execute(query, (self._root,)).fetchone()
        return _snapshot(row[0]).entries if row else {}

    def add(self, record: Record) -> None:
        body = json.dumps([record.title, record.moves, record.changes, record.lost, record.is_late])
        self._db.execute("INSERT OR REPLACE INTO records VALUES (?, ?, ?)", (record.id, self._root, body))

    def latest(self, count: int) -> list[Record]:
        query = "SELECT id, body FROM records WHERE root = ? ORDER BY id DESC LIMIT ?"
        return [_record(id, body) for id, body in self._db.execute(query, (self._root, count))]

    def forget(self, id: int) -> None:
        for table in ("records", "running"):
            self._db.execute(f"DELETE FROM {table} WHERE id = ?", (id,))

    def shrink(self, megabytes: int) -> None:
        """Past the cap, keep what is running and then the newest, up to three quarters of it."""
        [(size,)] = self._db.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        if size <= megabytes * MEGABYTE:
            return
        unused: dict[str, int] = dict(self._db.execute("SELECT digest, length(data) + 100 FROM copies"))
        room = megabytes * MEGABYTE * 3 // 4
        rows = self._db.execute(
            "SELECT 'snapshots', id, id IN (SELECT id FROM running), body FROM snapshots "
            "UNION ALL SELECT 'records', id, 0, body FROM records ORDER BY 3 DESC, 2 DESC, 1"
        )
        for table, id, is_running, body in rows.fetchall():
            if table == "records":
                entries = [was for was, _ in _record(id, body).changes.values() if was]
            else:
                entries = _snapshot(body).entries.values()
            needed = {entry.content for entry in entries} & unused.keys()
            cost = len(body) + sum(unused[key] for key in needed)
            if is_running or cost <= room:
                room -= cost
                for key in needed:
                    del unused[key]
            else:
                self._db.execute(f"DELETE FROM {table} WHERE id = ?", (id,))
                # Undo goes back in order, so nothing older is of use.
                room = 0 if table == "records" else room
        self._db.executemany("DELETE FROM copies WHERE digest = ?", [(key,) for key in unused])


def _snapshot(body: str) -> Snapshot:
    entries, gaps = json.loads(body)
    return Snapshot(
        dict(zip(entries, map(Entry._make, entries.values()), strict=True)),
        {Gap(gap): paths for gap, paths in gaps.items()},
    )


def _record(id: int, body: str) -> Record:
    title, moves, changes, lost, is_late = json.loads(body)
    pairs = {path: (was and Entry(*was), now and Entry(*now)) for path, (was, now) in changes.items()}
    return Record(id, title, moves, pairs, lost, is_late)
