"""Speech for the tests, made by Piper. English only."""

import functools
import wave

import numpy as np
import soxr

from sayso.voice.piper_voice import PiperVoice

RATE = 16_000
WOMAN = "en_US-ljspeech-medium"
MAN = "en_US-john-medium"


@functools.cache
def _voice(name):
    voice = PiperVoice(name, emit=lambda _: None, threads=1)
    # Without Piper's random variation, a test hears the same sound on every run.
    voice.piper.config.noise_scale = voice.piper.config.noise_w_scale = 0
    return voice


@functools.cache
def synthesize(text, voice=WOMAN):
    """16 kHz mono s16le."""
    speaker = _voice(voice)
    return soxr.resample(np.frombuffer(speaker.say(text), np.int16), speaker.rate, RATE).tobytes()


def silence(seconds):
    return bytes(2 * round(seconds * RATE))


def write_wav(path, pcm):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(pcm)
    return path
