"""Answering a card. A letter counts only when it is pressed alone, with a pause before it and after it."""

from functools import partial
from typing import TYPE_CHECKING, Any

from textual.events import Key

from ..core.commands import Decide
from ..core.errors import SaysoError
from .keymap import APPROVING
from .pause import Pause

if TYPE_CHECKING:
    from .screens.main import MainScreen

# A letter this soon after typing is more typing. It is longer than a held key's wait for its first repeat.
AFTER_TYPING_S = 0.8
# Terminals report no release, so only a repeat shows that a key is held. Systems send the first after 0.25 to 0.66 s.
HELD_S = 0.7
# How long a letter that approves nothing waits for a second one: normally, and when it could well begin a word.
ALONE_S = 0.25
WARY_S = 0.5


class CardKeys:
    def __init__(self, screen: "MainScreen") -> None:
        self._screen = screen
        self._pane = screen.approvals
        self._pause = Pause()
        # The key that is waiting to be alone, and the last that was.
        self._waiting: Key | None = None
        self._answer: Key | None = None

    def press(self, key: Key, typed_at: float) -> bool:
        """Take the key if it may be an answer."""
        pane, screen = self._pane, self._screen
        action = screen.state.keymap.card_action(key.key)
        if pane.card is None or pane.shown_at is None or key.time < pane.shown_at:
            return False
        if key.time - typed_at < AFTER_TYPING_S:
            return False
        # The key that denied one card may still be down when the next comes.
        if self._answer and self._answer.key == key.key and key.time - self._answer.time < HELD_S:
            return False
        if action not in pane.offers():
            if key.character and key.is_printable and (not key.character.isascii() or key.character.isupper()):
                screen.hint("That went to the prompt. Is an input method or Caps Lock on?")
            return False
        # Nobody has read a card that has only just appeared, and someone with a draft may be going on with it.
        wary = key.time - pane.shown_at < WARY_S or bool(screen.prompt.text)
        wait = HELD_S if action in APPROVING else WARY_S if wary else ALONE_S
        self._waiting, pane.pressed, screen.state.hint = key, action, ""
        self._pause.start(wait, partial(screen.app.call_later, self._alone, pane.card.id))
        return True

    def withdraw(self) -> str:
        """Something followed the letter, so it was no answer. Returns it."""
        key, self._waiting, self._pane.pressed = self._waiting, None, None
        self._pause.cancel()
        return key.key if key else ""

    def _alone(self, card_id: str) -> None:
        action, card, self._answer = self._pane.pressed, self._pane.card, self._waiting
        self.withdraw()
        if action and card and card.id == card_id:
            self._carry_out(action, card_id, card.editable or "", is_command=card.preview_kind == "command")
        self._screen.redraw()

    def _carry_out(self, action: str, card_id: str, editable: str, *, is_command: bool) -> None:
        screen = self._screen
        decide = partial(self._decide, card_id)
        if action in APPROVING and not self._pane.end_shown:
            screen.hint("Read to the end first: PgDn, or End")
        elif action in APPROVING:
            decide(approve=True, standing=action == "always", unconfined=action == "unconfined")
        elif action == "deny":
            decide(approve=False)
        elif action == "view":
            screen.zoom(self._pane)
        elif action == "reason":
            screen.ask("Deny, and say what to do instead", "", lambda text: decide(approve=False, reason=text))
        elif action == "edit":
            screen.ask("Edit", editable, lambda text: decide(approve=True, edited=text), document=not is_command)
        else:
            screen.ask("Time limit, in minutes", "", self._set_deadline)

    def _set_deadline(self, minutes: str) -> None:
        try:
            self._pane.deadline_s = Decide(id="", approve=True, deadline_s=float(minutes) * 60).deadline_s
        except ValueError as error:
            raise SaysoError("Give a number of minutes, up to 1440.") from error

    def _decide(self, card_id: str, **answer: Any) -> None:
        card, deadline_s = self._pane.card, self._pane.deadline_s
        if card and card.id == card_id:
            changed = deadline_s if deadline_s != card.deadline_s else None
            self._screen.send(Decide(id=card_id, deadline_s=changed, **answer))
            self._screen.state.card = None
