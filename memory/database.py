"""The SQLite file that is the record of everything, shared by every open Sayso."""

import json
import shutil
import sqlite3
import threading
from collections.abc import Generator, Iterable
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from ..core import folders
from ..core.errors import SaysoError
from ..core.settings import Settings
from .words import folded

MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))
# Matches a parameter made by `listed`, however long the list is.
IN_LIST = "IN (SELECT value FROM json_each(?))"


def database_file() -> Path:
    return folders.data() / "memory.db"


def index_folder(database: Path) -> Path:
    return database.with_name("chroma")


def listed(values: Iterable[int | str]) -> str:
    return json.dumps(list(values))


class Database:
    """Each thread gets a connection of its own, so a long search never holds up the saving of a turn."""

    def __init__(self, path: Path | None) -> None:
        """With no path, it is empty and nothing is written to disk."""
        self._path = path
        self._connections: dict[int, sqlite3.Connection] = {}

    def rows(self, sql: str, *parameters: Any) -> list[Any]:
        with self._explained():
            return self._connection().execute(sql, parameters).fetchall()

    def value(self, sql: str, *parameters: Any) -> Any:
        rows = self.rows(sql, *parameters)
        return rows[0][0] if rows else None

    def column(self, sql: str, *parameters: Any) -> list[Any]:
        return [row[0] for row in self.rows(sql, *parameters)]

    @contextmanager
    def transaction(self) -> Generator[None]:
        """All or nothing. Inside another transaction, it is part of that one."""
        with self._explained():
            connection = self._connection()
            if connection.in_transaction:
                yield
                return
            connection.execute("BEGIN IMMEDIATE")
            with connection:
                yield

    def erase_deleted(self) -> None:
        """Deleted text lingers in the keyword index's segments, in the slack of pages and in the log."""
        if self._path:
            # Chroma only marks a vector as deleted. The helper builds the index again, from the vectors kept here.
            shutil.rmtree(index_folder(self._path), ignore_errors=True)
        self.rows("INSERT INTO keywords (keywords) VALUES ('optimize')")
        self.rows("VACUUM")
        if self.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            raise SaysoError(
                "It is forgotten, but a copy may be left on disk, because another program is reading memory.db.",
                "It goes when every such program has closed.",
            )

    def close(self) -> None:
        while self._connections:
            self._connections.popitem()[1].close()

    def _connection(self) -> sqlite3.Connection:
        thread = threading.get_ident()
        if thread not in self._connections:
            self._connections[thread] = self._connect()
        return self._connections[thread]

    def _connect(self) -> sqlite3.Connection:
        if self._path and not self._path.exists():
            self._path.touch(mode=0o600)
        connection = sqlite3.connect(
            self._path or ":memory:", timeout=20, isolation_level=None, check_same_thread=False
        )
        try:
            # SQLite's own `lower` knows only ASCII.
            connection.create_function("folded", 1, folded, deterministic=True)
            if self._path is None:
                _migrate(connection)
            elif _version(connection) < len(MIGRATIONS):
                with FileLock(self._path.with_suffix(".lock"), mode=0o600):
                    _migrate(connection)
            connection.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL")
        except BaseException:
            connection.close()
            raise
        return connection

    @contextmanager
    def _explained(self) -> Generator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, OSError) as error:
            damaged = getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
            advice = "Restore it from a backup, or move it away." if damaged else "Check that its disk has room."
            raise SaysoError(f"Cannot use {self._path}: {error}.", advice) from error


def open_database(settings: Settings) -> Database:
    """Private mode reads what is there, and does not so much as create the file."""
    return Database(None if settings.private and not database_file().exists() else database_file())


def _version(connection: sqlite3.Connection) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        raise SaysoError("Your memory was saved by a newer Sayso, and has been left as it is.", "Upgrade Sayso.")
    return version


def _migrate(connection: sqlite3.Connection) -> None:
    done = _version(connection)
    connection.execute("PRAGMA journal_mode = WAL")
    for version, script in enumerate(MIGRATIONS[done:], done + 1):
        steps = script.read_text(encoding="utf-8")
        connection.executescript(f"BEGIN IMMEDIATE; {steps}; PRAGMA user_version = {version}; COMMIT")
