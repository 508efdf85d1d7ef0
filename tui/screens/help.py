"""The help screen: every key, as it is bound now, and every command."""

from collections.abc import Iterable

from rich.console import Group
from rich.table import Column, Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, VerticalScroll
from textual.screen import Screen
from textual.widgets import Static

from ...core.slash import SLASH_COMMANDS
from ..keymap import APP_ACTIONS, CARD_ACTIONS, FIXED_KEYS, Action, Keymap, legend
from ..palette import AMBER, BLUE, TEAL

_IN_THE_PROMPT = (("!COMMAND", "Propose a shell command"), ("@PATH", "Name a file"))


class HelpScreen(Screen[None], inherit_bindings=False):
    AUTO_FOCUS = "VerticalScroll"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (132, "-wide")]
    BINDINGS = [Binding("escape,f1,q", "dismiss", priority=True)]

    def __init__(self, keymap: Keymap) -> None:
        super().__init__()
        self._keymap = keymap

    def compose(self) -> ComposeResult:
        commands = [(f"/{slash.name} {slash.argument}", slash.summary) for slash in SLASH_COMMANDS]
        keys = _section("Keys", [*FIXED_KEYS, *self._bound(APP_ACTIONS)], BLUE, 12)
        card = _section("On a card, pressed alone", self._bound(CARD_ACTIONS), AMBER, 12)
        with VerticalScroll() as frame, Container():
            frame.border_title = "Help"
            frame.border_subtitle = legend(("↑ ↓", "scroll"), ("Esc", "back"))
            yield Static(Group(keys, card), id="keys")
            yield Static(_section("In the prompt", [*_IN_THE_PROMPT, *commands], TEAL, 22))

    def _bound(self, actions: Iterable[Action]) -> list[tuple[str, str]]:
        return [(self._keymap.label(action.name), action.summary) for action in actions]


def _section(title: str, rows: Iterable[tuple[str, str]], colour: str, width: int) -> Group:
    table = Table.grid(Column(width=width, style=colour), Column())
    for key, summary in rows:
        table.add_row(Text(key), Text(summary))
    return Group(Text(f"\n{title}", "bold"), table)
