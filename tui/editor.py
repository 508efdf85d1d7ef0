"""A plain text box that holds any text and lets none of it reach the terminal as an escape."""

from dataclasses import replace

from rich.text import Text
from textual.binding import Binding
from textual.widgets import TextArea

from ..core.text import visible


class Editor(TextArea):
    # As priority bindings these run in the order pressed, even in a burst.
    BINDINGS = [replace(binding, priority=True) for binding in Binding.make_bindings(TextArea.BINDINGS)]

    def __init__(self, text: str = "") -> None:
        super().__init__(text, compact=True, highlight_cursor_line=False)
        self.cursor_blink = False
        self.match_cursor_bracket = False

    def put(self, text: str) -> None:
        """Insert at the cursor, as typing does."""
        self.replace(text.replace("\r\n", "\n").replace("\r", "\n"), *self.selection, maintain_selection_offset=False)

    def get_line(self, line_index: int) -> Text:
        text = self.document.get_line(line_index)
        if visible(text) != text:
            # One character for one, so that the cursor keeps its place.
            text = "".join(shown if len(shown := visible(character)) == 1 else "�" for character in text)
        return Text(text, end="", no_wrap=True)
