"""The SSH link, spoken replies and dictation, through a real sshd and a virtual microphone and speaker.

python -m benchmarks.link [--minutes 5] [--only ssh speaking silencing dictation]

Dictation runs for --minutes in real time, twice: plain, and with clean-up.
"""

import argparse
import asyncio
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rapidfuzz.distance import Levenshtein
from support.sound import VirtualSound, loud_seconds
from support.speech import silence, synthesize
from support.sshd import HOST, SlowLink, sshd
from support.terminal import SAYSO, Terminal
from support.waiting import eventually, wait_until

from sayso.core.events import Text, TurnStarted
from sayso.core.settings import Settings
from sayso.voice.devices import Devices
from sayso.voice.mouth import Mouth

from .bridge import MODEL, PATIENCE_S
from .keys import READY
from .measuring import duration, heading, row

DICTATE = ["dictate", "--to", "stdout", "--language", "en"]
REQUEST = "Please bring the blue folder to the meeting."
REPLIES = [
    "Done. ",
    "I made the file and ran it. ",
    "The report covers everything that happened in the second half of last year, including the move. ",
]
PASSAGE = [
    "The garden was quiet when we arrived, and the gate had been left open.",
    "We walked along the river until the path turned towards the old mill.",
    "My brother wanted to stop for lunch, but the weather was already changing.",
    "By the time we reached the station, the last train had gone.",
    "A farmer offered to drive us home if we helped him with his sheep.",
]


def typical(samples):
    return duration(statistics.median(samples))


def typical_and_worst(samples):
    return f"{typical(samples)}, at most {duration(max(samples))}"


def time_to_output(command, env):
    began = time.perf_counter()
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE) as process:
        process.stdout.read(1)
        return time.perf_counter() - began


def before_ssh_starts():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "ssh").write_text("#!/bin/sh\necho\n")
        Path(folder, "ssh").chmod(0o755)
        commands = [SAYSO, "ssh", HOST], [sys.executable, "-c", "print()"]
        ours, python = ([time_to_output(command, {"PATH": folder}) for _ in range(9)] for command in commands)
    yield "Before ssh starts", typical(ours), f"{typical(python)} (Python alone)"


def dictate(command, sound, speech):
    """Seconds until it listens, seconds from the key that stops it to the text, and the text."""
    terminal, far_end = os.openpty()
    with subprocess.Popen(
        ["setsid", "--ctty", *command], env=os.environ | sound.env, stdin=far_end, stdout=far_end, stderr=far_end
    ):
        began, shown = time.perf_counter(), b""
        os.close(far_end)
        while b"again.\r\n" not in shown:
            shown += os.read(terminal, 4096)
        opening = time.perf_counter() - began
        sound.say(speech)
        began, shown = time.perf_counter(), b""
        os.write(terminal, b"\r")
        while not shown.strip() or not shown.endswith(b"\n"):
            shown += os.read(terminal, 4096)
        waited = time.perf_counter() - began
    os.close(terminal)
    return opening, waited, shown.decode().strip().splitlines()[0]


def release_to_text(sound):
    # The pause lets the model finish loading, as it has in the app.
    speech = silence(2) + synthesize(REQUEST) + silence(0.2)
    with sshd() as server, SlowLink(server.port) as link:
        direct, slow = (
            [dictate([SAYSO, "ssh", "-q", *options, HOST, "--", "sayso", *DICTATE], sound, speech) for _ in range(3)]
            for options in (server.options, server.options + link.options)
        )
    waits = [typical([waited for _, waited, _ in runs]) for runs in (slow, direct)]
    whole = [f"{sum(text == REQUEST for *_, text in runs)} of {len(runs)}" for runs in (slow, direct)]
    yield "Release to text: 100 ms round trips, 20 ms jitter, 1 Mbit/s", waits[0], f"{waits[1]} (direct)"
    yield "Heard word for word over that link", whole[0], f"{whole[1]} (direct)"


async def speaking(sound):
    devices = Devices(Settings())
    mouth = Mouth(Settings(), lambda _: None, devices)
    await mouth.switch(True)
    await devices.speaker()
    starts = []
    with sound.listen() as played:
        for reply in REPLIES * 3:
            played.clear()
            mouth.observe(TurnStarted(text="hello", role="assistant"))
            began = time.perf_counter()
            mouth.observe(Text(delta=reply + "There is more to say. "))
            await eventually(lambda: loud_seconds(played))
            starts.append(time.perf_counter() - began)
            mouth.hush()
            await asyncio.sleep(0.7)
    await devices.close()
    return [("First finished sentence to sound", typical_and_worst(starts), "")]


def key_to_silence(app, played, key):
    """The seconds of sound that follow a key, pressed while the app announces a card."""
    app.type("!echo these words are read out with the card \r")
    app.wait_for("y approve")
    wait_until(lambda: loud_seconds(played[-1600:]), "the announcement", 20)
    # Counted from before tmux starts, which can only overstate it.
    played.clear()
    app.press(key)
    time.sleep(0.7)
    seconds = len(played.rstrip(b"\0")) / 32_000
    app.press("Escape")
    app.wait_for("Space to talk")
    time.sleep(0.5)
    return seconds


def silencing(sound):
    with (
        tempfile.TemporaryDirectory() as root,
        Terminal([SAYSO], cwd=root, env={"SAYSO_SPEAK": "true"}) as app,
        sound.listen() as played,
    ):
        app.wait_for("speaks", PATIENCE_S)
        app.wait_for(READY, PATIENCE_S)
        app.press("Tab")
        for key, name in (("Space", "Space"), ("Escape", "Esc")):
            waits = [key_to_silence(app, played, key) for _ in range(7)]
            yield f"{name} to silence, in the app", typical_and_worst(waits), ""


def long_dictation(sound, minutes):
    said, speech = [], b""
    while len(speech) < minutes * 60 * 32_000:
        said.append(PASSAGE[len(said) % len(PASSAGE)])
        speech += silence(0.3) + synthesize(said[-1])
    for option, title in (("--no-tidy", "dictation"), ("--tidy", "dictation with clean-up")):
        opening, waited, text = dictate([SAYSO, *DICTATE, option], sound, speech)
        expected, got = (re.findall(r"\w+", words.lower()) for words in (" ".join(said), text))
        errors = Levenshtein.distance(expected, got)
        yield f"Start of {title} to an open microphone", duration(opening), ""
        yield f"{minutes:g} minutes of {title}: stop to text", duration(waited), ""
        yield f"{minutes:g} minutes of {title}: word errors", f"{errors} in {len(expected)}", ""


def main():
    parts = {
        "ssh": lambda: [*before_ssh_starts(), *release_to_text(sound)],
        "speaking": lambda: asyncio.run(speaking(sound)),
        "silencing": lambda: silencing(sound),
        "dictation": lambda: long_dictation(sound, options.minutes),
    }
    parser = argparse.ArgumentParser()
    parser.add_argument("--minutes", type=float, default=0.5)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    heading("Measure", "Sayso", "Baseline")
    with VirtualSound() as sound, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ.update(sound.env, SAYSO_HOME=home, SAYSO_MODEL=MODEL)
        for part in options.only:
            for cells in parts[part]():
                row(*cells)


if __name__ == "__main__":
    main()
