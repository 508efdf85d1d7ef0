"""Tap and hold, on a clock that the test turns."""

import pytest

from sayso.core import events
from sayso.core.settings import Settings
from sayso.tui import talk
from sayso.tui.state import State


class Clock:
    now = 0.0
    due = None

    def start(self, seconds, then):
        self.due = (self.now + seconds, then)

    def cancel(self):
        self.due = None

    def run_to(self, moment):
        while self.due and self.due[0] <= moment:
            (self.now, then), self.due = self.due, None
            then()
        self.now = moment


@pytest.fixture
def play(monkeypatch):
    def play(presses, *others):
        clock, sent = Clock(), []
        monkeypatch.setattr(talk, "Pause", lambda: clock)
        key = talk.TalkKey(State(Settings()), lambda command: sent.append((command.type, clock.now)), lambda: None)
        for moment, event in sorted([*((moment, None) for moment in presses), *others], key=lambda entry: entry[0]):
            clock.run_to(moment)
            key.apply(event) if event else key.press(moment)
        clock.run_to(99)
        return sent

    return play


def repeats(start, end, every=0.033):
    return [start + step * every for step in range(round((end - start) / every))] + [end]


def one_recording(end):
    return [("start_recording", 0), ("audio_end", pytest.approx(end, abs=0.005))]


SPEECH = events.Level(level=0.6, speech=True)
SILENCE = events.Level(level=0, speech=False)


def test_the_second_tap_sends_at_once(play):
    assert play([0, 3]) == one_recording(3)


def test_a_quick_second_tap_waits_to_see_whether_it_is_a_repeat(play):
    assert play([0, 0.8]) == one_recording(1.0)


def test_a_hold_ends_soon_in_silence_and_later_in_speech(play):
    assert play(repeats(0, 2), (1, SPEECH), (1.8, SILENCE)) == one_recording(2.12)
    assert play(repeats(0, 2), (1, SPEECH)) == one_recording(2.6)


def test_a_slow_first_repeat_and_a_stall_make_one_recording(play):
    sent = play([0, *repeats(0.9, 2), *repeats(2.4, 6)], (1, SPEECH), (5.8, SILENCE))
    assert sent == one_recording(6.12)


def test_slow_repeats_make_one_recording(play):
    assert [kind for kind, _ in play([0, *repeats(0.5, 3.5, 0.15)])] == ["start_recording", "audio_end"]


def test_repeats_after_the_microphone_is_lost_start_nothing(play):
    lost = (0.1, events.Microphone(state="recording")), (1, events.Microphone(state="missing"))
    assert play(repeats(0, 2), *lost) == [("start_recording", 0)]


def test_the_end_of_an_earlier_recording_does_not_end_this_one(play):
    assert play([0, 3], (0.05, events.Microphone(state="closed"))) == one_recording(3)
