"""Key release to the first card or reply word on screen: the real app in tmux, real keys, and a virtual microphone."""

import os
import re
import select
import subprocess
import tempfile
import time
from concurrent import futures
from contextlib import closing
from pathlib import Path

from support.sound import VirtualSound
from support.terminal import SAYSO, Terminal

from . import usual
from .bridge import PATIENCE_S, environment
from .latency import SETTLE_S, Race, race_heading, race_row
from .saying import as_said, recording

FILES = {"shopping.txt": "rice\n", "trip_plan.md": "Leave at noon.\n"}
CARD = "y approve"
SPOKEN = r"\n {3}● "
# A line of the transcript that starts with a word, somewhere below the spoken request.
REPLY = rf"{SPOKEN}[\s\S]*\n {{3,5}}\w"
READY = r"\A(?![\s\S]*Warming up)[\s\S]*mic \w"
# What is said, what the first result looks like, and what the screen holds if it is right.
REQUESTS = [
    ("Show me trip_plan.md", CARD, r"Read trip_plan\.md"),
    ("Add lemons to shopping.txt", CARD, r"\+ ?lemons"),
    ("What is the capital of Japan?", REPLY, "Tokyo"),
    ("How many legs does a spider have?", REPLY, r"\b([Ee]ight|8)\b"),
]
GIVE_UP_S = 10
# As on most keyboards.
FIRST_REPEAT_S, REPEAT_S = 0.5, 1 / 30


class Keyboard:
    """One tmux client sends every key and hears of every redraw. A process for each would slow the app down."""

    def __init__(self, terminal):
        self._terminal = terminal
        command = ["tmux", "-S", terminal.socket, "-C", "attach"]
        self._client = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)

    def close(self):
        self._client.communicate()

    def space(self):
        self._client.stdin.write(b"send-keys Space\n")
        return time.perf_counter()

    def shows(self, pattern):
        """Returns as soon as the screen matches, or with False once it has had long enough."""
        deadline = time.perf_counter() + GIVE_UP_S
        while not re.search(pattern, self._terminal.screen()):
            left = deadline - time.perf_counter()
            if left <= 0 or not select.select([self._client.stdout], [], [], left)[0]:
                return False
            os.read(self._client.stdout.fileno(), 1 << 20)
        return True


def tap(keyboard, speak):
    keyboard.space()
    speak()
    return keyboard.space()


def hold(keyboard, speak):
    keyboard.space()
    with futures.ThreadPoolExecutor(1) as speaker:
        speaking = speaker.submit(speak)
        wait = FIRST_REPEAT_S
        while not futures.wait([speaking], wait).done:
            keyboard.space()
            wait = REPEAT_S
        return time.perf_counter()


def attempt(terminal, sound, style, pcm, first, right):
    """The seconds to the first result, and whether it was right. Nothing is approved."""

    def speak():
        terminal.wait_for("● listening")
        sound.say(pcm)

    time.sleep(SETTLE_S)
    with closing(Keyboard(terminal)) as keyboard:
        released = style(keyboard, speak)
        answered = keyboard.shows(first)
        seconds = time.perf_counter() - released
        is_right = answered and keyboard.shows(right)
    terminal.press("Escape")
    time.sleep(SETTLE_S)
    terminal.press("C-u")
    terminal.type("/new \r")
    terminal.wait_for(rf"\A(?![\s\S]*{SPOKEN})")
    return seconds, is_right


def session(style, recordings):
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home,
        tempfile.TemporaryDirectory() as root,
        VirtualSound() as sound,
    ):
        for name, text in FILES.items():
            Path(root, name).write_text(text)
        with Terminal([SAYSO], cwd=root, env=environment(home, **sound.env)) as terminal:
            terminal.wait_for(READY, PATIENCE_S)
            return [
                attempt(terminal, sound, style, pcm, first, right)
                for pcm, (_, first, right) in zip(recordings, REQUESTS, strict=True)
            ]


def main():
    recordings = [recording(as_said(text, " ".join(FILES)), n) for n, (text, _, _) in enumerate(REQUESTS)]
    usual_s = [sum(stages) for stages in usual.stages(recordings)]
    race_heading("Release to first result on screen, geometric mean")
    for title, style in (("Tap Space, speak, tap again", tap), ("Hold Space and let go", hold)):
        outcomes = zip(session(style, recordings), usual_s, strict=True)
        race_row(title, [Race(seconds, baseline, right) for (seconds, right), baseline in outcomes])


if __name__ == "__main__":
    main()
