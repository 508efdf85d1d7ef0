"""The pieces that panes are made of. Outside text becomes harmless here, and is never read as markup."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from rich.console import Console, RenderableType
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from rich.theme import Theme
from textual.strip import Strip

from ..core.text import HAN, visible
from .palette import BLUE, MUTED, TEAL

# Rich breaks lines only at white space. This character counts as white space and has no width.
_BREAK = "\x1f"
_BREAKABLE = re.compile(f"(?<=[{HAN}，。、；：！？）”》])(?=[^\\s，。、；：！？）”》,.;:!?)])")
_MARKDOWN_STYLES = {
    "code": TEAL,
    "block_quote": f"italic {MUTED}",
    "list": "none",
    "item.bullet": MUTED,
    "item.number": MUTED,
    "hr": MUTED,
    "h1": "bold underline",
    "h2": "bold",
    "h3": "bold",
    "h4": "bold italic",
    "link": BLUE,
    "link_url": MUTED,
    "table.border": MUTED,
    "table.header": "bold",
}
_CONSOLE = Console(
    theme=Theme({f"markdown.{name}": style for name, style in _MARKDOWN_STYLES.items()}),
    markup=False,
    emoji=False,
    highlight=False,
    tab_size=4,
)


def breakable(text: str) -> str:
    """Harmless text for a block, which may wrap between Chinese characters."""
    return _BREAKABLE.sub(_BREAK, visible(text))


def words(text: str, style: str = "") -> Text:
    """Running text for a block."""
    return Text(breakable(text), style)


def line(text: str, style: str = "") -> Text:
    """Harmless text on one line, cut where it does not fit."""
    return Text.assemble((" ".join(visible(text[:500]).split()), style), no_wrap=True, overflow="ellipsis")


def column(text: str, width: int, style: str = "") -> Text:
    """A line of exactly this width, with room before the next column."""
    cell = line(text, style)
    cell.truncate(width - 1, overflow="ellipsis", pad=True)
    return cell + " "


def day(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d}"


def short_path(path: str) -> str:
    home = Path.home()
    return str("~" / Path(path).relative_to(home)) if Path(path).is_relative_to(home) else path


@dataclass(eq=False)
class Block:
    """Drawn only when it comes into view, and once for each width."""

    content: RenderableType
    # Hangs to the left of the first row.
    mark: str = ""
    colour: str = MUTED
    gap: bool = False
    # Its share of a pane's limit on lines.
    lines: int = 1
    _drawn: tuple[int, list[Strip]] | None = field(default=None, init=False)

    def rows(self, width: int) -> list[Strip]:
        if self._drawn is None or self._drawn[0] != width:
            self._drawn = width, self._draw(width)
        return self._drawn[1]

    def replace(self, content: RenderableType) -> None:
        self.content, self._drawn = content, None

    def _draw(self, width: int) -> list[Strip]:
        indent = len(self.mark) + 1 if self.mark else 0
        options = _CONSOLE.options.update(width=max(width - indent, 4))
        rows = [Strip.blank(0)] if self.gap else []
        margin = Segment(self.mark.ljust(indent), Style.parse(self.colour))
        for segments in _CONSOLE.render_lines(self.content, options, pad=False):
            rows.append(Strip([margin, *(Segment(text.replace(_BREAK, ""), style) for text, style, _ in segments)]))
            margin = Segment(" " * indent)
        return rows
