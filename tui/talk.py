"""The talk key. Terminals report no key release, so a hold is told from a tap by its repeats."""

from collections.abc import Callable
from typing import Literal

from ..core import events
from ..core.commands import AudioEnd, Send, StartRecording
from .pause import Pause
from .state import State

# A second press this soon may be a held key's first repeat.
FIRST_REPEAT_S = 1.5
# Presses closer together than this are repeats.
REPEAT_S = 0.2
# How long without a repeat means release: in a silent room, and while there is speech.
SILENT_RELEASE_S = 0.12
SPEAKING_RELEASE_S = 0.6


class TalkKey:
    def __init__(self, state: State, send: Send, changed: Callable[[], None]) -> None:
        self._state, self._send, self._changed, self._pause = state, send, changed, Pause()
        self._phase: Literal["tapped", "unsure", "held"] = "tapped"
        self.started_at = self._pressed_at = float("-inf")
        self._longest_gap = 0.0
        self._opened = self._speech = False

    def is_repeat(self, now: float) -> bool:
        return now - self._pressed_at < REPEAT_S

    def press(self, now: float) -> None:
        repeat, gap = self.is_repeat(now), now - self._pressed_at
        self._pressed_at = now
        if not self._state.talking:
            # Repeats that outlast a recording, after Esc or with no microphone, start no other.
            if not repeat:
                self._start(now)
        elif self._phase != "tapped":
            self._phase = "held"
            # An uneven link gets more patience, which wears off as the repeats come evenly again.
            self._longest_gap = max(gap, self._longest_gap * 0.98)
            wait = min(max(SILENT_RELEASE_S, 1.5 * self._longest_gap), SPEAKING_RELEASE_S)
            self._pause.start(wait, lambda: self._repeats_stopped(wait))
        elif gap < FIRST_REPEAT_S:
            self._phase = "unsure"
            self._pause.start(REPEAT_S, self.finish)
        else:
            self.finish()

    def finish(self) -> None:
        self.drop()
        self._state.transcribing = True
        self._send(AudioEnd())
        self._changed()

    def drop(self) -> None:
        self._pause.cancel()
        self._state.talking = False

    def apply(self, event: events.Event) -> None:
        match event:
            case events.Level():
                self._speech = event.speech
            case events.Microphone(state="opening" | "recording"):
                self._opened = True
            # A `closed` from before this recording opened belongs to the one before.
            case events.Microphone() if event.state == "missing" or self._opened:
                self.drop()
            case _:
                pass

    def _start(self, now: float) -> None:
        self._phase, self.started_at, self._longest_gap = "tapped", now, 0
        self._opened = self._speech = False
        self._state.talking = True
        self._send(StartRecording())

    def _repeats_stopped(self, waited: float) -> None:
        if self._speech:
            self._pause.start(SPEAKING_RELEASE_S - waited, self.finish)
        else:
            self.finish()
