"""Every action that has a key, and the user's own choice of keys."""

import difflib
import re
from collections.abc import Mapping
from typing import NamedTuple

from rich.text import Text

from ..core.errors import SaysoError
from .palette import MUTED


class Action(NamedTuple):
    name: str
    key: str
    summary: str


APP_ACTIONS = (
    Action("talk", "ctrl+r", "Talk, even with text in the prompt"),
    Action("stop", "escape", "Stop recording, speech and the turn"),
    Action("next_role", "tab", "Next role, or the one a refusal named"),
    Action("previous_role", "shift+tab", "Previous role"),
    Action("new_line", "ctrl+j", "New line"),
    Action("next_pane", "f6", "Next pane"),
    Action("zoom", "ctrl+o", "Fill the screen with a pane"),
    Action("thinking", "ctrl+t", "Unfold or fold thinking"),
    Action("speak", "ctrl+s", "Spoken replies on or off"),
    Action("send", "ctrl+y", "Send the last reply, as /send does"),
    Action("help", "f1", "Keys and commands"),
    Action("history", "f2", "Past conversations"),
    Action("memory", "f3", "What is remembered"),
    Action("settings", "f4", "Settings"),
    Action("copy", "f5", "Copy the last output"),
    Action("quit", "ctrl+q", "Leave"),
)
CARD_ACTIONS = (
    Action("approve", "y", "Approve"),
    Action("deny", "n", "Deny"),
    Action("reason", "d", "Deny, and say why"),
    Action("edit", "e", "Edit the command or content first"),
    Action("always", "a", "Approve, and stop asking for the like"),
    Action("unconfined", "u", "Run this one command unconfined"),
    Action("deadline", "t", "Change the command's time limit"),
    Action("view", "v", "Fill the screen with the card"),
)
APPROVING = ("approve", "always", "unconfined")
FIXED_KEYS = (
    ("Space", "Talk: tap and tap again, or hold"),
    ("Enter", "Send"),
    ("↑ ↓", "Earlier prompts, or scroll a pane"),
    ("PgUp PgDn", "Scroll"),
    ("Ctrl+C", "Clear the prompt, or stop"),
)

_DEFAULTS = {action.name: action.key for action in APP_ACTIONS + CARD_ACTIONS}
_CARD_KEY = re.compile("[a-zA-Z0-9]")
# Terminals send Ctrl+H, Ctrl+I and Ctrl+M as Backspace, Tab and Enter.
_APP_KEY = re.compile(r"escape|(shift\+)?tab|ctrl\+(?![chim])[a-z]|((ctrl|shift)\+)?f([1-9]|1[0-2])")


class WrongKeyError(SaysoError):
    def __init__(self, entry: str, problem: str, advice: str) -> None:
        super().__init__(problem, advice)
        # Its name in the `keys` table.
        self.entry = entry


class Keymap:
    def __init__(self, chosen: Mapping[str, str]) -> None:
        for name, key in chosen.items():
            _check(name, key)
        self.keys = _DEFAULTS | dict(chosen)
        self._actions: dict[str, str] = {}
        for name, key in self.keys.items():
            if (other := self._actions.setdefault(key, name)) != name:
                entry = name if name in chosen else other
                raise WrongKeyError(
                    entry, f"{key} is the key for both {other} and {name}.", "Give one of them another."
                )

    def app_action(self, key: str) -> str | None:
        return None if _CARD_KEY.fullmatch(key) else self._actions.get(key)

    def card_action(self, key: str) -> str | None:
        return self._actions.get(key) if _CARD_KEY.fullmatch(key) else None

    def label(self, action: str) -> str:
        key = self.keys[action]
        return key if len(key) == 1 else key.replace("escape", "esc").title()


def legend(*entries: tuple[str, str], colour: str = "") -> Text:
    """A row of keys, each with what it does."""
    return Text("  ").join(Text.assemble((key, f"bold {colour}"), (f" {does}", MUTED)) for key, does in entries)


def _check(name: str, key: str) -> None:
    if name not in _DEFAULTS:
        nearest = difflib.get_close_matches(name, _DEFAULTS, n=1, cutoff=0)[0]
        raise WrongKeyError(name, f"keys: there is no action {name}.", f"Did you mean {nearest}?")
    if _CARD_KEY.fullmatch(_DEFAULTS[name]):
        if not _CARD_KEY.fullmatch(key):
            raise WrongKeyError(name, f"keys: {name} cannot be {key!r}.", "A card's key is one letter or digit.")
    elif not _APP_KEY.fullmatch(key):
        raise WrongKeyError(name, f"keys: {name} cannot be {key!r}.", "Use a key such as ctrl+g or f9.")
