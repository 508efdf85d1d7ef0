"""The open conversation, saved as it happens."""

import time
from collections import deque
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from ..core import events as e
from ..core.errors import SaysoError
from ..core.settings import Settings
from .database import Database, open_database
from .history import History, TurnUsage
from .recording import STORED, Stream, fit, stored_json
from .store import Store
from .transcript import FORGOTTEN

PROMPT_HISTORY = 200
# The prompt is taken to hold this many of the latest turns, which recall therefore leaves out.
RECENT_TURNS = 6


@dataclass
class RunningTurn:
    # None when it is not being stored.
    id: int | None = None
    stream: Stream = field(default_factory=Stream)
    # Its reply comes from memory, or is about memory, and as a memory would only be a stale copy.
    about_memory: bool = False
    # It said something that is now kept as a fact.
    remembered: bool = False
    # It named something that has been forgotten, so no more of it is stored than its end.
    erased: bool = False


class Conversations:
    def __init__(
        self,
        database: Database,
        settings: Settings,
        workspace: Callable[[], str],
        emit: e.Emit,
        on_turn: Callable[[bool], None],
    ) -> None:
        self._database = database
        self._history = History(database)
        self._settings = settings
        self._workspace = workspace
        self._emit = emit
        self._on_turn = on_turn
        # None until its first turn, so that empty conversations are never listed.
        self.id: int | None = None
        self.summary = ""
        self.tokens = 0
        self.opened = time.time()
        self.running: RunningTurn | None = None
        self.requests = deque[str](maxlen=RECENT_TURNS)

    def open(self, id: int | None = None) -> e.ConversationOpened:
        if id is None and not self._settings.private:
            id = self._database.value(
                "SELECT id FROM conversations WHERE workspace = ? ORDER BY updated DESC LIMIT 1", self._workspace()
            )
        return self._show(id, "" if id is None else self._history.summary(id))

    def new(self, summary: str = "") -> e.ConversationOpened:
        return self._show(None, summary)

    def record(self, event: e.Event) -> None:
        """Never raises: a turn that cannot be saved goes on, and the user is told."""
        if isinstance(event, e.TurnStarted):
            self.running = RunningTurn()
            self.requests.append(event.text)
            self._on_turn(True)
        if not (turn := self.running):
            return
        try:
            self._store(turn, event)
        except SaysoError as error:
            turn.id = None
            self._emit(e.Notice(level="warning", message=f"This turn is not being saved. {error}"))
        if isinstance(event, e.TurnEnded):
            self.tokens += event.tokens.prompt + event.tokens.reply
            self.running = None
            self._on_turn(False)

    def last_role(self) -> str | None:
        return next(iter(self._latest("role", 1)), None)

    def recent_projects(self) -> list[str]:
        places = self._database.column(
            "SELECT workspace FROM conversations GROUP BY workspace ORDER BY max(updated) DESC LIMIT 30"
        )
        return [place for place in places if Path(place) not in (Path.home(), Path("/")) and Path(place).is_dir()][:8]

    def usage(self, days: int) -> list[TurnUsage]:
        return self._history.usage(days)

    def recent_memories(self) -> list[int]:
        return self._database.column(
            "SELECT id FROM memories WHERE +kind = 'turn' AND turn IN"
            " (SELECT id FROM turns WHERE conversation = ? ORDER BY number DESC LIMIT ?)",
            *(self.id, RECENT_TURNS),
        )

    def _show(self, id: int | None, summary: str) -> e.ConversationOpened:
        page = self._history.page(id)
        self.id, self.summary, self.tokens, self.opened = id, summary, page.tokens, time.time()
        self.requests.clear()
        self.requests.extend(event.text for event in page.events if isinstance(event, e.TurnStarted))
        typed = [text for text in reversed(self._latest("text", PROMPT_HISTORY)) if FORGOTTEN not in text]
        return page.model_copy(update={"prompt_history": typed})

    def _latest(self, column: str, count: int) -> list[str]:
        return self._database.column(
            f"SELECT {column} FROM turns JOIN conversations ON conversation = conversations.id"
            " WHERE workspace = ? ORDER BY turns.id DESC LIMIT ?",
            *(self._workspace(), count),
        )

    def _store(self, turn: RunningTurn, event: e.Event) -> None:
        if self._settings.private or (turn.id is None and not isinstance(event, e.TurnStarted)):
            return
        if turn.erased and not isinstance(event, e.TurnEnded):
            return
        if isinstance(event, e.Text | e.ToolOutput):
            turn.stream.add(event)
        elif isinstance(event, e.Recalled):
            for memory in event.memories:
                self._database.rows(
                    "INSERT OR IGNORE INTO recalls SELECT turns.id, memories.id FROM turns, memories"
                    " WHERE turns.id = ? AND memories.id = ?",
                    *(turn.id, memory.id),
                )
        elif isinstance(event, STORED):
            with self._database.transaction():
                self._write(turn, event)

    def _write(self, turn: RunningTurn, event: e.Event) -> None:
        if isinstance(event, e.TurnStarted):
            turn.id = self._begin(event)
        # The turn may have opened another conversation, and another Sayso may have deleted this one.
        place = self._database.rows("SELECT conversation, number FROM turns WHERE id = ?", turn.id)
        if not place:
            return
        # A plan is sent again at every change, and only its last state is kept.
        if isinstance(event, e.Plan) and self._database.rows(
            "UPDATE events SET json = ? WHERE turn = ? AND type = 'plan' RETURNING id", stored_json(event), turn.id
        ):
            return
        # A notice can come in the middle of a streamed key.
        for piece in [event] if turn.erased or isinstance(event, e.Notice) else [*turn.stream.take(), event]:
            self._database.rows(
                "INSERT INTO events (turn, type, json) VALUES (?1, json_extract(?2, '$.type'), ?2)",
                turn.id,
                stored_json(piece),
            )
        if isinstance(event, e.TurnEnded):
            self._end(turn, event, *place[0])

    def _begin(self, event: e.TurnStarted) -> int:
        database, now = self._database, time.time()
        self.id = database.value(
            "UPDATE conversations SET updated = ? WHERE id = ? RETURNING id", now, self.id
        ) or database.value(
            "INSERT INTO conversations (workspace, summary, updated) VALUES (?, ?, ?) RETURNING id",
            *(self._workspace(), fit(self.summary), now),
        )
        return database.value(
            "INSERT INTO turns (conversation, number, created, text, role)"
            " SELECT ?1, coalesce(max(number) + 1, 0), ?2, ?3, ?4 FROM turns WHERE conversation = ?1 RETURNING id",
            *(self.id, now, fit(event.text), event.role),
        )

    def _end(self, turn: RunningTurn, event: e.TurnEnded, conversation: int, number: int) -> None:
        self._database.rows(
            "INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?)",
            *(turn.id, time.time(), event.model, event.tokens.prompt, event.tokens.reply),
            event.timings.get("total", 0),
        )
        (stored,) = self._history.turns(conversation, before=number + 1, limit=1)
        worth_keeping = not turn.erased and (stored.actions or not turn.remembered)
        if worth_keeping and stored.text.strip() and not stored.text.startswith("/"):
            gist = stored.gist(with_reply=not turn.about_memory)
            Store(self._database).add(gist, "turn", time.time(), self._workspace(), turn.id)


def stored_workspace(workspace: Path) -> str:
    """A folder's name can hold bytes that are not text, which SQLite refuses."""
    return str(workspace).encode(errors="replace").decode()


def last_conversation(settings: Settings, workspace: Path) -> e.ConversationOpened:
    """What the engine will reopen here. It needs none of the slow imports that searching does."""
    with closing(open_database(settings)) as database:
        return Conversations(
            database, settings, lambda: stored_workspace(workspace), lambda _: None, lambda _: None
        ).open()
