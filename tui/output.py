"""The Output pane: what tools print, and files as they are drafted. It keeps only the latest lines."""

from pathlib import PurePath

from rich.text import Text

from ..core import events
from ..core.settings import Settings
from .blocks import Block, line
from .code import code_blocks, pieces
from .palette import MUTED
from .pane import Pane

_MOST_CHARACTERS = 2_000_000


class Output(Pane):
    def __init__(self, settings: Settings) -> None:
        super().__init__("Output")
        self._settings = settings
        self._started: events.ToolStarted | None = None
        self._source = self._language = self._unsettled = self._backticks = ""
        self._dropped = False
        self.latest = ""
        # Whether the last turn had any output; on a small screen the pane shrinks if not.
        self.fresh = False

    def apply(self, event: events.Event) -> None:
        match event:
            case events.ConversationOpened(earlier=False):
                self.blocks, self.top, self.fresh, self._dropped = [], None, False, False
                self._source = self._unsettled = self.latest = ""
                for past in event.events:
                    self.apply(past)
            case events.TurnStarted():
                self.fresh, self._source = False, ""
            case events.ToolStarted():
                self._started = event
            case events.ToolOutput():
                started = self._started if self._started and self._started.id == event.id else None
                if event.id != self._source:
                    self._begin(event.id, started.title if started else "Output", started and started.path)
                self._add(event.text)
            case events.Drafting():
                if (source := f"draft {event.step}") != self._source:
                    self._begin(source, f"Writing {event.path}", event.path)
                    self.top, self._backticks = None, ""
                # Backticks wait for what follows them. The model's closing fence is no part of the file.
                text = self._backticks + event.delta
                self._add(shown := text.rstrip("`"))
                self._backticks = text[len(shown) :]
            case _:
                pass

    def redraw(self) -> None:
        # The last piece may still grow.
        self._settle(len(self._unsettled) - len("".join(pieces(self._unsettled)[-1:])))
        self.tail = list(code_blocks(self._unsettled, self._language))
        self._keep_to_limit()
        self.title = f"Output · last {self._settings.output_lines:,} lines" if self._dropped else "Output"
        if not self.blocks and not self.tail:
            self.tail = [Block(Text("Nothing has run yet.", MUTED))]
        self.set_class(self.fresh, "-fresh")
        super().redraw()

    def _begin(self, source: str, title: str, path: str | None) -> None:
        self._settle(len(self._unsettled))
        self._source, self._language = source, PurePath(path or "").suffix.removeprefix(".")
        self.latest, self.fresh = "", True
        self.blocks.append(Block(line(title, f"bold {MUTED}"), "▸", gap=bool(self.blocks)))
        # A file is read from its top; a command is followed to its end.
        self.top = (len(self.blocks) - 1, int(self.blocks[-1].gap)) if path else None

    def _add(self, text: str) -> None:
        self.latest = (self.latest + text)[-_MOST_CHARACTERS:]
        waiting = (self._unsettled + text)[-_MOST_CHARACTERS:].replace("\r\n", "\n")
        limit = self._settings.output_lines + waiting.endswith("\n")
        if waiting.count("\n") >= limit:
            waiting = waiting[len(waiting.rsplit("\n", limit)[0]) + 1 :]
            self.drop_first(len(self.blocks))
            self._dropped = True
        self._unsettled = waiting

    def _settle(self, length: int) -> None:
        self.blocks += code_blocks(self._unsettled[:length], self._language)
        self._unsettled = self._unsettled[length:]

    def _keep_to_limit(self) -> None:
        extra = sum(block.lines for block in self.blocks) + self._unsettled.count("\n") - self._settings.output_lines
        count = 0
        while extra > 0 and count < len(self.blocks):
            extra -= self.blocks[count].lines
            count += 1
        self.drop_first(count)
        self._dropped |= count > 0
