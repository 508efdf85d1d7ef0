"""Where each key on the main screen goes. Keys are handled one by one, in order, before any widget sees them."""

from typing import TYPE_CHECKING

from textual.events import Key

from .card_keys import CardKeys
from .pane import Pane

if TYPE_CHECKING:
    from .screens.main import MainScreen

_SPACES = (" ", "\u3000")


class Keyboard:
    def __init__(self, screen: "MainScreen") -> None:
        self._screen = screen
        self._card = CardKeys(screen)
        self._typed_at = float("-inf")

    def paste(self, text: str, now: float) -> None:
        self._type(self._card.withdraw() + text, now)

    def press(self, key: Key) -> bool:
        """Returns False for a key that is left to the prompt's own editing."""
        screen = self._screen
        action = screen.state.keymap.app_action(key.key)
        if letter := self._card.withdraw():
            if key.key == "enter":
                screen.hint(f"Press {letter} alone, without Enter")
                return True
            if key.key == "backspace":
                return True
            if key.is_printable:
                self._type(letter, key.time)
        if action == "talk" or (key.character in _SPACES and self._space_talks(key.time)):
            screen.talk.press(key.time)
        elif screen.completions.items and self._complete(key.key):
            pass
        elif action:
            screen.perform(action)
        elif key.key == "enter":
            self._enter()
        elif key.key == "ctrl+c":
            self._cancel()
        elif screen.focused is screen.approvals and self._card.press(key, self._typed_at):
            pass
        elif key.character and (key.is_printable or key.character in _SPACES):
            self._type(key.character, key.time)
        else:
            return self._move(key)
        return True

    def _space_talks(self, now: float) -> bool:
        talk = self._screen.talk
        in_use = (self._screen.state.talking or talk.is_repeat(now)) and self._typed_at < talk.started_at
        return in_use or not self._screen.prompt.text

    def _type(self, text: str, now: float) -> None:
        screen = self._screen
        self._typed_at = now
        screen.prompt.put(text)
        if not screen.state.card:
            screen.go_to(screen.prompt)
        elif not screen.state.hint:
            screen.hint("Typing goes to the prompt; a letter alone answers the card")

    def _complete(self, key: str) -> bool:
        completions, prompt = self._screen.completions, self._screen.prompt
        if key in ("up", "down", "shift+tab"):
            completions.step(1 if key == "down" else -1)
        elif key == "escape":
            completions.fill([])
            return not self._screen.state.talking
        elif key == "tab":
            completions.accept()
        elif key == "enter" and not completions.is_typed_out:
            completions.accept()
            # A chosen command runs at once, unless it cannot do without its argument.
            return not prompt.text.startswith("/") or "@" in prompt.text or prompt.text == "/cd "
        else:
            return False
        return True

    def _enter(self) -> None:
        screen = self._screen
        if screen.state.talking:
            screen.talk.finish()
        elif screen.prompt.text.strip():
            # Someone who has sent a request is waiting for its card, unless one was up while they typed.
            if not screen.state.card:
                self._typed_at = float("-inf")
            screen.submit()
        elif screen.state.card:
            screen.hint(f"Enter never approves; press {screen.state.keymap.label('approve')}")

    def _cancel(self) -> None:
        screen = self._screen
        if screen.prompt.text:
            screen.prompt.take()
        else:
            screen.perform("stop")
            screen.hint(f"{screen.state.keymap.label('quit')} leaves Sayso")

    def _move(self, key: Key) -> bool:
        screen = self._screen
        if isinstance(screen.focused, Pane):
            if key.key == "backspace":
                self._typed_at = key.time
                screen.prompt.action_delete_left()
            screen.focused.move(key.key)
            return True
        if key.key in ("pageup", "pagedown"):
            return screen.transcript.move(key.key)
        self._typed_at = key.time
        return screen.prompt.browse(key.key)
