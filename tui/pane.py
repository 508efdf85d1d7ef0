"""A titled pane. It draws only the blocks in view and repaints only changed rows, however much it holds."""

from itertools import zip_longest

from rich.style import Style
from textual import events
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from .blocks import Block

# A block's index, and a row in that block.
Place = tuple[int, int]


class Pane(Widget, can_focus=True):
    ALLOW_SELECT = False
    # The most rows that it asks for where its height follows its content.
    TALLEST = 40

    def __init__(self, title: str) -> None:
        super().__init__(id=title.lower())
        self.title = title
        self.border_title = f" {title} "
        self.more = "more ↓"
        self.blocks: list[Block] = []
        # Shown after the blocks, and replaced as a whole.
        self.tail: list[Block] = []
        # None follows the end.
        self.top: Place | None = None
        self.at_start = self.at_end = True
        self._view: list[Strip] = []
        self._row_style = Style()

    def content(self) -> list[Block]:
        return self.blocks + self.tail

    def redraw(self) -> None:
        width, height = self.size
        if not width or not height:
            return
        blocks = self.content()
        last = self._last_top(blocks)
        top = min(self.top or last, last)
        self.at_start, self.at_end = top == (0, 0), top == last
        before, self._view = self._view, _rows(blocks, top, width, height)
        for y, (old, new) in enumerate(zip_longest(before, self._view)):
            if old is not new and (old is None or new is None or old != new):
                self.refresh(Region(0, y, width, 1))
        self.label()

    def label(self) -> None:
        title = f" {self.title} " if self.at_end else f" {self.title} · {self.more} "
        if self.border_title != title:
            self.border_title = title

    def move(self, key: str) -> bool:
        """Scroll, if the key is one that scrolls."""
        page = max(self.size.height - 1, 1)
        steps = {"up": -1, "down": 1, "pageup": -page, "pagedown": page}
        if key in steps:
            blocks = self.content()
            last = self._last_top(blocks)
            top = _moved(blocks, min(self.top or last, last), steps[key], self.size.width)
            self.top = top if top < last else None
        elif key in ("home", "end"):
            self.top = (0, 0) if key == "home" else None
        else:
            return False
        self.redraw()
        return True

    def drop_first(self, count: int) -> None:
        del self.blocks[:count]
        if self.top:
            self.top = max((self.top[0] - count, self.top[1]), (0, 0))

    def render_lines(self, crop: Region) -> list[Strip]:
        # Textual works it out anew, from every ancestor, each time that it is asked.
        self._row_style = self.rich_style
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        row = self._view[y] if y < len(self._view) else Strip.blank(0)
        return row.adjust_cell_length(self.size.width).apply_style(self._row_style)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(_rows(self.content(), (0, 0), width, self.TALLEST))

    def on_resize(self) -> None:
        self.redraw()

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.move("up")

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.move("down")

    def _last_top(self, blocks: list[Block]) -> Place:
        return _moved(blocks, (len(blocks), 0), -self.size.height, self.size.width)


def _moved(blocks: list[Block], place: Place, by: int, width: int) -> Place:
    index, row = place[0], place[1] + by
    while row < 0 and index > 0:
        index -= 1
        row += len(blocks[index].rows(width))
    while index < len(blocks) and row >= (height := len(blocks[index].rows(width))):
        index, row = index + 1, row - height
    return index, max(row, 0)


def _rows(blocks: list[Block], top: Place, width: int, height: int) -> list[Strip]:
    index, skip = top
    rows: list[Strip] = []
    while index < len(blocks) and len(rows) < skip + height:
        rows += blocks[index].rows(width)
        index += 1
    return rows[skip : skip + height]
