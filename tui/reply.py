"""A reply as it streams. Finished paragraphs are set aside, so that a new word redraws only the last one."""

import re
from dataclasses import dataclass

from rich.console import RenderableType

from ..core.text import visible
from .blocks import Block
from .code import PIECE_LINES, Code

_FENCE = re.compile(r"(`{3,}|~{3,})\s*([\w+#-]*)[^`]*")


@dataclass(frozen=True)
class _Prose:
    source: str

    def __rich__(self) -> RenderableType:
        from .markdown import SafeMarkdown

        return SafeMarkdown(visible(self.source))


class Reply:
    def __init__(self, settled: list[Block]) -> None:
        self._settled = settled
        self._lines: list[str] = []
        self._partial = ""
        self._fence = ""
        self._language = ""
        self._gap = True

    def feed(self, delta: str) -> None:
        *whole, self._partial = (self._partial + delta).split("\n")
        for line in whole:
            self._take(line.removesuffix("\r"))

    def close(self) -> None:
        if self._partial:
            self.feed("\n")
        self._settle(gap_after=True)

    def end(self) -> None:
        """A reply that was stopped inside a code block must not make code of the next."""
        self.close()
        self._fence = ""

    def unsettled(self) -> list[Block]:
        is_fence = self._partial.startswith(("```", "~~~"))
        return self._blocks([*self._lines, self._partial] if self._partial and not is_fence else self._lines)

    def _take(self, line: str) -> None:
        full = len(self._lines) >= PIECE_LINES
        if self._fence:
            if line.strip().startswith(self._fence) and not line.strip().strip(self._fence[0]):
                self._settle(gap_after=True)
                self._fence = ""
                return
            if full:
                self._settle(gap_after=False)
        elif fence := _FENCE.fullmatch(line):
            self._settle(gap_after=True)
            self._fence, self._language = fence.groups()
            return
        elif self._lines and line[:1].strip():
            after_blank = not self._lines[-1].strip()
            if after_blank or (full and "|" not in line):
                self._settle(gap_after=after_blank)
        self._lines.append(line)

    def _settle(self, *, gap_after: bool) -> None:
        self._settled += self._blocks(self._lines)
        self._lines, self._gap = [], gap_after

    def _blocks(self, lines: list[str]) -> list[Block]:
        source = "\n".join(lines)
        if not source.strip():
            return []
        content = Code(source + "\n", self._language, "│") if self._fence else _Prose(source)
        return [Block(content, " ", gap=self._gap)]
