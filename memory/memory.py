"""What the engine and the command line know of memory."""

import asyncio
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import numpy as np

from ..core import commands as c
from ..core import events as e
from ..core.errors import SaysoError
from ..core.events import MemoryEntry, MemoryKind
from ..core.settings import Settings
from . import forgetting, recall
from .client import HelperClient
from .conversations import Conversations, stored_workspace
from .corrections import corrects, without_lead_in
from .database import open_database
from .history import History
from .search import SEEDS, Query, search
from .store import Store, memory_text, persona_text, storable
from .transcript import shortened
from .vectors import save_vector
from .wire import LONGEST_TEXT, Vectors
from .words import folded, share_of, terms

T = TypeVar("T")
MOST_RULES = 20
MOST_LISTED = 200


class Memory:
    def __init__(self, settings: Settings, workspace: Path, emit: e.Emit) -> None:
        self.workspace = workspace
        self.helper = HelperClient(settings)
        self._settings = settings
        self._emit = emit
        self._database = open_database(settings)
        self._thread = ThreadPoolExecutor(1, "memory")
        self.store = Store(self._database)
        self.history = History(self._database)
        self.conversations = Conversations(self._database, settings, self._place, emit, self.helper.hold_indexing)
        self._private_persona: dict[str, str] = {}

    async def start(self) -> None:
        await self.helper.start()
        if self.helper.problem:
            self._emit(e.Notice(level="warning", message=f"Memory is searched by keyword only. {self.helper.problem}"))

    async def embed(self, texts: Sequence[str]) -> Vectors | None:
        return await self.helper.embed(texts)

    async def search(self, text: str, limit: int, kind: str | None = None) -> list[MemoryEntry]:
        """The best matches, whole, however weak."""
        hits = await self._off_loop(search, self._database, await self._query(text, kind, max(SEEDS, limit)))
        matches = [hit.id for hit in hits if hit.similarity is not None or hit.coverage]
        return await self._off_loop(self.store.get, matches[:limit])

    async def recall(self, query: str, *, asked: bool, limit: int = 5) -> list[MemoryEntry]:
        """Short texts for the prompt. Asked for a list, such as the to-dos, it may return three times `limit`."""
        try:
            known = self._database, await self._query(query), self.conversations.recent_memories()
            if not asked:
                return await self._off_loop(recall.unasked, *known, limit)
            if turn := self.conversations.running:
                turn.about_memory = True
            return await self._off_loop(recall.asked, *known, self.conversations.opened, limit)
        except SaysoError as error:
            self._emit(e.Notice(level="warning", message=f"Nothing was recalled. {error}"))
            return []

    async def remember(self, text: str, kind: MemoryKind = "fact") -> tuple[MemoryEntry, MemoryEntry | None]:
        """The memory, and the one that it corrects and replaces."""
        self.refuse_if_private()
        text, turn = memory_text(text), self.conversations.running
        if turn:
            said = storable(" ".join(self.conversations.requests))
            if folded(text) not in folded(said) and share_of(terms(text)[:100], said) < 0.5:
                raise SaysoError("Only what you say yourself is remembered.", "Say it in your own words.")
            turn.remembered = turn.about_memory = True
        query = await self._query(without_lead_in(text), kind)
        return await self._off_loop(self._remember, text, kind, query, turn.id if turn else None)

    async def matching(self, about: str) -> list[MemoryEntry]:
        """What `forget` would remove."""
        if not about.strip():
            return await self._off_loop(self.store.last_mentioned)
        hits = await self._off_loop(search, self._database, await self._query(storable(about)))
        return await self._off_loop(lambda: self.store.get(forgetting.meant(storable(about).strip(), hits)))

    async def forget(self, about: str) -> list[MemoryEntry]:
        memories = await self.matching(about)
        if turn := self.conversations.running:
            turn.remembered = turn.about_memory = True
            turn.erased = turn.erased or bool(memories)
        await self.erase(memories, turn.id if turn else None)
        return memories

    async def erase(self, memories: list[MemoryEntry], running_turn: int | None = None) -> None:
        if memories:
            # First, since the rest can fail after the rows are gone, and the next turn may store the summary.
            for trace in forgetting.traces_of(memories):
                self.conversations.summary = trace.removed_from(self.conversations.summary)
            await self._off_loop(forgetting.forget, self._database, memories, running_turn)
            # The index went with them. Its newest part is back before the next request.
            await self.helper.advance()

    async def delete_conversation(self, id: int) -> None:
        self.history.summary(id)  # Refuses a number that does not exist.
        await self._off_loop(forgetting.delete_conversation, self._database, id)
        await self.helper.advance()
        if id == self.conversations.id:
            self._emit(self.conversations.new())

    def rules(self) -> list[str]:
        """Oldest first, so that a new one changes only the end of the prompt."""
        newest_first = self.store.latest("preference", MOST_RULES)
        return [shortened(rule.text, recall.LONGEST_RECALLED) for rule in reversed(newest_first)]

    def persona(self) -> dict[str, str]:
        persona = self.store.persona() | self._private_persona
        return {key: value for key, value in persona.items() if value}

    def set_persona(self, key: str, value: str) -> None:
        if turn := self.conversations.running:
            turn.remembered = True
        if self._settings.private:
            self._private_persona[key] = persona_text(value)
        else:
            self.store.set_persona(key, value)

    async def answer(self, command: c.MemoryCommand) -> None:
        """An edit or a deletion is answered only if it fails; ask for the listing again to see it."""
        try:
            await self._answer(command)
        except SaysoError as error:
            self._emit(e.Notice(level="error", message=str(error)))

    async def close(self) -> None:
        await self.helper.close()
        await self._off_loop(self._database.close)

    async def _answer(self, command: c.MemoryCommand) -> None:
        match command:
            case c.ListMemories(query=query, kind=kind):
                if query.strip():
                    memories = await self.search(query, 30, kind)
                else:
                    memories = await self._off_loop(self.store.latest, kind, MOST_LISTED)
                self._emit(e.MemoriesListed(query=query, memories=memories))
            case c.EditMemory(id=id, text=text):
                self.refuse_if_private()
                await self._off_loop(self._edit, self.store.one(id).id, memory_text(text))
            case c.ForgetMemory(id=id):
                await self.erase([self.store.one(id)])
            case c.ListConversations(query=query):
                conversations = await self._off_loop(self.history.conversations, query)
                self._emit(e.ConversationsListed(query=query, conversations=conversations))
            case c.ExportConversation(id=id):
                self._emit(e.Notice(message=f"Saved {await self._off_loop(self.history.export, id, self.workspace)}"))
            case c.DeleteConversation(id=id):
                await self.delete_conversation(id)
            case c.LoadEarlier(before=before):
                self._emit(await self._off_loop(self.history.page, self.conversations.id, before))
            case _:
                raise SaysoError(f"Memory does not know {type(command).__name__}.")

    def _remember(
        self, said: str, kind: MemoryKind, query: Query, turn: int | None
    ) -> tuple[MemoryEntry, MemoryEntry | None]:
        database, text = self._database, without_lead_in(said)
        with database.transaction():
            hits = search(database, query)[:20]
            # Said again, it is only dated anew.
            stale = [hit.id for hit in hits if folded(hit.text) == folded(text)]
            corrected = self.store.get([hit.id for hit in hits if hit.id not in stale and corrects(said, hit.text)][:1])
            forgetting.outdate(database, [memory.id for memory in corrected])
            id = self.store.add(text, kind, time.time(), turn=turn)
            forgetting.replace(database, [*stale, *(memory.id for memory in corrected)], id)
            if query.vector is not None:
                save_vector(database, id, text, query.vector)
            return self.store.one(id), next(iter(corrected), None)

    def _edit(self, id: int, text: str) -> None:
        with self._database.transaction():
            forgetting.outdate(self._database, [id])
            self.store.rewrite(id, text)

    async def _query(self, text: str, kind: str | None = None, seeds: int = SEEDS) -> Query:
        query = Query(text[:LONGEST_TEXT], self._place(), kind=kind, seeds=seeds)
        if (vectors := await self.embed([text])) is not None:
            query.vector = np.asarray(vectors[0])
            query.nearest = await self.helper.nearest(query.vector, seeds)
        return query

    def _place(self) -> str:
        return stored_workspace(self.workspace)

    def refuse_if_private(self) -> None:
        if self._settings.private:
            raise SaysoError("Nothing is remembered in private mode.", "Start Sayso without --private.")

    async def _off_loop(self, work: Callable[..., T], *arguments: object) -> T:
        return await asyncio.wrap_future(self._thread.submit(work, *arguments))
