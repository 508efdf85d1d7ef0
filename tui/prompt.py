"""The prompt, with its history."""

from .editor import Editor

_KEPT = 500


class Prompt(Editor):
    def __init__(self) -> None:
        super().__init__()
        self.earlier: list[str] = []
        # What was heard, while those words wait here to be checked.
        self.heard: str | None = None
        self._back = 0
        self._draft = ""

    @property
    def before_cursor(self) -> str:
        return self.get_text_range((0, 0), self.cursor_location)

    @property
    def browsing(self) -> bool:
        return self._back > 0 and self.text == self.earlier[-self._back]

    def load_history(self, earlier: list[str]) -> None:
        # The way back to the draft is counted in the history that was there when it was left.
        if not self._back:
            self.earlier = list(earlier)

    def fill(self, text: str) -> None:
        self.replace(text, (0, 0), self.document.end, maintain_selection_offset=False)

    def take(self) -> str:
        """Empty the prompt into its history."""
        text = self.text
        if text.strip() and self.earlier[-1:] != [text]:
            self.earlier = [*self.earlier[-_KEPT:], text]
        self._back, self.heard = 0, None
        self.load_text("")
        return text

    def browse(self, key: str) -> bool:
        """Show an earlier or later prompt, if the key would otherwise leave the text."""
        if key == "up" and self.navigator.is_first_wrapped_line(self.cursor_location):
            back = self._back + 1
        elif key == "down" and self.navigator.is_last_wrapped_line(self.cursor_location):
            back = self._back - 1
        else:
            return False
        if not 0 <= back <= len(self.earlier):
            return False
        if not self._back:
            self._draft = self.text
        self._back, self.heard = back, None
        self.fill(self.earlier[-back] if back else self._draft)
        return True
