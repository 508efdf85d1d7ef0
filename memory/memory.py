"""What the engine knows of memory."""

from collections.abc import Sequence
from pathlib import Path

from ..core.events import Emit, Notice
from ..core.settings import Settings
from .client import HelperClient
from .wire import Vectors


class Memory:
    def __init__(self, settings: Settings, workspace: Path, emit: Emit) -> None:
        self.workspace = workspace
        self.helper = HelperClient(settings)
        self._emit = emit

    async def start(self) -> None:
        await self.helper.start()
        if not self.helper.is_up():
            self._emit(Notice(level="warning", message=f"Memory is searched by keyword only. {self.helper.problem}"))

    async def embed(self, texts: Sequence[str]) -> Vectors | None:
        return await self.helper.embed(texts)

    async def close(self) -> None:
        await self.helper.close()
