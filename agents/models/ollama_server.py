"""Models served by Ollama."""

import re
from collections.abc import AsyncGenerator, Generator
from contextlib import aclosing, contextmanager, suppress
from typing import Any, cast

import httpx
import ollama

from ...core.errors import SaysoError
from ...core.events import Emit, ModelEntry, Progress, Tokens
from ...core.settings import Settings
from .addresses import cloud_host, ollama_address, remote_host
from .base import ANSWER_SECONDS, Call, Chunk, MissingModelError, ModelInfo, offsite_note
from .catalog import CAPABLE_PARAMETERS, HUB, ollama_name, shown_name
from .hub_import import UNFINISHED, import_model
from .service import Service

KEEP_LOADED = "30m"
_DEFAULT_CONTEXT = 4096
_STALLED_DOWNLOAD_SECONDS = 1800


class OllamaServer:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.address = ollama_address()
        # A proxy must not see calls to this machine.
        options: dict[str, Any] = {
            "trust_env": bool(remote_host(self.address)),
            "timeout": httpx.Timeout(_STALLED_DOWNLOAD_SECONDS, connect=ANSWER_SECONDS),
        }
        self._client = ollama.AsyncClient(self.address, **options)
        # For what the client leaves out, such as whether a model is remote.
        self._http = httpx.AsyncClient(base_url=self.address, **options)
        self._service = Service(self.address, self._http)
        # A call's stops would otherwise replace each model's own.
        self._stops: dict[str, list[str]] = {}

    async def describe(self, name: str) -> ModelInfo:
        await self._service.ensure()
        with self._faults(name):
            reply = await self._http.post("/api/show", json={"model": ollama_name(name)}, timeout=3 * ANSWER_SECONDS)
            if reply.is_error:
                raise ollama.ResponseError(reply.text, reply.status_code)
            shown: dict[str, Any] = reply.json()
        facts: dict[str, Any] = shown.get("model_info") or {}
        abilities: list[str] = shown.get("capabilities") or ["completion"]
        if "completion" not in abilities:
            raise SaysoError(f"{name} is not a model that can chat.", "Choose another with /model or --model.")
        self._stops[name] = re.findall(r'^stop +"([^"\\]+)"$', shown.get("parameters") or "", re.MULTILINE)
        cloud = _cloud_host(name, shown)
        context = facts.get(f"{facts.get('general.architecture')}.context_length", _DEFAULT_CONTEXT)
        return ModelInfo(
            name=name,
            context=min(context, self._settings.context_tokens),
            capable=bool(cloud) or facts.get("general.parameter_count", 0) >= CAPABLE_PARAMETERS,
            thinks="thinking" in abilities,
            offsite=cloud or remote_host(self.address),
        )

    async def models(self) -> list[ModelEntry]:
        await self._service.ensure()
        with self._faults(""):
            reply = await self._http.get("/api/tags", timeout=ANSWER_SECONDS)
            models = reply.raise_for_status().json()["models"]
            return [self._entry(model) for model in models if not model["name"].endswith(UNFINISHED)]

    async def download(self, name: str, emit: Emit) -> None:
        await self._service.ensure()
        label = f"Downloading {name}"
        with self._faults(name, downloading=True):
            if name.startswith(HUB):
                return await import_model(name, self._client, self._http, emit)
            emit(Progress(label=label))
            try:
                async for step in await self._client.pull(name, stream=True):
                    if step.completed:
                        emit(Progress(label=label, done=step.completed, total=step.total))
            finally:
                emit(Progress(label=label, finished=True))

    async def stream(self, model: ModelInfo, call: Call) -> AsyncGenerator[Chunk]:
        await self._service.ensure()
        options: dict[str, Any] = {
            "num_ctx": model.context,
            "num_predict": call.max_tokens,
            "temperature": call.temperature,
        }
        if call.exact:
            options["repeat_penalty"] = 1
        if call.stop:
            options["stop"] = [*call.stop, *self._stops.get(model.name, ())]
        with self._faults(model.name):
            parts = await self._client.chat(  # pyright: ignore[reportUnknownMemberType]
                ollama_name(model.name),
                [turn._asdict() for turn in call.opened()],
                stream=True,
                think=call.think,
                format=call.schema,
                options=options,
                keep_alive=KEEP_LOADED,
            )
            async with aclosing(cast(AsyncGenerator[ollama.ChatResponse], parts)) as parts:
                async for part in parts:
                    yield _chunk(part)

    async def unload(self, model: ModelInfo) -> None:
        """Ollama's runner can hang, and then answers nobody until the model is loaded afresh."""
        with suppress(httpx.HTTPError):
            body = {"model": ollama_name(model.name), "keep_alive": 0}
            await self._http.post("/api/generate", json=body, timeout=ANSWER_SECONDS)

    async def close(self) -> None:
        self._service.release()
        await self._client.close()
        await self._http.aclose()

    def _entry(self, model: dict[str, Any]) -> ModelEntry:
        note = offsite_note(_cloud_host(model["name"], model) or remote_host(self.address))
        return ModelEntry(name=shown_name(model["name"]), size=model.get("size"), installed=True, note=note)

    @contextmanager
    def _faults(self, name: str, *, downloading: bool = False) -> Generator[None]:
        try:
            yield
        except ollama.ResponseError as error:
            if downloading:
                advice = "Check its name, your connection and your free disk space."
                raise SaysoError(f"Could not get {name}: {error.error[:300]}.", advice) from error
            if error.status_code == 404:
                raise MissingModelError(name) from error
            raise SaysoError(f"Ollama failed: {error.error[:300]}.", "Try again, or run `sayso doctor`.") from error
        except httpx.TimeoutException as error:
            raise SaysoError(f"Ollama at {self.address} does not answer.", "Restart it, then try again.") from error
        except (httpx.TransportError, ConnectionError) as error:
            raise SaysoError("The connection to Ollama was lost.", "Try again.") from error
        except (httpx.HTTPError, ValueError, LookupError, AttributeError) as error:
            raise SaysoError("Ollama's answer could not be read.", "Try again, or run `sayso doctor`.") from error


def _cloud_host(name: str, facts: dict[str, Any]) -> str | None:
    if address := facts.get("remote_host"):
        return remote_host(address)
    return cloud_host(name)


def _chunk(part: ollama.ChatResponse) -> Chunk:
    return Chunk(
        text=part.message.content or "",
        thinking=part.message.thinking or "",
        tokens=Tokens(prompt=part.prompt_eval_count or 0, reply=part.eval_count or 0) if part.done else None,
        cut_off=part.done_reason == "length",
    )
