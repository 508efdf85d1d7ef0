"""The one-row displays: role tabs, the status line, the level waveform and the caption over the prompt."""

from collections.abc import Iterable

from rich.text import Text
from textual.widget import Widget

from .blocks import line, short_path
from .keymap import legend
from .palette import AMBER, MUTED, RED, role_colour
from .state import State

_BARS = "▁▂▃▄▅▆▇█"
_DOT = Text(" · ", MUTED)


class Sign(Widget):
    """Shows some text, and is repainted only when that changes."""

    ALLOW_SELECT = False
    text = Text()

    def show(self, text: Text) -> None:
        if text != self.text:
            self.text = text
            self.refresh()

    def render(self) -> Text:
        return self.text


def waveform(levels: Iterable[float]) -> str:
    return "".join(_BARS[round(min(max(level, 0), 1) * (len(_BARS) - 1))] for level in levels)


def tabs(state: State, width: int) -> Text:
    selected = f"bold reverse {role_colour(state.role)}"
    padded = [Text(f" {line(role).plain} ", selected if role == state.role else MUTED) for role in state.roles]
    current = state.roles.index(state.role) if state.role in state.roles else 0
    first = 0
    while first < current and sum(tab.cell_len + 1 for tab in padded[first : current + 1]) > width:
        first += 1
    left = Text(" ").join(padded[first:])
    modes = {
        "read-only": state.settings.read_only,
        "private": state.settings.private,
        "speaks": state.modes and state.modes.speak,
    }
    right = [Text(name, AMBER) for name, on in modes.items() if on]
    room = width - left.cell_len - sum(mode.cell_len + 3 for mode in right) - 2
    if state.workspace and room > 8:
        folder = line(short_path(state.workspace), MUTED)
        right.append(folder if folder.cell_len <= room else _cut(line("…/" + folder.plain.split("/")[-1], MUTED), room))
    return _spread(left, _DOT.join(right), width)


def status(state: State, width: int) -> Text:
    name = (state.model.model if state.model else state.settings.model).split("/")[-1] or "no model yet"
    model, microphone = line(name, MUTED), _microphone(state)
    facts = [model, microphone, Text(f"{_count(state.tokens)} tokens", MUTED)]
    if state.last_turn and (seconds := state.last_turn.timings.get("total")) is not None:
        facts.append(Text(f"{seconds:.1f} s", MUTED))
    if state.model and state.model.offsite:
        facts.insert(1, line(f"sends to {state.model.offsite}", f"bold {AMBER}"))
    right = Text.assemble("  ", legend((state.keymap.label("help"), "help"), colour=MUTED))
    # Where room is short, the names give way first, and then the end of the row.
    for part, least in ((microphone, 18), (model, 12)):
        extra = _DOT.join(facts).cell_len + right.cell_len - width
        _cut(part, max(part.cell_len - extra, least))
    return _spread(_DOT.join(facts), right, width)


def meter(state: State) -> Text:
    if not state.hearing:
        return Text("○ opening the microphone…", MUTED)
    return Text.assemble(("● listening ", f"bold {RED}"), (waveform(state.levels), role_colour(state.role)))


def caption(state: State, *, has_draft: bool) -> Text:
    """What is going on, and what the user can do about it. An open microphone is always named first."""
    parts: list[Text] = []
    if state.microphone_state == "listening":
        advice = "go ahead" if state.needs_no_phrase or state.woken else f"say “{state.settings.wake_word}”"
        advice = advice if state.speaking is None else "not listening while Sayso speaks"
        parts.append(line(f"● Microphone open: {advice}", f"bold {RED}"))
    if state.modes and state.modes.dictate:
        parts.append(line(f"Dictating to {state.modes.dictate}", AMBER))
    if activity := _activity(state):
        parts.append(activity)
    elif has_draft and not (state.card or state.microphone_open) and state.microphone_state != "missing":
        # With words in the prompt, Space is only a space.
        parts.append(line(f"Enter sends · {state.keymap.label('talk')} talks", MUTED))
    return _DOT.join(parts)


def placeholder(state: State) -> str:
    if state.talking or state.woken:
        return f"{'Space' if state.talking else 'A pause'} sends · {state.keymap.label('stop')} cancels"
    if state.card:
        return "Waiting for your say-so"
    if state.running:
        return "What you type now is queued"
    if state.microphone_state == "missing":
        return "Type a request · / commands · @ files · ! shell"
    return "Space to talk, or type · / commands · @ files · ! shell"


def _activity(state: State) -> Text | None:
    if state.hint:
        return line(state.hint, AMBER)
    if state.role_needed:
        role = state.role_needed.role
        return line(f"{state.keymap.label('next_role')} switches to {role}, then Enter retries", role_colour(role))
    if state.progress:
        work = next(reversed(state.progress.values()))
        return line(work.label + (f" {work.done / work.total:.0%}" if work.total else "…"), MUTED)
    if state.transcribing:
        return Text("Writing that down…", MUTED)
    if state.running and not state.card:
        return Text(f"Working… {state.keymap.label('stop')} stops", MUTED)
    return None if state.ready else Text("Warming up; go ahead", MUTED)


def _microphone(state: State) -> Text:
    if not state.microphone or state.microphone.state == "missing":
        return Text("no microphone" if state.microphone else "mic …", MUTED)
    is_open = state.microphone_open
    return line(f"{'● ' * is_open}mic {state.microphone.name}", RED if is_open else MUTED)


def _count(number: int) -> str:
    return f"{number / 1000:.1f}k" if number >= 1000 else str(number)


def _cut(text: Text, width: int) -> Text:
    text.truncate(width, overflow="ellipsis")
    return text


def _spread(left: Text, right: Text, width: int) -> Text:
    room = max(width - right.cell_len, 1)
    return Text.assemble(_cut(left, room), " " * (room - left.cell_len), right)
