"""The settings screen, over config.toml."""

import asyncio
import json
import os
from collections.abc import Callable
from typing import Any, get_args

from rich.text import Text

from ...core.commands import Meter, ReloadSettings, Send
from ...core.config import config_file, load_settings, save_setting
from ...core.errors import SaysoError
from ...core.events import Event, Level, Microphone
from ...core.settings import Settings
from ..bars import waveform
from ..blocks import column, line, short_path
from ..keymap import APP_ACTIONS, CARD_ACTIONS, Keymap
from ..palette import AMBER, GREEN, MUTED, RED
from ..state import State
from .browser import Browser

_KEY = "keys."
_DESCRIPTIONS = {name: field.description or "" for name, field in Settings.model_fields.items() if name != "keys"} | {
    _KEY + action.name: action.summary for action in APP_ACTIONS + CARD_ACTIONS
}
# These show at once. The rest are the engine's, which also knows the flags that beat them.
_OUR_OWN = ("theme", "face", "motion", "output_lines", "keys")


class SettingsScreen(Browser[str]):
    TITLE = "Settings"
    KEYS = (("Enter", "change"),)

    def __init__(self, send: Send, state: State, changed: Callable[[], None]) -> None:
        super().__init__()
        self._send, self._state, self._changed = send, state, changed
        self._values = state.settings.model_dump()
        self._file = short_path(str(config_file()))
        self._metering = False
        self._problem = ""

    def look_up(self) -> None:
        wanted = self.search.text.strip().lower()
        found = [name for name, about in _DESCRIPTIONS.items() if wanted in f"{name} {about}".lower()]
        self.list_items(sorted(found, key=lambda name: not name.startswith(wanted)))

    def apply(self, event: Event) -> None:
        if isinstance(event, Level | Microphone):
            self.redraw()

    def redraw(self) -> None:
        self._meter(self.menu.chosen == "microphone")
        super().redraw()

    def on_unmount(self) -> None:
        self._meter(False)

    def action_step(self, by: int) -> None:
        self._problem = ""
        super().action_step(by)

    def row(self, item: str) -> Text:
        value = self._value(item)
        if isinstance(value, bool):
            return Text.assemble(column(item, 22), ("on", GREEN) if value else ("off", MUTED))
        return Text.assemble(column(item, 22), line(_written(value)) if value or value == 0 else ("–", MUTED))

    def details(self, item: str) -> Text:
        if self._problem:
            return line(self._problem, RED)
        if item == "microphone" and self._state.microphone_state == "missing":
            note = Text("There is no microphone.", AMBER)
        elif item == "microphone":
            note = Text.assemble(("● level ", RED), (waveform(self._state.levels), GREEN))
        elif (variable := f"SAYSO_{item.upper()}") in os.environ:
            note = Text(f"{variable} is set, and beats this.", AMBER)
        else:
            note = line(self._file, MUTED)
        return Text.assemble(_DESCRIPTIONS[item], "\n", note)

    def choose(self, item: str) -> None:
        value = self._value(item)
        if choices := self._choices(item):
            self._change(item, choices[(choices.index(value) + 1) % len(choices) if value in choices else 0])
        else:
            title = item if isinstance(value, str | int) else f"{item}, as JSON"
            self.ask(title, _written(value), lambda text: self._change(item, _read(text, value)))

    def _value(self, name: str) -> Any:
        return self._state.keymap.keys[name.removeprefix(_KEY)] if name.startswith(_KEY) else self._values[name]

    def _choices(self, name: str) -> list[Any]:
        if isinstance(self._value(name), bool):
            return [False, True]
        if name == "microphone" and self._state.microphone and self._state.microphone.devices:
            return ["", *self._state.microphone.devices]
        allowed = () if name.startswith(_KEY) else get_args(Settings.model_fields[name].annotation)
        return [choice for choice in allowed if isinstance(choice, str)]

    def _change(self, name: str, value: Any) -> None:
        if name.startswith(_KEY):
            name, value = "keys", {**self._values["keys"], name.removeprefix(_KEY): value}
            Keymap(value)
        # On the app, so that leaving this screen does not cancel it.
        self.app.run_worker(self._save(name, value))

    async def _save(self, name: str, value: Any) -> None:
        try:
            await asyncio.to_thread(save_setting, name, value)
            saved = await asyncio.to_thread(load_settings)
        except Exception as error:  # A worker's error would end the app.
            self._problem = f"Not saved. {error}"
        else:
            self._problem, self._values[name] = "", saved.model_dump()[name]
            if name in _OUR_OWN:
                setattr(self._state.settings, name, getattr(saved, name))
                self._changed()
            self._send(ReloadSettings())
            if name == "microphone":
                # Reopened by the redraw, on the new device.
                self._meter(False)
        if self.is_current:
            self.redraw()

    def _meter(self, on: bool) -> None:
        if on != self._metering:
            self._metering = on
            self._send(Meter(on=on))


def _written(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _read(text: str, like: Any) -> Any:
    try:
        return text.strip() if isinstance(like, str) else json.loads(text)
    except ValueError as error:
        example = "a number" if isinstance(like, int) else 'JSON, such as ["one", "two"] or {"name": "value"}'
        raise SaysoError(f"Give {example}.") from error
