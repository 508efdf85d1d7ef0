"""Code, diffs and output: every character shown, folded to fit, and coloured a piece at a time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from ..core.text import visible
from .blocks import Block
from .folding import folds
from .palette import GREEN, MUTED, RED

PIECE_LINES = 30
_PIECE = re.compile(rf"(?:[^\n]{{0,400}}\n){{1,{PIECE_LINES}}}|[^\n]{{1,4000}}\n?")
_FILE_NAMES = re.compile(r"^--- (a/.*|/dev/null)\n\+\+\+ .*\n@@", re.MULTILINE)
_DIFF_COLOURS = {"+": GREEN, "-": RED, "@": MUTED, "\\": MUTED}


@dataclass(frozen=True)
class Code:
    text: str
    # A language's name or file extension.
    language: str = ""
    gutter: str = " "
    # Whether it starts in the middle of a very long line.
    continued: bool = False

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for number, row in enumerate(self._coloured()):
            row.expand_tabs(4)
            for fold, part in enumerate(row.divide(folds(row.plain, max(options.max_width - 2, 2)))):
                gutter = "↳" if fold or (self.continued and not number) else self.gutter
                yield Text.assemble((f"{gutter} ", MUTED), part, no_wrap=True)

    def _coloured(self) -> list[Text]:
        text = visible(self.text.removesuffix("\n"))
        rows = text.split("\n")
        if not self.language or self.continued:
            return [Text(row) for row in rows]
        if self.language == "diff":
            coloured = [Text(row, _DIFF_COLOURS.get(row[:1], "")) for row in rows]
            for names in _FILE_NAMES.finditer(text):
                first = text.count("\n", 0, names.start())
                coloured[first].style = coloured[first + 1].style = MUTED
            return coloured
        from .highlight import highlight

        return list(highlight(text, self.language).split(allow_blank=True))


def pieces(text: str) -> list[str]:
    """The text in parts that are each quick to draw."""
    return _PIECE.findall(text)


def code_blocks(text: str, language: str = "", gutter: str = " ") -> Iterator[Block]:
    continued = False
    for piece in pieces(text):
        yield Block(Code(piece, language, gutter, continued), lines=piece.count("\n") or PIECE_LINES)
        continued = not piece.endswith("\n")
