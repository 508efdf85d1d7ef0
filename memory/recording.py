"""A running turn's events, made fit to store: masked, bounded, and with streamed pieces joined."""

import json

from pydantic import JsonValue

from ..core import events as e
from ..core.secrets import MASK, is_labelled_secret
from .store import storable

# Of any one reply, preview or output. It is what a conversation shows when it is opened again.
LONGEST_STRING = 20_000
STORED = (
    *(e.TurnStarted, e.Plan, e.ApprovalRequested, e.ApprovalResolved),
    *(e.ToolStarted, e.ToolFinished, e.Notice, e.TurnEnded),
)


def fit(text: str) -> str:
    # Masking comes before the last cut, which might otherwise leave half a key that no longer looks like one.
    text = storable(text[: 2 * LONGEST_STRING])
    return text if len(text) <= LONGEST_STRING else f"{text[:LONGEST_STRING]}\n…"


def stored_json(event: e.Event) -> str:
    return json.dumps(_fitted("", event.model_dump()), ensure_ascii=False, default=str)


def _fitted(name: str, value: JsonValue) -> JsonValue:
    match value:
        case str():
            return MASK if is_labelled_secret(name, value) else fit(value)
        case list():
            return [_fitted(name, item) for item in value]
        case dict():
            return {key: _fitted(key, item) for key, item in value.items()}
        case _:
            return value


class Stream:
    """The pieces of a reply or an output. A key may be split between them, so only the whole can be masked."""

    def __init__(self) -> None:
        self._reply = ""
        self._outputs: dict[str, str] = {}

    def add(self, event: e.Text | e.ToolOutput) -> None:
        if isinstance(event, e.Text):
            self._reply += event.delta
        else:
            self._outputs[event.id] = (self._outputs.get(event.id, "") + event.text)[-2 * LONGEST_STRING :]

    def take(self) -> list[e.Event]:
        taken: list[e.Event] = [e.ToolOutput(id=id, text=_end_of(text)) for id, text in self._outputs.items()]
        if self._reply:
            taken.append(e.Text(delta=self._reply))
        self._reply, self._outputs = "", {}
        return taken


def _end_of(output: str) -> str:
    output = storable(output)
    return output if len(output) <= LONGEST_STRING else f"…{output[1 - LONGEST_STRING :]}"
