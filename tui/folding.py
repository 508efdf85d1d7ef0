"""Where a line that is too long for its pane is folded."""

import re

from rich.cells import cell_len, chop_cells

from ..core.text import HAN

# Room in a row for characters that have no width.
_ACCENTS = 8
_CHINESE = re.compile(f"[{HAN}\u3001-\u303f\uff01-\uff5e]")
# A row of nothing but indentation and a diff's or a list's mark would be wasted.
_MARGIN = re.compile(r"[+-]? *(?:[-*] )?")


def folds(line: str, width: int) -> list[int]:
    """Where each row after the first starts. No character is dropped: the space at a fold ends its row."""
    cuts: list[int] = []
    start = 0
    while True:
        # Only a window, so that the work does not grow with what is left of the line.
        ahead = line[start : start + 2 * width + 1]
        edge = width if ahead.isascii() else len(chop_cells(ahead[: width + _ACCENTS], width)[0]) or 1
        if start + edge >= len(line):
            return cuts
        start += _before_the_word(ahead, edge, width)
        cuts.append(start)


def _before_the_word(text: str, edge: int, width: int) -> int:
    """The start of the word that meets the edge, or the edge if that is in Chinese or a word too long for any row."""
    cut = text.rfind(" ", 0, edge) + 1
    fits = cell_len(text[cut:].partition(" ")[0]) <= width
    return (
        cut if fits and not _MARGIN.fullmatch(text, 0, cut) and not _CHINESE.search(text[edge - 1 : edge + 1]) else edge
    )
