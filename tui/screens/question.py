"""Asking for one piece of text, over whatever screen is open."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.screen import ModalScreen

from ...core.errors import SaysoError
from ..blocks import line
from ..editor import Editor
from ..keymap import legend
from ..palette import RED


class Question(ModalScreen[None]):
    """`accept` may refuse the answer with a SaysoError. In a `document`, Enter starts a new line."""

    AUTO_FOCUS = "Editor"
    BINDINGS = [
        Binding("escape", "dismiss", priority=True),
        Binding("ctrl+s", "accept", priority=True),
        Binding("enter", "enter", priority=True),
        Binding("ctrl+j", "put('\\n')", priority=True),
        Binding("tab", "put('\\t')", priority=True),
    ]

    def __init__(self, title: str, text: str, accept: Callable[[str], None], *, document: bool = False) -> None:
        super().__init__(classes="-document" if document else "")
        self._accept, self._document = accept, document
        self.editor = Editor(text)
        self._frame = Container(self.editor)
        self._frame.border_title = line(title, "bold")
        self._frame.border_subtitle = legend(("Ctrl+S" if document else "Enter", "done"), ("Esc", "cancel"))

    def compose(self) -> ComposeResult:
        yield self._frame

    def on_mount(self) -> None:
        if not self._document:
            self.editor.move_cursor(self.editor.document.end)

    def action_put(self, text: str) -> None:
        self.editor.put(text)

    def action_enter(self) -> None:
        if self._document:
            self.editor.put("\n")
        else:
            self.action_accept()

    def action_accept(self) -> None:
        try:
            self._accept(self.editor.text)
        except SaysoError as error:
            self._frame.border_title = line(str(error), RED)
        else:
            self.dismiss()
