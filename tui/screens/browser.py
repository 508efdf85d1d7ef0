"""What the memory, history, model and settings screens share: a search box, a list, details and keys."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

from rich.text import Text
from textual import getters
from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.screen import Screen

from ...core.events import Event
from ..bars import Sign
from ..editor import Editor
from ..keymap import legend
from ..menu import Menu
from ..palette import MUTED, RED
from .question import Question

T = TypeVar("T")


class Browser(Screen[None], Generic[T], inherit_bindings=False):
    if TYPE_CHECKING:
        app = getters.app(App[None])

    AUTO_FOCUS = "Editor"
    BINDINGS = [
        Binding("escape", "back", priority=True),
        Binding("enter", "choose", priority=True),
        Binding("up", "step(-1)", priority=True),
        Binding("down", "step(1)", priority=True),
        Binding("pageup", "step(-10)", priority=True),
        Binding("pagedown", "step(10)", priority=True),
    ]
    KEYS: ClassVar[tuple[tuple[str, str], ...]]
    EMPTY = "Nothing matches."

    def __init__(self) -> None:
        super().__init__()
        self.search = Editor()
        self.search.placeholder = " Type to search"
        self.menu = Menu(self.row)
        self.frame = Container()
        self.heading = self.TITLE
        self._details = Sign(id="details")
        self._searched = ""
        self._listed = False
        self._deleting: Callable[[T], None] | None = None

    def row(self, item: T) -> Text:
        raise NotImplementedError

    def details(self, item: T) -> Text:
        raise NotImplementedError

    def choose(self, item: T) -> None:
        raise NotImplementedError

    def look_up(self) -> None:
        """Get `list_items` called with what matches the search."""
        raise NotImplementedError

    def apply(self, event: Event) -> None:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with self.frame:
            yield self.search
            yield self.menu
            yield self._details

    def on_mount(self) -> None:
        self.redraw()
        self.look_up()

    def on_resize(self) -> None:
        self.call_after_refresh(self.redraw)

    def on_text_area_changed(self) -> None:
        """Also called before a key acts on the list, which in a burst comes ahead of this message."""
        if self.search.text != self._searched:
            self._searched, self.menu.index, self._deleting = self.search.text, 0, None
            self.redraw()
            self.look_up()

    def list_items(self, items: Sequence[T]) -> None:
        self._listed, self._deleting = True, None
        self.menu.fill(items)
        self.redraw()

    def redraw(self) -> None:
        item, height = self.menu.chosen, max(self.menu.size.height, 1)
        self.frame.border_title = " · ".join(filter(None, [self.heading, self.menu.position(height)]))
        keys = (("Enter", "delete"), ("Esc", "keep")) if self._deleting else (*self.KEYS, ("Esc", "back"))
        self.frame.border_subtitle = legend(*keys)
        if item is None:
            self.menu.show(Text(f"  {self.EMPTY if self._listed else 'Looking…'}", MUTED))
            self._details.show(Text())
            return
        self.menu.draw(height)
        warning = Text("Delete this for good?\n" if self._deleting else "", f"bold {RED}")
        self._details.show(Text.assemble(warning, self.details(item)))

    def ask(self, title: str, text: str, accept: Callable[[str], None]) -> None:
        question = Question(title, text, accept)
        question.add_class("-over-list")
        self.app.push_screen(question)

    def ask_to_delete(self, delete: Callable[[T], None]) -> None:
        """Enter then confirms. It is a different key, so that one held down deletes nothing."""
        self.on_text_area_changed()
        self._deleting = delete
        self.redraw()

    def action_step(self, by: int) -> None:
        self.on_text_area_changed()
        self._deleting = None
        self.menu.step(by)
        self.redraw()

    def action_choose(self) -> None:
        self.on_text_area_changed()
        delete, self._deleting = self._deleting, None
        if (item := self.menu.chosen) is None:
            return
        if delete:
            delete(item)
            self.look_up()
        else:
            self.choose(item)

    def action_back(self) -> None:
        if self._deleting:
            self.action_step(0)
        else:
            self.dismiss()
