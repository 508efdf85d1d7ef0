"""What is done between turns so that the next is quick: the model's prompt is read, and the names are known."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from pathlib import Path

from ..core.errors import SaysoError
from ..core.names import Names
from ..tools.index import scan
from ..voice.vocabulary import Examples
from .models.base import Call, ModelInfo, Turn
from .roles import Role
from .session import Session
from .understanding.examples import read_examples


def example_sentences() -> list[str]:
    return ["".join(step.text for step in request) for request in read_examples()]


class Readiness:
    def __init__(
        self,
        session: Session,
        spawn: Callable[[Awaitable[object]], asyncio.Task[None]],
        teach: Callable[[Names, Examples], None] | None,
    ) -> None:
        """`teach` tells the part that hears, if there is one, the workspace's names and how requests are put."""
        self._session = session
        self._spawn = spawn
        self._teach = teach
        self._warming: asyncio.Task[None] | None = None
        self._indexing: asyncio.Task[None] | None = None
        self._listing: asyncio.Task[None] | None = None
        self._listed: Path | None = None
        self._taught = Names()
        self._warmed: tuple[ModelInfo, Call] | None = None

    async def warm(self, role: Role) -> None:
        """Have the model read the prompt so far, so that a request adds only its own words."""
        session = self._session
        model = await session.model(role)
        # A shared or paid server gains nothing from it.
        if model.offsite or session.settings.server:
            return
        if self._listing:
            await asyncio.wait([self._listing])
        await session.list_names(only_if_quick=True)
        call = Call([*session.prompt(role, model), Turn("user", "?")], max_tokens=1)
        if (model, call) != self._warmed:
            self._warmed = None
            async with aclosing(session.models.stream(model, call)) as chunks:
                async for _ in chunks:
                    pass
            self._warmed = model, call

    def warm_quietly(self, role: Role) -> None:
        async def warm() -> None:
            with suppress(SaysoError):
                await self.warm(role)

        self.stop_warming()
        self._warming = self._spawn(warm())

    def stop_warming(self) -> None:
        if self._warming:
            self._warming.cancel()

    def index(self) -> asyncio.Task[None]:
        """Scan the workspace, if it has changed since the last scan."""
        if not self._indexing or self._indexing.done():
            self._indexing = self._spawn(self._index())
        return self._indexing

    async def _index(self) -> None:
        session = self._session
        # A turn lists a small workspace itself, and so notices files that other programs made.
        session.names_are_stale |= bool(self._teach) and session.names.files != self._taught.files
        while session.names_are_stale:
            session.names_are_stale, root = False, session.root
            paths = None
            if root != self._listed or not self._teach:
                self._listed, self._listing = root, self._spawn(session.list_names())
                await asyncio.wait([self._listing])
                # Paths are what people say most, and need not wait for the symbols.
                self._know(paths := session.names)
            if self._teach:
                names = await asyncio.to_thread(scan, root, paths)
                if root == session.root:
                    self._know(names)

    def _know(self, names: Names) -> None:
        self._session.names = self._taught = names
        if self._teach:
            self._teach(names, example_sentences)
