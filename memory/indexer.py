"""Keeps Chroma in step with the database. Lives in the helper, on one thread."""

import hashlib
from collections.abc import Callable, Generator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import SaysoError
from .database import IN_LIST, Database, index_folder, listed
from .transcript import without_reply
from .vectors import load_vectors, save_vector
from .wire import LONGEST_TEXT, Setup, Vectors

if TYPE_CHECKING:
    from .chroma import Chroma

Encode = Callable[[list[str]], Vectors]
# Small enough that a request never waits long behind them.
EMBED_AT_ONCE = 16
INDEX_AT_ONCE = 256


class Indexer:
    def __init__(self, setup: Setup, encode: Encode) -> None:
        self._setup = setup
        self._encode = encode
        self._file = Path(setup.database)
        self._database = Database(self._file)
        self._chroma: Chroma | None = None

    @property
    def is_open(self) -> bool:
        return self._chroma is not None

    def adopt_model(self) -> None:
        """Drop the vectors of any other model. This must come before a client compares one with its own."""
        database = self._database
        if self._file.exists() and database.value(_PROPERTY, "model") != self._setup.model:
            with database.transaction():
                database.rows("DELETE FROM vectors")
                database.rows(_INDEX_ALL)
                database.rows("REPLACE INTO properties VALUES ('model', ?)", self._setup.model)

    def backlog(self) -> int:
        if not self._file.exists():
            return 0
        with self._opened():
            return self._database.value("SELECT count(*) FROM unindexed")

    def advance(self) -> None:
        """Do a little of the backlog."""
        database = self._database
        batch = dict(database.rows("SELECT memory, position FROM unindexed ORDER BY position LIMIT ?", INDEX_AT_ONCE))
        # Texts of like length share a batch, which saves padding.
        if unembedded := database.rows(
            f"SELECT id, text FROM memories WHERE id {IN_LIST} AND id NOT IN (SELECT memory FROM vectors)"
            " ORDER BY length(text) LIMIT ?",
            listed(batch),
            EMBED_AT_ONCE,
        ):
            vectors = self._encode([without_reply(text)[:LONGEST_TEXT] for _, text in unembedded])
            with database.transaction():
                for (id, text), vector in zip(unembedded, vectors, strict=True):
                    save_vector(database, id, text, vector)
            if len(unembedded) == EMBED_AT_ONCE:
                return
        with self._opened() as chroma:
            # Read after opening, so that a vector forgotten meanwhile cannot reach a new index.
            ids, vectors = load_vectors(database, batch)
            if ids:
                chroma.put(ids, vectors)
            if gone := batch.keys() - ids:
                chroma.remove(list(gone))
        database.rows(f"DELETE FROM unindexed WHERE position {IN_LIST}", listed(batch.values()))

    def nearest(self, vector: Vectors, count: int) -> list[int]:
        with self._opened() as chroma:
            return chroma.nearest(vector, count)

    def close(self, *, sound: bool = True) -> None:
        chroma, self._chroma = self._chroma, None
        if chroma:
            chroma.close(sound=sound)
        self._database.close()

    @contextmanager
    def _opened(self) -> Generator["Chroma"]:
        """After any failure of Chroma's, the next use starts afresh."""
        try:
            if self._chroma and self._chroma.is_deleted():
                self.close(sound=False)
            yield self._chroma or self._open()
        except SaysoError:
            raise
        except BaseException as error:  # A panic in Chroma's Rust is not an Exception.
            self.close(sound=False)
            where = self._setup.chroma_server or "the local index"
            raise SaysoError(f"Chroma failed ({where}): {error}") from error

    def _open(self) -> "Chroma":
        from .chroma import Chroma

        self.adopt_model()
        model = hashlib.sha256(self._setup.model.encode()).hexdigest()[:8]
        name = f"sayso-{self._database.value(_PROPERTY, 'identity')}-{model}"
        self._chroma = chroma = Chroma(index_folder(self._file), self._setup.chroma_server, name)
        if not self._agrees_with(chroma):
            chroma.clear()
            with self._database.transaction():
                self._database.rows(_INDEX_ALL)
                self._database.rows("REPLACE INTO properties VALUES ('server', ?)", self._setup.chroma_server)
        return chroma

    def _agrees_with(self, chroma: "Chroma") -> bool:
        indexed = "FROM memories WHERE id NOT IN (SELECT memory FROM unindexed)"
        count, first, last, waiting = self._database.rows(
            f"SELECT count(*), min(id), max(id), (SELECT count(*) FROM unindexed) {indexed}"
        )[0]
        if self._database.value(_PROPERTY, "server") != self._setup.chroma_server:
            return False
        if not count <= chroma.count() <= count + waiting:
            return False
        # Damage can be silent: a stored vector must find itself, or its twin.
        for vector in load_vectors(self._database, [first, last])[1]:
            ids, found = load_vectors(self._database, chroma.nearest(vector, 10))
            if not ids or (found @ vector).max() < 0.99:
                return False
        return True


_PROPERTY = "SELECT value FROM properties WHERE name = ?"
_INDEX_ALL = "INSERT OR IGNORE INTO unindexed (memory) SELECT id FROM memories ORDER BY id DESC"
