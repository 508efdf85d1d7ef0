"""Forgetting: choosing what is meant, and removing it from everything that repeats it."""

import json
import re
from collections.abc import Callable, Iterator

from pydantic import JsonValue

from ..core.events import MemoryEntry, TurnStarted
from ..core.text import HAN, is_chinese
from .database import IN_LIST, Database, listed
from .search import Hit
from .store import Store
from .transcript import FORGOTTEN, request_of, without_reply
from .words import folded, is_exact, share_of, terms

# The share of a memory's terms that makes a line a repetition of it.
REPEATS = 0.85
# The fields of an event that are not text, and must stay as they are for it to be read again.
_STRUCTURE = {"type", "id", "step", "tool", "status", "level", "role", "preview_kind"}
_MOST_LINES = 50
_STOPS = " .。!"
_CODE = re.compile(r"(?!(?:19|20)\d\d$)(?=.*\d).{4,}")


def meant(about: str, hits: list[Hit]) -> list[int]:
    """Every memory that has all the words, or else the one that clearly means the same. Facts before turns."""
    wanted = terms(about)
    facts = [hit for hit in hits if hit.kind != "turn"]
    names = [term for term in wanted if is_exact(term) or re.search(rf"\b{re.escape(term.title())}\b", about, re.ASCII)]

    def means_the_same(hit: Hit) -> bool:
        if is_chinese(about) != is_chinese(hit.text):
            close = (hit.similarity or 0) >= 0.6
        else:
            share = share_of(wanted, hit.text)
            close = share > 0.7 or (share != 0.5 and (hit.similarity or 0) >= 0.75)
        return close and all(share_of([name], hit.text) for name in names if name.isascii())

    return (
        [hit.id for hit in facts if folded(hit.text) == folded(about)]
        or [hit.id for hit in facts if share_of(wanted, hit.text) == 1]
        or [hit.id for hit in facts[:1] if means_the_same(hit)]
        or [hit.id for hit in hits if share_of(wanted, request_of(hit.text)) == 1]
    )


class Trace:
    """What gives a forgotten memory away in other text."""

    def __init__(self, memory: MemoryEntry) -> None:
        self._text = folded(request_of(memory.text)).strip(_STOPS)
        found = terms(self._text)[:40]
        # Forgetting a turn that said "ok", or the to-do "do it", must not take every line that has those words in it.
        self._is_slight = len(self._text.encode()) < 12 and (memory.kind == "turn" or not found)
        # A word or two are no sign of it: they must come as it had them.
        self._terms = found if len(found) > 2 else []
        self._codes = [term for term in found if _CODE.match(term)]

    def condition(self, column: str) -> tuple[str, list[str]]:
        """SQL that is true of every text that `removed_from` would change, and of few others."""
        found = f"(instr(lower({column}), ?) > 0)"
        pieces = [_findable(text) for text in (*self._terms, *self._codes, self._text)]
        count = " + ".join([found] * len(self._terms)) or "-1"
        return f"{count} >= {len(self._terms) * REPEATS}" + f" OR {found}" * (len(self._codes) + 1), pieces

    def removed_from(self, text: str) -> str:
        text = "\n".join(FORGOTTEN if self._is_in(line) else line for line in text.split("\n"))
        for code in self._codes:
            text = re.sub(rf"(?<![^\W_]){re.escape(code)}(?![^\W_])", FORGOTTEN, text, flags=re.IGNORECASE | re.ASCII)
        return text

    def _is_in(self, line: str) -> bool:
        if self._is_slight:
            return bool(self._text) and folded(line).strip(_STOPS) == self._text
        return share_of([self._text], line) == 1 or share_of(self._terms, line) >= REPEATS


def traces_of(memories: list[MemoryEntry]) -> Iterator[Trace]:
    """Text is erased a line at a time, so each telling line of a longer fact is a trace of its own."""
    for memory in memories:
        yield Trace(memory)
        if memory.kind != "turn" and len(lines := memory.text.splitlines()[:_MOST_LINES]) > 1:
            yield from (Trace(memory.model_copy(update={"text": line})) for line in lines if len(terms(line)) > 2)


def forget(database: Database, memories: list[MemoryEntry], running_turn: int | None = None) -> None:
    ids = listed(memory.id for memory in memories)
    with database.transaction():
        said = database.column(f"SELECT turn FROM memories WHERE id {IN_LIST} AND turn NOT NULL", ids)
        said += database.column(f"SELECT turn FROM replaced WHERE memory {IN_LIST} AND told", ids)
        # A reply may give it away in other words, or in another language.
        replied = _recalled_by(database, [memory.id for memory in memories])
        replied += database.column(f"SELECT turn FROM replaced WHERE memory {IN_LIST}", ids)
        replied += [turn for memory in memories for turn in _echoes(database, memory)]
        _drop_remembered_replies(database, replied)
        database.rows(
            f"UPDATE events SET json = json_set(json, '$.delta', ?) WHERE type = 'text' AND turn {IN_LIST}",
            *(FORGOTTEN, listed(replied)),
        )
        Store(database).delete(memory.id for memory in memories)
        for turn in [*said, running_turn]:
            _blank(database, turn)
        for trace in traces_of(memories):
            _remove_everywhere(database, trace)
    database.erase_deleted()


def outdate(database: Database, ids: list[int]) -> None:
    """These memories were wrong, so the replies that drew on them must not be recalled either."""
    _drop_remembered_replies(database, _recalled_by(database, ids))


def replace(database: Database, old: list[int], new: int) -> None:
    """The old memories go, and the new one answers for their traces when it is forgotten."""
    for traces in (
        "turn, 1 FROM memories WHERE turn NOT NULL AND id",
        "turn, 0 FROM recalls WHERE memory",
        "turn, told FROM replaced WHERE memory",
    ):
        database.rows(f"INSERT INTO replaced SELECT ?, {traces} {IN_LIST}", new, listed(old))
    Store(database).delete(old)


def delete_conversation(database: Database, id: int) -> None:
    """Its turns are no longer recalled. Facts that were told in it stay."""
    with database.transaction():
        turns = "SELECT id FROM turns WHERE conversation = ?"
        database.rows(f"DELETE FROM memories WHERE +kind = 'turn' AND turn IN ({turns})", id)
        database.rows("DELETE FROM conversations WHERE id = ?", id)
    database.erase_deleted()


def _recalled_by(database: Database, ids: list[int]) -> list[int]:
    return database.column(f"SELECT turn FROM recalls WHERE memory {IN_LIST}", listed(ids))


def _drop_remembered_replies(database: Database, turns: list[int]) -> None:
    store = Store(database)
    for entry in store.where(f"+kind = 'turn' AND turn {IN_LIST}", listed(turns)):
        store.rewrite(entry.id, without_reply(entry.text))


def _findable(text: str) -> str:
    """The longest piece that SQLite's `lower`, which knows only ASCII, and JSON's escapes both leave as it is."""
    return max(re.findall(f"[a-z0-9{HAN}]+", text), key=len, default="")


def _echoes(database: Database, memory: MemoryEntry) -> list[int]:
    """Later turns of the conversation in which it was said, whose reply has its last word, where the news is."""
    replies = database.rows(
        "SELECT later.id, json_extract(json, '$.delta') FROM memories JOIN turns AS said ON memories.turn = said.id"
        " JOIN turns AS later ON later.conversation = said.conversation AND later.number > said.number"
        " JOIN events ON events.turn = later.id WHERE memories.id = ? AND kind != 'turn' AND type = 'text'",
        memory.id,
    )
    news = [term for term in terms(memory.text)[-1:] if not term.isascii() or len(term) > 3]
    return [turn for turn, reply in replies if share_of(news, reply)]


def _blank(database: Database, turn: int | None) -> None:
    for (role,) in database.rows("UPDATE turns SET text = ? WHERE id = ? RETURNING role", FORGOTTEN, turn):
        database.rows("DELETE FROM memories WHERE turn = ? AND +kind = 'turn'", turn)
        database.rows("DELETE FROM recalls WHERE turn = ?", turn)
        database.rows("DELETE FROM events WHERE turn = ? AND type NOT IN ('turn_started', 'turn_ended')", turn)
        started = TurnStarted(text=FORGOTTEN, role=role).model_dump_json()
        database.rows("UPDATE events SET json = ? WHERE turn = ? AND type = 'turn_started'", started, turn)


def _remove_everywhere(database: Database, trace: Trace) -> None:
    def suspects(table: str, column: str, among: str = "1") -> list[tuple[int, str]]:
        condition, parameters = trace.condition(column)
        return database.rows(f"SELECT id, {column} FROM {table} WHERE {among} AND ({condition})", *parameters)

    store = Store(database)
    for id, text in suspects("memories", "text", "kind = 'turn'"):
        if (rest := trace.removed_from(text)).startswith(FORGOTTEN):
            store.delete([id])
        elif rest != text:
            store.rewrite(id, rest)
    for table, column in (("turns", "text"), ("conversations", "summary")):
        for id, text in suspects(table, column):
            database.rows(f"UPDATE {table} SET {column} = ? WHERE id = ?", trace.removed_from(text), id)
    for id, text in suspects("events", "json"):
        event = _map_text(json.loads(text), trace.removed_from)
        database.rows("UPDATE events SET json = ? WHERE id = ?", json.dumps(event, ensure_ascii=False), id)


def _map_text(value: JsonValue, change: Callable[[str], str]) -> JsonValue:
    match value:
        case str():
            return change(value)
        case list():
            return [_map_text(item, change) for item in value]
        case dict():
            return {key: item if key in _STRUCTURE else _map_text(item, change) for key, item in value.items()}
        case _:
            return value
