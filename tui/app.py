"""The full-screen app. It sends commands and draws events; the engine does the rest."""

import time
from collections import deque
from collections.abc import Callable

from textual import events as terminal
from textual.app import App
from textual.screen import Screen

from ..core import events
from ..core.commands import Send
from ..core.config import place_of
from ..core.settings import Settings
from ..core.text import visible
from .editor import Editor
from .keymap import Keymap, WrongKeyError
from .palette import THEMES
from .screens.main import MainScreen
from .state import State

# Events are drawn in batches, so that a flood of them costs neither keys nor bandwidth.
_BATCH_EVERY_S = 0.05
_BATCH_WORK_S = 0.01


class SaysoApp(App[None], inherit_bindings=False):
    TITLE = "Sayso"
    CSS_PATH = "sayso.tcss"
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, settings: Settings, send: Send, on_first_frame: Callable[[], None]) -> None:
        super().__init__(ansi_color=True)
        self.state = State(settings)
        self._send, self._on_first_frame = send, on_first_frame
        self._inbox = deque[events.Event]()
        # Nothing is taken from the inbox before the first frame.
        self._batch_due = True
        self.animation_level = "none"
        for theme in THEMES:
            self.register_theme(theme)
        # Assigning the first theme would style the whole screen a second time.
        self.set_reactive(App.theme, settings.theme)
        self.stylesheet.set_variables(self.get_css_variables())
        self._follow_settings()

    def receive(self, event: events.Event) -> None:
        """Safe to call from any thread."""
        self._inbox.append(event)
        if not self._batch_due:
            self._batch_due = True
            self.call_later(self._draw_batch)

    def get_default_screen(self) -> Screen[None]:
        self.main = MainScreen(self.state, self._send, self._open)
        return self.main

    def on_ready(self) -> None:
        self.call_after_refresh(self._on_first_frame)
        self.call_after_refresh(self._draw_batch)

    async def on_event(self, event: terminal.Event) -> None:
        is_input = isinstance(event, terminal.Key | terminal.Paste) and not event.is_forwarded
        if not (is_input and self._take(event)):
            await super().on_event(event)
        if is_input and self.screen is self.main:
            self.main.redraw()

    def _take(self, event: terminal.Event) -> bool:
        """Textual queues text but runs bindings at once, so in a burst Enter would overtake the words before it."""
        self.app_focus = True
        on_main, editor = self.screen is self.main, self.focused
        match event:
            case terminal.Key() if self.state.keymap.app_action(event.key) == "quit":
                self.exit()
            case terminal.Key() if on_main:
                return self.main.keyboard.press(event)
            case terminal.Paste() if on_main:
                self.main.keyboard.paste(event.text, event.time)
            case terminal.Key(is_printable=True, character=str(text)) | terminal.Paste(text=text) if isinstance(
                editor, Editor
            ):
                editor.put(text)
            case _:
                return False
        return True

    def _draw_batch(self) -> None:
        if not self._inbox:
            self._batch_due = False
            # An event may have come between the two lines above.
            if not self._inbox:
                return
            self._batch_due = True
        until = time.monotonic() + _BATCH_WORK_S
        while self._inbox and time.monotonic() < until:
            event = self._inbox.popleft()
            self.main.apply(event)
            if self.screen is not self.main:
                self._tell_other_screen(event)
        self.main.redraw()
        self.set_timer(0.002 if self._inbox else _BATCH_EVERY_S, self._draw_batch)

    def _tell_other_screen(self, event: events.Event) -> None:
        from .screens.browser import Browser

        for screen in self.screen_stack:
            if isinstance(screen, Browser):
                screen.apply(event)
        if isinstance(event, events.Notice):
            self.notify(visible(event.message), markup=False)
        elif isinstance(event, events.ApprovalRequested):
            self.notify("An approval is waiting. Esc goes back to it.", severity="warning")

    def _open(self, name: str) -> None:
        if name == "quit":
            self.exit()
            return
        from .screens import help, history, memory, models, settings

        state, send = self.state, self._send
        screens: dict[str, Callable[[], Screen[None]]] = {
            "help": lambda: help.HelpScreen(state.keymap),
            "history": lambda: history.HistoryScreen(send),
            "memory": lambda: memory.MemoryScreen(send),
            "models": lambda: models.ModelsScreen(send, state),
            "settings": lambda: settings.SettingsScreen(send, state, self._follow_settings),
        }
        # The talk key cannot end a recording from another screen.
        if state.talking:
            self.main.talk.finish()
        self.push_screen(screens[name]())

    def _follow_settings(self) -> None:
        self.theme = self.state.settings.theme
        try:
            self.state.keymap = Keymap(self.state.settings.keys)
        except WrongKeyError as error:
            mistake = ": ".join(filter(None, (place_of("keys", error.entry), str(error))))
            self.receive(events.Notice(level="warning", message=f"{mistake} The usual keys apply."))
