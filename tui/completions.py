"""The list that opens over the prompt for `@path`, `/command` and `/cd`."""

import re

from rich.text import Text

from ..core.commands import Complete, Send
from ..core.events import Completion, Completions
from ..core.slash import SLASH_COMMANDS
from .bars import Sign
from .blocks import line, short_path
from .palette import MUTED, role_colour
from .prompt import Prompt
from .state import State

_WORD = re.compile(r"\A/cd .*\Z|\A/\S*\Z|(?<![A-Za-z0-9])@\S*\Z")
_ROWS = 6


class CompletionList(Sign):
    def __init__(self, state: State, prompt: Prompt, send: Send) -> None:
        super().__init__(id="completions")
        self._state, self._prompt, self._send = state, prompt, send
        self._word = ""
        self._chosen = 0
        self.items: list[Completion] = []

    @property
    def is_typed_out(self) -> bool:
        return not self._chosen and any(item.text == self._word for item in self.items)

    def follow_prompt(self) -> None:
        found = None if self._prompt.browsing else _WORD.search(self._prompt.before_cursor[-500:])
        word = found[0] if found else ""
        if word == self._word:
            return
        self._word, self._chosen = word, 0
        self.items = self._known() + [item for item in self.items if word[:1] == "@" and item.text.startswith(word)]
        if word and " " not in word:
            self._send(Complete(word=word))

    def offer(self, answer: Completions) -> None:
        if answer.word == self._word:
            self.items = list({item.text: item for item in self._known() + answer.items}.values())
            self._chosen = min(self._chosen, max(len(self.items) - 1, 0))

    def step(self, by: int) -> None:
        self._chosen = (self._chosen + by) % len(self.items)

    def accept(self) -> None:
        text, (row, column) = self.items[self._chosen].text, self._prompt.cursor_location
        ending = "" if text.endswith("/") or text.startswith("/cd ") else " "
        start = (row, column - len(self._word))
        self._prompt.replace(text + ending, start, (row, column), maintain_selection_offset=False)

    def close(self) -> None:
        self.items = []

    def redraw(self) -> None:
        self.display = bool(self.items)
        if not self.items:
            return
        first = max(self._chosen - _ROWS + 1, 0)
        names = [line(item.text) for item in self.items]
        width = max(name.cell_len for name in names) + 2
        rows: list[Text] = []
        for index, item in enumerate(self.items[first : first + _ROWS], first):
            chosen = index == self._chosen
            name = names[index].plain + " " * (width - names[index].cell_len)
            style = f"bold {role_colour(self._state.role)}" if chosen else ""
            rows.append(Text.assemble((("❯ " if chosen else "  ") + name, style), line(item.detail, MUTED)))
        self.styles.height = len(rows) + 2
        self.styles.margin = (0, 1, self._prompt.outer_size.height + 3, 1)
        self.show(Text("\n").join(rows))

    def _known(self) -> list[Completion]:
        """What needs no answer from the engine, which may still be starting."""
        if self._word.startswith("/cd "):
            wanted = self._word.removeprefix("/cd ")
            projects = map(short_path, self._state.recent_projects)
            return [Completion(text=f"/cd {project}") for project in projects if wanted in project]
        commands = [Completion(text=f"/{slash.name}", detail=slash.summary) for slash in SLASH_COMMANDS]
        return [command for command in commands if self._word and command.text.startswith(self._word)]
