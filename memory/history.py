"""Reading past conversations."""

import time
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from ..core import events as e
from ..core.errors import SaysoError
from .database import IN_LIST, Database, listed
from .store import Store, local_time, storable
from .transcript import Turn, shortened
from .words import folded, terms

TURNS_AT_ONCE = 30
TOKENS_OF = (
    "SELECT coalesce(sum(prompt_tokens + reply_tokens), 0) FROM turns JOIN usage ON turn = turns.id WHERE conversation"
)


class TurnUsage(NamedTuple):
    when: datetime
    text: str
    model: str
    tokens: e.Tokens
    seconds: float


class History:
    def __init__(self, database: Database) -> None:
        self._database = database

    def conversations(self, query: str = "", limit: int = 200) -> list[e.ConversationEntry]:
        """Newest first. With a query, those that have all of its words in what was asked, done or replied."""
        wanted = (terms(query) or folded(storable(query)).split())[:20]
        mentions = (
            " AND EXISTS (SELECT 1 FROM turns JOIN events ON turn = turns.id, json_each(events.json) AS field"
            " WHERE conversation = c.id AND key IN ('text', 'delta', 'title', 'preview')"
            " AND instr(folded(value), ?))"
        )
        rows = self._database.rows(
            f"""SELECT id, workspace, updated, (SELECT count(*) FROM turns WHERE conversation = c.id),
                ({TOKENS_OF} = c.id),
                (SELECT text FROM turns WHERE conversation = c.id ORDER BY text LIKE '/%', number LIMIT 1)
            FROM conversations AS c WHERE 1 {mentions * len(wanted)} ORDER BY updated DESC LIMIT ?""",
            *wanted,
            limit,
        )
        return [
            e.ConversationEntry(
                id=id, title=shortened(first, 80), workspace=place, updated=local_time(at), turns=turns, tokens=tokens
            )
            for id, place, at, turns, tokens, first in rows
        ]

    def summary(self, id: int) -> str:
        # As a list, a number too large for SQLite matches nothing instead of failing.
        summary = self._database.value(f"SELECT summary FROM conversations WHERE id {IN_LIST}", listed([id]))
        if summary is None:
            raise SaysoError(f"There is no conversation {id}.", "`sayso history` shows their numbers.")
        return summary

    def turns(self, conversation: int | None, *, before: int | None = None, limit: int = -1) -> list[Turn]:
        """The last turns before that number, oldest first."""
        rows = self._database.rows(
            "SELECT id, number, created, text, role FROM turns WHERE conversation = ? AND number < ?"
            " ORDER BY number DESC LIMIT ?",
            *(conversation, 1e18 if before is None else float(before), limit),
        )
        ids = listed(id for id, *_ in rows)
        events = defaultdict[int, list[e.Event]](list)
        for turn, json in self._database.rows(f"SELECT turn, json FROM events WHERE turn {IN_LIST} ORDER BY id", ids):
            events[turn].append(e.parse_event(json))
        recalled = defaultdict[int, list[int]](list)
        for turn, id in self._database.rows(
            f"SELECT turn, memory FROM recalls WHERE turn {IN_LIST} ORDER BY rowid", ids
        ):
            recalled[turn].append(id)
        for turn, memories in recalled.items():
            events[turn].insert(1, e.Recalled(memories=Store(self._database).get(memories)))
        return [Turn(number, local_time(at), text, role, events[id]) for id, number, at, text, role in reversed(rows)]

    def page(self, conversation: int | None, before: int | None = None) -> e.ConversationOpened:
        turns = self.turns(conversation, before=before, limit=TURNS_AT_ONCE)
        return e.ConversationOpened(
            events=[event for turn in turns for event in _concluded(turn.events)],
            first_turn=turns[0].number if turns else 0,
            earlier=before is not None,
            tokens=self._database.value(f"{TOKENS_OF} = ?", conversation),
        )

    def markdown(self, id: int) -> str:
        parts = [f"# Conversation {id}\n", *([f"{summary}\n"] if (summary := self.summary(id)) else [])]
        return "\n".join(parts + [turn.markdown() for turn in self.turns(id)])

    def export(self, id: int, folder: Path) -> Path:
        """Write the Markdown to a new file in the folder."""
        path = folder / f"conversation-{id}-{datetime.now():%Y%m%d-%H%M%S}.md"
        write_new(path, self.markdown(id).encode())
        return path

    def usage(self, days: int) -> list[TurnUsage]:
        """The turns of the last `days` times 24 hours, oldest first."""
        rows = self._database.rows(
            "SELECT usage.created, coalesce(text, ''), model, prompt_tokens, reply_tokens, seconds"
            " FROM usage LEFT JOIN turns ON turn = turns.id WHERE usage.created >= ? ORDER BY usage.created",
            time.time() - days * 86400,
        )
        return [
            TurnUsage(local_time(at), text, model, e.Tokens(prompt=prompt, reply=reply), seconds)
            for at, text, model, prompt, reply, seconds in rows
        ]


def write_new(path: Path, content: bytes) -> None:
    """An export is as private as what it was made from, and never replaces a file."""
    try:
        path.touch(mode=0o600, exist_ok=False)
        path.write_bytes(content)
    except OSError as error:
        raise SaysoError(f"Cannot write {path}: {error.strerror}.") from error


def _concluded(events: list[e.Event]) -> list[e.Event]:
    """A turn that was cut short by a crash must not come back with a card waiting or a step running."""
    if events and isinstance(events[-1], e.TurnEnded):
        return events
    closing: dict[str, e.Event] = {}
    for event in events:
        match event:
            case e.ApprovalRequested():
                closing[event.id] = e.ApprovalResolved(id=event.id, approved=False)
            case e.ToolStarted():
                closing[event.id] = e.ToolFinished(id=event.id, status="interrupted")
            case e.ApprovalResolved() | e.ToolFinished():
                closing.pop(event.id, None)
            case e.Plan():
                closing["plan"] = e.Plan(steps=[_stopped(step) for step in event.steps])
            case _:
                pass
    return [*events, *closing.values(), e.TurnEnded(status="interrupted")]


def _stopped(step: e.Step) -> e.Step:
    return (
        step.model_copy(update={"status": "interrupted"}) if step.status in ("pending", "running", "waiting") else step
    )
