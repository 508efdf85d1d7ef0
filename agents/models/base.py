"""What the rest of Sayso knows about a language model and its server."""

from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

from ...core.errors import SaysoError
from ...core.events import Emit, ModelEntry, Tokens

# How long a server may take over a question that needs no model.
ANSWER_SECONDS = 15


def offsite_note(host: str | None) -> str:
    return f"sends the conversation to {host}" if host else ""


class NotInstalledError(SaysoError):
    def __init__(self) -> None:
        super().__init__("Ollama is not installed.", "Run `sayso setup` to install it without root.")


class MissingModelError(SaysoError):
    def __init__(self, name: str) -> None:
        super().__init__(f"The model {name} is not installed.", f"Get it with /model or `sayso setup --model {name}`.")


class Turn(NamedTuple):
    """One message of a prompt."""

    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class ModelInfo:
    # As the user gave it.
    name: str
    # The tokens that one call may use, prompt and reply together.
    context: int
    # Whether it is large enough to be trusted with choosing among all the tools.
    capable: bool
    thinks: bool = False
    # Where the conversation goes, when it leaves this machine.
    offsite: str | None = None


@dataclass(frozen=True)
class Call:
    prompt: Sequence[Turn]
    max_tokens: int
    schema: dict[str, Any] | None = None
    # The reply's first characters, which the stream does not repeat. Not every server can honour it.
    opening: str = ""
    stop: tuple[str, ...] = ()
    think: bool = False
    temperature: float = 0
    # Code and edits must be free to repeat what they have just read or written.
    exact: bool = False

    @property
    def prompt_bytes(self) -> int:
        return sum(len(turn.content.encode(errors="replace")) for turn in self.prompt)

    def opened(self) -> Sequence[Turn]:
        """The prompt, ending in the opening. A schema's grammar starts from nothing, and thinking has to come first."""
        usable = self.opening and not self.schema and not self.think
        return [*self.prompt, Turn("assistant", self.opening)] if usable else self.prompt


@dataclass(frozen=True)
class Chunk:
    text: str = ""
    thinking: str = ""
    # Set on the last chunk only.
    tokens: Tokens | None = None
    # Whether the reply ended because it reached `max_tokens`.
    cut_off: bool = False


class ModelServer(Protocol):
    address: str

    async def describe(self, name: str) -> ModelInfo: ...

    async def models(self) -> list[ModelEntry]: ...

    async def download(self, name: str, emit: Emit) -> None: ...

    def stream(self, model: ModelInfo, call: Call) -> AsyncGenerator[Chunk]: ...

    async def unload(self, model: ModelInfo) -> None: ...

    async def close(self) -> None: ...
