"""The SSH link, spoken replies and dictation, through a real sshd and a virtual microphone and speaker.

python -m benchmarks.link [--minutes 5]     # how long to dictate, in real time
"""

import argparse
import asyncio
import itertools
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from sayso.core.events import Text, TurnStarted
from sayso.core.settings import Settings
from sayso.voice.devices import Devices
from sayso.voice.mouth import Mouth

from .measuring import duration, heading, row

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from support.sound import VirtualSound, loud_seconds
from support.speech import silence, synthesize
from support.sshd import HOST, SlowLink, sshd
from support.terminal import SAYSO
from support.waiting import eventually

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
    starts, stops = [], []
    with sound.listen() as played:
        for reply in REPLIES * 3:
            played.clear()
            mouth.observe(TurnStarted(text="hello", role="assistant"))
            began = time.perf_counter()
            mouth.observe(Text(delta=reply + "There is more to say. "))
            await eventually(lambda: loud_seconds(played))
            starts.append(time.perf_counter() - began)
            played.clear()
            mouth.hush()
            await asyncio.sleep(0.7)
            stops.append(len(played.rstrip(b"\0")) / 32_000)
    await devices.close()
    return [
        ("First finished sentence to sound", f"{typical(starts)}, at most {duration(max(starts))}", ""),
        ("Hush to silence", f"{typical(stops)}, at most {duration(max(stops))}", ""),
    ]


def long_dictation(sound, minutes):
    said, speech = [], b""
    while len(speech) < minutes * 60 * 32_000:
        said.append(PASSAGE[len(said) % len(PASSAGE)])
        speech += silence(0.3) + synthesize(said[-1])
    opening, waited, text = dictate([SAYSO, *DICTATE], sound, speech)
    expected, got = (re.findall(r"\w+", words.lower()) for words in (" ".join(said), text))
    yield "`sayso dictate` to an open microphone", duration(opening), ""
    yield f"{minutes:g} minutes of dictation: stop to text", duration(waited), ""
    yield (
        f"{minutes:g} minutes of dictation: word errors",
        f"{Levenshtein.distance(expected, got)} in {len(expected)}",
        "",
    )


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--minutes", type=float, default=0.5)
    minutes = parser.parse_args().minutes
    heading("Measure", "Sayso", "Baseline")
    with VirtualSound() as sound, tempfile.TemporaryDirectory() as home:
        os.environ.update(sound.env, SAYSO_HOME=home)
        spoken = asyncio.run(speaking(sound))
        rows = itertools.chain(before_ssh_starts(), spoken, release_to_text(sound), long_dictation(sound, minutes))
        for cells in rows:
            row(*cells)


if __name__ == "__main__":
    main()
