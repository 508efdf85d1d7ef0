"""The face beside the prompt, which shows the state at a glance."""

import os
import time
from typing import NamedTuple

from rich.text import Text
from textual.timer import Timer

from .bars import Sign
from .palette import AMBER, RED, role_colour
from .state import State

_FRAME_S = 0.3
# It breathes for a while and then holds still, so that a terminal left open is never redrawn.
_BREATHES_FOR_S = 20
_MOUTHS = "ᴗ-oO"
_BLUSH = "#e08aa5"


class Pose(NamedTuple):
    features: str
    # Drawn between the ears.
    crown: str = "───"
    waves: str = "  "


_BREATH = [Pose("● ᴗ ●", f"─{glow}─") for glow in "──·∘○○∘·"]
_POSES = {
    "idle": [*_BREATH, Pose("- ᴗ -"), *_BREATH[1:]],
    "waking": [Pose("- . -", crown) for crown in ("─z─", "─zZ", "──Z", "───") for _ in range(2)],
    "listening": [Pose("◉ ᴗ ◉", "─●─", "()"), Pose("◉ ᴗ ◉", "─○─", "()")],
    "hands_free": [Pose("● ᴗ ●", "─●─", "()")],
    "thinking": [Pose(f"{eye} ~ {eye}", crown) for eye in "◔◕" for crown in ("•··", "·•·", "··•", "·•·")],
    "asking": [Pose("● o ●", "─?─")],
    "pleased": [Pose("^ ᴗ ^")],
    "sorry": [Pose("> ~ <")],
}
_CROWN_COLOURS = {"listening": RED, "hands_free": RED, "asking": AMBER}


class Face(Sign):
    def __init__(self, state: State) -> None:
        super().__init__(id="face")
        self._state = state
        self._mood = ""
        self._since = 0.0
        self._next: Timer | None = None
        self._over_ssh = "SSH_CONNECTION" in os.environ or "SSH_TTY" in os.environ

    def redraw(self) -> None:
        state, now = self._state, time.monotonic()
        self.display = state.settings.face
        if (mood := mood_of(state)) != self._mood:
            self._mood, self._since = mood, now
        age = now - self._since
        if mood in ("pleased", "sorry") and age > 2 and self._moves("idle", age):
            mood = "idle"
        moves = self._moves(mood, age)
        if mood == "speaking":
            loudness = min((state.speaking or 0) * len(_MOUTHS), len(_MOUTHS) - 1) if moves else 2
            pose = Pose(f"● {_MOUTHS[int(loudness)]} ●", "─♪─")
        else:
            poses = _POSES[mood]
            pose = poses[int(age / _FRAME_S) % len(poses) if moves else 0]
        self.show(_drawn(pose, role_colour(state.role), _CROWN_COLOURS.get(mood)))
        if moves and not self._next:
            self._next = self.set_timer(_FRAME_S, self._advance)

    def _advance(self) -> None:
        self._next = None
        self.redraw()

    def _moves(self, mood: str, age: float) -> bool:
        settings, microphone = self._state.settings, self._state.microphone
        if not (settings.face and settings.motion) or mood in ("asking", "hands_free"):
            return False
        if mood in ("listening", "thinking", "speaking"):
            return True
        # A tmux that was attached later has no SSH variables, but its microphone comes through the link.
        remote = self._over_ssh or (microphone is not None and microphone.name.endswith("(ssh)"))
        return age < _BREATHES_FOR_S and not remote


def mood_of(state: State) -> str:
    if state.hearing:
        return "listening"
    if state.card:
        return "asking"
    if state.speaking is not None:
        return "speaking"
    if state.running or state.transcribing:
        return "thinking"
    if state.microphone_state == "listening":
        return "hands_free"
    if not state.ready:
        return "waking"
    ending = state.last_turn.status if state.last_turn else ""
    return {"done": "pleased", "failed": "sorry", "timed_out": "sorry"}.get(ending, "idle")


def _drawn(pose: Pose, colour: str, crown_colour: str | None) -> Text:
    left, right = pose.waves
    crown = [(part, colour if part == "─" else crown_colour or colour) for part in pose.crown]
    return Text.assemble(
        (" ╭∩─", colour),
        *crown,
        (f"─∩╮\n{left}│", colour),
        ("·", _BLUSH),
        (pose.features, "bold"),
        ("·", _BLUSH),
        (f"│{right}\n ╰───────╯", colour),
    )
