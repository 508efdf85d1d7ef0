"""Colours. All are mid-tones that read on dark and light alike, so `auto` can keep the terminal's own background."""

import zlib

from textual.theme import BUILTIN_THEMES, Theme

MUTED = "#838996"
BLUE = "#4f93e0"
GREEN = "#43a36f"
AMBER = "#bf831a"
RED = "#e0605e"
VIOLET = "#a97fe0"
TEAL = "#2fa3a3"

_BUILT_IN_ROLES = {"assistant": BLUE, "coder": TEAL, "writer": VIOLET}
_OTHER_ROLES = ("#d8709f", "#d9793f", "#84a035", "#7d86e8", "#b08d63", "#c86fc9")

STATUS_MARKS = {
    "pending": ("○", MUTED),
    "running": ("◐", BLUE),
    "waiting": ("◆", AMBER),
    "done": ("✓", GREEN),
    "skipped": ("–", MUTED),
    "denied": ("⊘", MUTED),
    "refused": ("⊘", RED),
    "failed": ("✗", RED),
    "timed_out": ("✗", AMBER),
    "interrupted": ("■", MUTED),
}


def role_colour(role: str) -> str:
    return _BUILT_IN_ROLES.get(role) or _OTHER_ROLES[zlib.crc32(role.encode()) % len(_OTHER_ROLES)]


def _theme(name: str, background: str, foreground: str, rule: str) -> Theme:
    return Theme(
        name=name,
        ansi=True,
        dark=name != "light",
        primary=BLUE,
        warning=AMBER,
        error=RED,
        success=GREEN,
        variables=BUILTIN_THEMES["ansi-dark"].variables
        | {
            "background": background,
            "foreground": foreground,
            "rule": rule,
            "muted": MUTED,
        },
    )


THEMES = (
    _theme("auto", "ansi_default", "ansi_default", "#5b616e"),
    _theme("dark", "#15171c", "#d9dce3", "#363b46"),
    _theme("light", "#fbfaf7", "#24272e", "#cfd1d6"),
)
