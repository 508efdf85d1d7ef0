"""Memories as rows, with their keyword index."""

import codecs
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ValidationError

from ..core.errors import SaysoError
from ..core.events import MemoryEntry, MemoryKind
from ..core.secrets import mask
from .database import IN_LIST, Database, listed
from .transcript import shortened
from .words import indexed

LONGEST_MEMORY = 100_000
# Other Saysos get their turn to write between batches.
IMPORT_AT_ONCE = 500


def storable(text: str) -> str:
    """Masked, and without the lone surrogates that stand for undecodable bytes, which SQLite refuses."""
    return mask(text).encode(errors="replace").decode()


def local_time(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds).astimezone()


def _checked(text: str) -> str:
    if not text.strip():
        raise ValueError("there is nothing to remember")
    if len(text) > LONGEST_MEMORY:
        raise ValueError(f"a memory holds at most {LONGEST_MEMORY:,} characters")
    return storable(text)


class Record(BaseModel, defer_build=True):
    """A line of an export or an import."""

    text: Annotated[str, AfterValidator(_checked)]
    created: Annotated[datetime, AfterValidator(lambda when: local_time(when.timestamp()))] | None = None
    kind: MemoryKind = "fact"
    workspace: str = ""
    # When set, the text is this part of the persona, and no memory.
    persona: Literal["name", "user", "tone"] | None = None


def read_records(lines: Iterable[bytes]) -> list[Record]:
    records: list[Record] = []
    for number, line in enumerate(lines, 1):
        try:
            if line := line.removeprefix(codecs.BOM_UTF8).strip():
                records.append(Record.model_validate_json(line))
        except ValidationError as error:
            mistake = error.errors()[0]
            problem = ": ".join([f"Line {number}", *map(str, mistake["loc"]), mistake["msg"]])
            raise SaysoError(f"{problem}.", "Nothing was imported.") from error
    return records


def memory_text(text: str) -> str:
    try:
        return _checked(text.strip())
    except ValueError as error:
        raise SaysoError(f"Not stored: {error}.") from error


def persona_text(text: str) -> str:
    return shortened(storable(text), 200)


class Store:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, text: str, kind: MemoryKind, created: float, workspace: str = "", turn: int | None = None) -> int:
        with self._database.transaction():
            id = self._database.value(
                "INSERT INTO memories (kind, text, created, workspace, turn)"
                " VALUES (?, ?, ?, ?, (SELECT id FROM turns WHERE id = ?)) RETURNING id",
                *(kind, text, created, workspace, turn),
            )
            self._database.rows("INSERT INTO keywords (rowid, words) VALUES (?, ?)", id, indexed(text))
        return id

    def rewrite(self, id: int, text: str) -> None:
        with self._database.transaction():
            self._database.rows("UPDATE memories SET text = ? WHERE id = ?", text, id)
            self._database.rows("UPDATE keywords SET words = ? WHERE rowid = ?", indexed(text), id)

    def delete(self, ids: Iterable[int]) -> None:
        self._database.rows(f"DELETE FROM memories WHERE id {IN_LIST}", listed(ids))

    def get(self, ids: list[int]) -> list[MemoryEntry]:
        """Those that exist, in the order asked for."""
        found = {entry.id: entry for entry in self.where(f"id {IN_LIST}", listed(ids))}
        return [found[id] for id in ids if id in found]

    def one(self, id: int) -> MemoryEntry:
        if not (found := self.get([id])):
            raise SaysoError(f"There is no memory {id}.", "`sayso memory list` shows their numbers.")
        return found[0]

    def where(self, condition: str, *parameters: object, limit: int = -1) -> list[MemoryEntry]:
        """Newest first."""
        rows = self._database.rows(
            f"SELECT id, text, kind, created FROM memories WHERE {condition} ORDER BY created DESC, id DESC LIMIT ?",
            *parameters,
            limit,
        )
        return [MemoryEntry(id=id, text=text, kind=kind, created=local_time(at)) for id, text, kind, at in rows]

    def latest(self, kind: str | None, limit: int = -1) -> list[MemoryEntry]:
        return self.where("kind = ?", kind, limit=limit) if kind else self.where("1", limit=limit)

    def last_mentioned(self) -> list[MemoryEntry]:
        """The newest memory; if that is a turn that recalled a fact, the fact."""
        newest = self.latest(None, 1)
        recalled = self._database.column(
            "SELECT fact.id FROM memories AS latest JOIN recalls USING (turn) JOIN memories AS fact ON fact.id = memory"
            f" WHERE latest.id {IN_LIST} AND latest.kind = 'turn' AND fact.kind != 'turn'"
            " ORDER BY recalls.rowid LIMIT 1",
            listed(entry.id for entry in newest),
        )
        return self.get(recalled) or newest

    def persona(self) -> dict[str, str]:
        return dict(self._database.rows("SELECT key, value FROM persona WHERE value != '' ORDER BY key"))

    def set_persona(self, key: str, value: str) -> None:
        self._database.rows("REPLACE INTO persona VALUES (?, ?)", key, persona_text(value))

    def export(self) -> Iterator[Record]:
        for text, at, kind, workspace in self._database.rows(
            "SELECT text, created, kind, workspace FROM memories ORDER BY id"
        ):
            yield Record.model_construct(text=text, created=local_time(at), kind=kind, workspace=workspace)
        for key, value in self.persona().items():
            yield Record.model_validate({"text": value, "persona": key})

    def import_records(self, records: list[Record]) -> int:
        """How many were new. What is already here is passed over, so an interrupted import can be run again."""
        # Times are compared as an export rounds them.
        rows = self._database.rows("SELECT text, kind, created FROM memories")
        known = {(text, kind, when) for text, kind, at in rows for when in (local_time(at), None)}
        persona, now = self.persona(), datetime.now()

        def is_known(record: Record) -> bool:
            return record.persona in persona if record.persona else (record.text, record.kind, record.created) in known

        fresh = [record for record in records if not is_known(record)]
        for start in range(0, len(fresh), IMPORT_AT_ONCE):
            with self._database.transaction():
                for record in fresh[start : start + IMPORT_AT_ONCE]:
                    if record.persona:
                        self.set_persona(record.persona, record.text)
                    else:
                        self.add(record.text, record.kind, (record.created or now).timestamp(), record.workspace)
        return len(fresh)
