"""Real Whisper and Silero, on Piper's speech."""

import asyncio
import json
import subprocess

import numpy as np
import pytest
from support.hearing import Listener
from support.speech import MAN, WOMAN, silence, synthesize, write_wav
from support.terminal import SAYSO
from support.waiting import eventually

from sayso.agents.readiness import example_sentences
from sayso.core.commands import Listen
from sayso.core.events import Heard, Woke
from sayso.core.names import Names
from sayso.core.settings import Settings
from sayso.voice.check import check, prepare
from sayso.voice.likeness import letters
from sayso.voice.transcriber import Transcriber
from sayso.voice.whisper import Whisper
from sayso.voice.whisper_files import install

NAMES = Names(
    files=("README.md", "user_service.py", "sensor_reader.py", "delete.txt", "notes/meeting.md"),
    folders=("notes",),
    symbols=("parse_line",),
)
SENTENCE = "Please list the files in this folder."


@pytest.fixture(scope="module")
def transcriber():
    made = Transcriber(Settings(), lambda _: None)
    made.vocabulary.know(NAMES, example_sentences)()
    return made


def pcm(samples):
    return np.clip(samples, -32768, 32767).astype("<i2").tobytes()


@pytest.mark.parametrize(
    ("said", "voice", "name"),
    [
        ("Open user service dot pie.", WOMAN, "user_service.py"),
        ("Explain the parse line function.", MAN, "parse_line"),
        ("Summarize notes slash meeting.", WOMAN, "notes/meeting.md"),
        ("Create hello.py that prints hello world, and run it.", MAN, "hello.py"),
    ],
)
def test_names_are_heard(transcriber, said, voice, name):
    assert name in transcriber.transcribe(synthesize(said, voice)).text


def test_a_short_request_is_not_held_back(transcriber):
    said = "Undo that."
    heard = transcriber.transcribe(synthesize(said, MAN))
    assert (letters(heard.text), heard.sure) == (letters(said), True)


def test_a_weekday_is_a_common_word_and_a_rare_name_is_not():
    whisper = Whisper(install("base", lambda _: None))
    assert [whisper.is_common(word) for word in ("Thursday", "Shivaun")] == [True, False]


@pytest.mark.parametrize(("gain", "noise"), [(0.02, 0), (12, 0), (1, 1200)], ids=["quiet", "clipped", "noisy"])
def test_poor_recordings_are_heard(transcriber, gain, noise):
    samples = np.frombuffer(silence(0.3) + synthesize(SENTENCE) + silence(0.3), "<i2").astype(float)
    spoiled = samples * gain + np.random.default_rng(0).normal(0, noise, len(samples))
    assert letters("list the files in this folder") in letters(transcriber.transcribe(pcm(spoiled)).text)


def test_fans_clicks_and_silence_give_no_words(transcriber, monkeypatch):
    # Whisper tends to hear its hints in noise, and this one would do harm.
    monkeypatch.setattr(transcriber._settings, "words", ["delete"])
    assert ", delete" in transcriber.vocabulary.hints("en")
    hiss = np.random.default_rng(0).normal(0, 3000, 48_000)
    fan = np.convolve(hiss, np.ones(20) / 6, "same") + 1500 * np.sin(np.arange(48_000) * 2 * np.pi * 120 / 16_000)
    clicks = 5 * hiss * np.exp(-(np.arange(48_000) % 2700) / 60)
    assert [transcriber.transcribe(pcm(sound)).text for sound in (fan, clicks, 0 * hiss)] == ["", "", ""]


async def test_hands_free_shows_live_words_for_its_own_request_only():
    listener = Listener(speech_model="base")
    await listener.ears.load()
    await listener.ears.handle(Listen(on=True))
    await listener.feed(synthesize("The weather is lovely today.") + silence(1))
    request = synthesize(f"Computer, {SENTENCE}") + silence(1.2)
    for start in range(0, len(request), 3200):
        await listener.feed(request[start : start + 3200])
        await asyncio.sleep(0.1)
    await eventually(lambda: listener.released)
    assert letters((await listener.released[0]).text) == letters(SENTENCE)
    assert len(listener.of(Woke)) == 1
    assert "list" in listener.of(Heard)[-1].text.lower()
    assert not any("weather" in event.text.lower() for event in listener.of(Heard))
    await listener.ears.close()


def test_transcribe_prints_a_line_for_each_file_and_goes_past_a_bad_one(tmp_path, monkeypatch):
    monkeypatch.setenv("SAYSO_SPEECH_MODEL", "base")
    prepare(Settings(), lambda _: None)
    assert [found.ok for found in check(Settings())] == [True]
    files = [write_wav(tmp_path / "a.wav", silence(1)), tmp_path / "none.wav"]
    files.append(write_wav(tmp_path / "b.wav", synthesize(SENTENCE)))
    done = subprocess.run([SAYSO, "transcribe", "--json", *files], capture_output=True, text=True)
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(line["path"], letters(line["text"])) for line in lines] == list(
        zip(map(str, files), ["", "", letters(SENTENCE)], strict=True)
    )
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1
