"""The one way to a language model, whichever server has it."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from typing import Self

from ...core.errors import DeadlineError, SaysoError
from ...core.events import Emit, ModelEntry
from ...core.settings import Settings
from .base import Call, Chunk, MissingModelError, ModelInfo, ModelServer
from .catalog import COMPACT, RECOMMENDED, usual_choice

# Sized for a large model on a slow processor.
LOADING_SECONDS = 90.0
PROMPT_BYTES_A_SECOND = 30
REPLY_TOKENS_A_SECOND = 2


def deadline(call: Call) -> float:
    """The seconds that a call may take, however its reply trickles in."""
    return LOADING_SECONDS + call.prompt_bytes / PROMPT_BYTES_A_SECOND + call.max_tokens / REPLY_TOKENS_A_SECOND


class Models:
    def __init__(self, settings: Settings, emit: Emit) -> None:
        self._settings = settings
        self._emit = emit
        self._servers: dict[str, ModelServer] = {}
        self._connecting = asyncio.Lock()
        self._known: dict[tuple[str, str, int], ModelInfo] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def ready(self, name: str, *, download: bool = False) -> ModelInfo:
        """Facts about a model that can be called now. An empty name means the default."""
        name = name or self._settings.model
        key = (self._settings.server, name, self._settings.context_tokens)
        if download or key not in self._known:
            server = await self.server()
            name = name or await self._default()
            try:
                self._known[key] = await server.describe(name)
            except MissingModelError:
                if not download:
                    raise
                await server.download(name, self._emit)
                self._known[key] = await server.describe(name)
        return self._known[key]

    async def stream(self, model: ModelInfo, call: Call) -> AsyncGenerator[Chunk]:
        """The reply. Closing the stream stops the model."""
        call = replace(call, think=call.think and model.thinks, max_tokens=max(call.max_tokens, 1))
        seconds = deadline(call)
        ends = asyncio.get_running_loop().time() + seconds
        server, has_begun, finished = await self.server(), False, False
        async with aclosing(server.stream(model, call)) as chunks:
            while True:
                try:
                    async with asyncio.timeout_at(ends):
                        chunk = await anext(chunks, None)
                except TimeoutError:
                    if not has_begun:
                        await server.unload(model)
                    raise DeadlineError(
                        f"{model.name} did not finish within {seconds:.0f} seconds, and was stopped.",
                        "Try again, or choose a smaller model with /model.",
                    ) from None
                if chunk is None:
                    break
                has_begun, finished = True, chunk.tokens is not None
                yield chunk
        if not finished:
            raise SaysoError("The model server stopped before the reply was complete.", "Try again.")

    async def listing(self) -> list[ModelEntry]:
        """What the server has, then what Sayso can download for it."""
        installed = await (await self.server()).models()
        if self._settings.server:
            return installed
        names = {entry.name.lower() for entry in installed}
        return installed + [entry for entry in (RECOMMENDED, COMPACT) if entry.name.lower() not in names]

    async def server(self) -> ModelServer:
        address = self._settings.server
        async with self._connecting:
            if address not in self._servers:
                self._servers[address] = await asyncio.to_thread(_connect, self._settings)
        return self._servers[address]

    async def close(self) -> None:
        while self._servers:
            await self._servers.popitem()[1].close()

    async def _default(self) -> str:
        entries = await self.listing()
        if self._settings.server and len(entries) == 1:
            return entries[0].name
        if (usual := usual_choice(entries)) and usual.installed:
            return usual.name
        raise SaysoError("No model has been chosen.", "Choose one with /model or `sayso setup`.")


def _connect(settings: Settings) -> ModelServer:
    """Blocks, since each client takes a good part of a second to import."""
    if settings.server:
        from .openai_server import OpenAIServer

        return OpenAIServer(settings)
    from .ollama_server import OllamaServer

    return OllamaServer(settings)
