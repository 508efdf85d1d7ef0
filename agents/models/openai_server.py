"""Models on an OpenAI-compatible server: llama.cpp, vLLM, a LiteLLM gateway or a cloud service."""

import itertools
import re
from collections.abc import AsyncGenerator, Generator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, cast

import httpx2
import openai
from openai.types.chat import ChatCompletionChunk

from ...core.errors import SaysoError
from ...core.events import Emit, ModelEntry, Tokens
from ...core.keys import api_key
from ...core.secrets import mask
from ...core.settings import Settings
from .addresses import cloud_host, remote_host, server_address
from .base import ANSWER_SECONDS, Call, Chunk, ModelInfo, offsite_note
from .catalog import CAPABLE_PARAMETERS
from .refusals import KEY_NAME, explain
from .reply_start import ReplyStart

_LLAMA_CPP = "llamacpp"
_CONTEXT_FIELDS = ("n_ctx", "max_model_len", "context_length", "context_window", "max_input_tokens", "n_ctx_train")
_BYTES_A_TOKEN = 3


class OpenAIServer:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.address = server_address(settings.server)
        self._offsite = remote_host(self.address)
        self._key = api_key(KEY_NAME)
        self._client = openai.AsyncOpenAI(
            base_url=self.address,
            api_key=self._key or "none",
            max_retries=0,
            timeout=openai.Timeout(None, connect=ANSWER_SECONDS),
            # llama.cpp closes a connection just after a streamed reply, by when the next call may have taken it up.
            # Without TLS, a new one costs next to nothing.
            default_headers={"Connection": "close"} if self.address.startswith("http:") else None,
            # A proxy must not see calls to this machine.
            http_client=openai.DefaultAsyncHttpxClient(trust_env=bool(self._offsite)),
        )
        # The client imports each resource on first use, which must not happen on the event loop.
        self._completions, self._catalog = self._client.chat.completions, self._client.models
        self._owners: dict[str, str] = {}

    async def describe(self, name: str) -> ModelInfo:
        offered = await self._offered()
        facts = next((model for model in offered if model["id"] == name), None)
        if facts is None and len(offered) == 1 and offered[0].get("owned_by") == _LLAMA_CPP:
            # llama.cpp serves its one model under any name.
            facts = offered[0]
        if facts is None and offered:
            names = ", ".join(model["id"] for model in offered[:8])
            raise SaysoError(f"The model server has no {name}.", f"Choose one with /model or --model: {names}.")
        facts = facts or {}
        facts |= facts.get("meta") or {}
        self._owners[name] = facts.get("owned_by") or ""
        contexts = [facts[field] for field in _CONTEXT_FIELDS if isinstance(facts.get(field), int) and facts[field] > 0]
        parameters = facts.get("n_params") or _parameters_in(name)
        return ModelInfo(
            name=name,
            context=min([*contexts, self._settings.context_tokens]),
            capable=parameters is None or parameters >= CAPABLE_PARAMETERS,
            thinks=self._owners[name] in (_LLAMA_CPP, "vllm"),
            offsite=self._offsite or cloud_host(name),
        )

    async def models(self) -> list[ModelEntry]:
        names = [model["id"] for model in await self._offered()]
        return [
            ModelEntry(name=name, size=None, installed=True, note=offsite_note(self._offsite or cloud_host(name)))
            for name in names
        ]

    async def download(self, name: str, emit: Emit) -> None:
        raise SaysoError("Sayso cannot download models for this server.", "Ask whoever runs it.")

    async def stream(self, model: ModelInfo, call: Call) -> AsyncGenerator[Chunk]:
        start = ReplyStart(call.opening)
        finish, tokens, pieces = None, None, 0
        with self._faults():
            async with await self._open(self._request(model, call)) as parts:
                async for part in parts:
                    if part.usage:
                        tokens = Tokens(prompt=part.usage.prompt_tokens, reply=part.usage.completion_tokens)
                    for choice in part.choices or ():
                        finish, pieces = choice.finish_reason or finish, pieces + 1
                        extra = choice.delta.model_extra or {}
                        if thinking := extra.get("reasoning_content") or extra.get("reasoning"):
                            yield Chunk(thinking=thinking)
                        if (chunk := start.feed(choice.delta.content or "")) != Chunk():
                            yield chunk
        if finish:
            # A daily budget has to count even where the server does not.
            tokens = tokens or Tokens(prompt=call.prompt_bytes // _BYTES_A_TOKEN, reply=pieces)
            yield replace(start.rest(), tokens=tokens, cut_off=finish == "length")

    async def unload(self, model: ModelInfo) -> None:
        """This protocol has no way to ask for it."""

    async def close(self) -> None:
        await self._client.close()

    async def _offered(self) -> list[dict[str, Any]]:
        with self._faults():
            page = await self._catalog.list(timeout=ANSWER_SECONDS)
            return [model.to_dict(warnings=False) | {"id": model.id} for model in page.data]

    def _request(self, model: ModelInfo, call: Call) -> dict[str, Any]:
        # Some gateways refuse two messages in a row from one role.
        prompt = call.opened() if self._owners.get(model.name) == _LLAMA_CPP else call.prompt
        messages = [
            {"role": role, "content": "\n\n".join(turn.content for turn in turns)}
            for role, turns in itertools.groupby(prompt, lambda turn: turn.role)
        ]
        request: dict[str, Any] = {
            "model": model.name,
            "messages": messages,
            "max_tokens": call.max_tokens,
            "temperature": call.temperature,
            "stream_options": {"include_usage": True},
        }
        if call.stop:
            request["stop"] = list(call.stop)
        if call.schema:
            request["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "reply", "schema": call.schema},
            }
        if model.thinks:
            request["extra_body"] = {"chat_template_kwargs": {"enable_thinking": call.think}}
        return request

    async def _open(self, request: dict[str, Any]) -> openai.AsyncStream[ChatCompletionChunk]:
        """Reasoning models refuse some ordinary parameters, and say which."""
        try:
            return cast(Any, await self._completions.create(**request, stream=True))
        except openai.BadRequestError as error:
            if error.param not in ("max_tokens", "temperature", "stop", "stream_options") or error.param not in request:
                raise
            refused = request.pop(error.param)
            if error.param == "max_tokens":
                request["max_completion_tokens"] = refused
            return await self._open(request)

    @contextmanager
    def _faults(self) -> Generator[None]:
        """No cause is chained, since a refusal may quote the key and tracebacks are logged."""
        host = self._client.base_url.netloc.decode()
        advice = "Check that it is running, and the server setting."
        try:
            yield
        except openai.APITimeoutError:
            raise SaysoError(f"The model server at {host} does not answer.", advice) from None
        except (openai.APIConnectionError, httpx2.TransportError):
            raise SaysoError(f"The connection to the model server at {host} failed.", advice) from None
        except openai.APIError as error:
            match error.body:
                case {"message": str(message)}:
                    pass
                case _:
                    message = error.message
            message = mask(message.replace(self._key, "[key]") if self._key else message)
            raise explain(host, getattr(error, "status_code", None), f"{error.type} {error.code}", message) from None
        except (ValueError, TypeError, AttributeError):
            raise SaysoError(f"What answers at {host} is not an OpenAI-compatible server.", advice) from None


def _parameters_in(name: str) -> float | None:
    found = re.search(r"(?<![a-z\d.])(\d+(?:\.\d+)?b|\d{3}m)(?![a-z\d])", name.lower())
    return float(found[1][:-1]) * (1e9 if found[1].endswith("b") else 1e6) if found else None
