"""The list that opens over the prompt for `@path`, `/command` and `/cd`."""

import re

from rich.text import Text

from ..core.commands import Complete, Send
from ..core.events import Completion, Completions
from ..core.slash import SLASH_COMMANDS
from .blocks import column, line, short_path
from .menu import Menu
from .palette import MUTED
from .prompt import Prompt
from .state import State

_WORD = re.compile(r"\A/cd .*\Z|\A/\S*\Z|(?<![A-Za-z0-9])@\S*\Z")


class CompletionList(Menu[Completion]):
    def __init__(self, state: State, prompt: Prompt, send: Send) -> None:
        super().__init__(_row, id="completions")
        self._state, self._prompt, self._send = state, prompt, send
        self._word: str = ""

    @property
    def is_typed_out(self) -> bool:
        """Whether Enter should send what was typed. A folder need not be a recent one."""
        names_folder = self._word.startswith("/cd ") and self._word != "/cd "
        return not self.index and (names_folder or any(item.text == self._word for item in self.items))

    def follow_prompt(self) -> None:
        # The list would cover a card.
        wanted = not self._state.card and not self._prompt.browsing
        found = _WORD.search(self._prompt.before_cursor[-500:]) if wanted else None
        word = found[0] if found else ""
        if word == self._word:
            return
        self._word, self.index = word, 0
        self.items = self._known() + [item for item in self.items if word[:1] == "@" and item.text.startswith(word)]
        if word and " " not in word:
            self._send(Complete(word=word))

    def offer(self, answer: Completions) -> None:
        if answer.word == self._word:
            self.fill(list({item.text: item for item in self._known() + answer.items}.values()))

    def accept(self) -> None:
        text, (row, end) = self.items[self.index].text, self._prompt.cursor_location
        ending = "" if text.endswith("/") or text.startswith("/cd ") else " "
        start = (row, end - len(self._word))
        self._prompt.replace(text + ending, start, (row, end), maintain_selection_offset=False)

    def redraw(self) -> None:
        self.display = bool(self.items)
        if self.items:
            rows = max(self.screen.size.height // 3, 1)
            self.styles.height = min(len(self.items), rows) + 2
            self.border_subtitle = self.position(rows)
            self.styles.margin = (0, 1, self._prompt.outer_size.height + 3, 1)
            self.draw(rows)

    def _known(self) -> list[Completion]:
        """What needs no answer from the engine, which may still be starting."""
        if self._word.startswith("/cd "):
            wanted = self._word.removeprefix("/cd ")
            projects = map(short_path, self._state.recent_projects)
            return [Completion(text=f"/cd {project}") for project in projects if wanted in project]
        commands = [Completion(text=f"/{slash.name}", detail=slash.summary) for slash in SLASH_COMMANDS]
        return [command for command in commands if self._word and command.text.startswith(self._word)]


def _row(item: Completion) -> Text:
    name = line(item.text)
    return Text.assemble(column(item.text, max(name.cell_len + 2, 12)), line(item.detail, MUTED))
