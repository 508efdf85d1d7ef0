"""A stand-in for speech and for the models that hear it: each word is a tone whose height says which word it is."""

import asyncio
import base64
import itertools

import numpy as np

from sayso.core.commands import Audio, AudioEnd
from sayso.core.errors import SaysoError
from sayso.core.settings import Settings
from sayso.voice import activity, transcriber
from sayso.voice.ears import Ears
from sayso.voice.sound import FRAME, frames
from sayso.voice.whisper import Reading

WORDS = ["computer", "list", "the", "files", "please", "delete", "nothing", "hello", "dot", "pie", "again"]
_STEP = 1000


def speech(text):
    heights = [(WORDS.index(word) + 1) * _STEP for word in text.split()]
    return b"".join(np.tile(np.array([height, -height], "<i2"), 5 * FRAME).tobytes() for height in heights)


def quiet(seconds):
    return bytes(2 * FRAME * frames(seconds))


class ToneWhisper:
    languages = ("en",)

    def __init__(self):
        self.decoded = []

    def is_common(self, word):
        return word in WORDS

    def encode(self, samples):
        return np.rint(np.abs(samples[::FRAME]) * 32768 / _STEP).astype(int)

    def decode(self, sound, language, prompt, beams):
        self.decoded.append(" ".join(WORDS[height - 1] for height, _ in itertools.groupby(sound) if height))
        return [Reading(self.decoded[-1], language, log_odds=-1, tokens=9, no_speech=0, looped=False)]


class Device:
    """A microphone that gives what is put in `sound`, and is lost if that is an error."""

    name = "Test microphone"

    def __init__(self):
        self.sound = asyncio.Queue()
        self.open = False
        self.in_flight = b""
        self.present = True

    async def record(self):
        self.open = True
        try:
            while chunk := await self.sound.get():
                if isinstance(chunk, Exception):
                    raise chunk
                yield chunk
        finally:
            self.open = False

    async def finish(self):
        for chunk in (self.in_flight or quiet(0.1), None):
            self.sound.put_nowait(chunk)

    async def current(self):
        if not self.present:
            raise SaysoError("There is no microphone here.")
        return self

    async def watch(self):
        while True:
            yield self.name if self.present else None
            await asyncio.sleep(0.01)

    def inputs(self):
        return [self.name]


class Listener:
    """Ears, and all that they report."""

    def __init__(self, device=None, **settings):
        self.events, self.guesses, self.released = [], [], []
        self.ears = Ears(Settings(**settings), self.events.append, device, self.guesses.append, self.released.append)

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    async def feed(self, pcm):
        await self.ears.handle(Audio(pcm=base64.b64encode(pcm).decode()))

    async def release(self):
        await self.ears.handle(AudioEnd())
        return await self.released[-1]


def hear_tones(monkeypatch):
    """Returns the main model."""
    models = {"small": ToneWhisper(), "base": ToneWhisper()}
    monkeypatch.setattr(activity, "Silero", lambda: lambda rows: (np.abs(rows).max(axis=1) > 0.01).tolist())
    monkeypatch.setattr(transcriber, "install", lambda name, emit: name)
    monkeypatch.setattr(transcriber, "Whisper", models.__getitem__)
    return models["small"]
