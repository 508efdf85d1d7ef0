"""How a conversation's events read in the transcript, live and replayed alike."""

import re
from dataclasses import dataclass

from rich.text import Text

from ..core import events
from ..core.text import visible
from .blocks import Block, day, line, words
from .code import pieces
from .palette import AMBER, MUTED, RED, STATUS_MARKS, role_colour
from .reply import Reply

_NOTICE_MARKS = {"info": ("·", MUTED), "warning": ("!", AMBER), "error": ("✗", RED)}
# A step's summary is in English. Its Chinese twin, which follows it, takes its place.
_DONE = re.compile(r"\s*已[^\n]+。")
# What a turn says for itself when nothing else has said how it ended.
_ENDINGS = {
    "denied": "Denied.",
    "failed": "That failed.",
    "interrupted": "Stopped.",
    "timed_out": "That ran out of time.",
    "not_heard": "Didn't catch that.",
}


@dataclass
class Thought:
    text: str = ""
    unfolded: bool = False

    def __rich__(self) -> Text:
        if self.unfolded:
            return words(self.text.strip(), f"italic {MUTED}")
        return line(f"Thinking, folded ({len(self.text):,} characters)", f"italic {MUTED}")


class Entries:
    """Turns events into blocks."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        # The first block of each turn.
        self.turns: list[Block] = []
        self.reply = Reply(self.blocks)
        self._resolved: dict[str, str] = {}
        self._last: events.Event | None = None
        self._explained = False

    def add(self, event: events.Event) -> None:
        match event:
            case events.Heard(final=True, held=False):
                self._resolved = event.resolved
                return
            case events.Heard(final=True):
                self._names(event.resolved)
                self._explained = True
            case events.TurnStarted():
                self._request(event)
            case events.Recalled():
                for memory in event.memories:
                    self._put(line(f"{day(memory.created)} · {memory.text}", MUTED), "↺")
            case events.Thinking():
                self._think(event.delta)
            case events.Text() if isinstance(self._last, events.ToolFinished) and _DONE.fullmatch(event.delta):
                self.blocks[-1].replace(words(event.delta.strip().replace("`", ""), MUTED))
            case events.Text():
                if not (news := self._news(event.delta)):
                    return
                self.reply.feed(news)
                self._explained = False
            case events.ToolFinished():
                mark, colour = STATUS_MARKS[event.status]
                self._put(words(event.summary or event.status.replace("_", " ").capitalize(), MUTED), mark, colour)
                self._explained = event.status != "done"
            case events.Notice() if event != self._last and self._news(event.message):
                mark, colour = _NOTICE_MARKS[event.level]
                self._put(words(event.message, colour), mark, colour, gap=True)
                self._explained = True
            case events.TurnEnded():
                self._end(event.status)
            case _:
                return
        self._last = event

    def _news(self, text: str) -> str:
        """For clients that show no steps, the engine repeats a step's summary. Here it is already on screen."""
        if not isinstance(self._last, events.ToolFinished):
            return text
        first, _, rest = text.lstrip().partition("\n\n")
        return rest if _repeats(first, self._last.summary) else text

    def _request(self, event: events.TurnStarted) -> None:
        self.reply.close()
        first, *rest = pieces(event.text) or [""]
        mark = "●" if event.spoken else "❯"
        self._put(words(first.removesuffix("\n"), "bold"), mark, f"bold {role_colour(event.role)}", gap=True)
        self.turns.append(self.blocks[-1])
        self.blocks += [Block(words(piece.removesuffix("\n"), "bold"), " ") for piece in rest]
        self._names(self._resolved)
        self._resolved, self._explained = {}, False

    def _names(self, resolved: dict[str, str]) -> None:
        for heard, name in resolved.items():
            self._put(words(f"“{heard}” → {name}", MUTED), " ")

    def _think(self, delta: str) -> None:
        if not (self.blocks and isinstance(thought := self.blocks[-1].content, Thought)):
            self._put(thought := Thought(), "▸")
        thought.text += delta
        self.blocks[-1].replace(thought)

    def _end(self, status: events.TurnStatus) -> None:
        self.reply.end()
        replied = status != "interrupted" and isinstance(self._last, events.Text)
        if status != "done" and not self._explained and not replied:
            self._put(words(_ENDINGS[status], MUTED), "·", gap=True)
        self._explained = False

    def _put(self, content: Text | Thought, mark: str, colour: str = MUTED, *, gap: bool = False) -> None:
        self.reply.close()
        self.blocks.append(Block(content, mark, colour, gap))


def _repeats(sentence: str, summary: str) -> bool:
    """Markup and punctuation aside, whether the sentence is the summary, perhaps after a lead-in and a colon."""
    tail = re.split("[:：]", sentence, maxsplit=1)[-1]
    known, whole, end = (re.sub(r"\W", "", visible(text)) for text in (summary, sentence, tail))
    return bool(known) and (whole.startswith(known) if summary.endswith("…") else known in (whole, end))
