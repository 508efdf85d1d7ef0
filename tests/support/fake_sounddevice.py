"""Stands in for the sounddevice module: one headset that offers only 48 kHz stereo."""

import threading
import time
from types import SimpleNamespace

import numpy as np

RATE = 48_000


class FakeSounddevice:
    class PortAudioError(Exception):
        pass

    def __init__(self):
        self.plugged_in = ["Headset"]
        self.delivering = True
        self.overflowing = False
        self.opening_s = 0
        self.opening = False
        self.opened = 0
        self.streams = []
        self.captured_s = 0
        self.played = bytearray()
        self._initialize()

    def _initialize(self):
        self._listed = list(self.plugged_in)

    def _terminate(self):
        assert not self.streams

    def query_devices(self, kind=None):
        card = {"default_samplerate": RATE, "max_input_channels": 2, "max_output_channels": 2}
        devices = [card | {"name": name, "index": index} for index, name in enumerate(self._listed)]
        return devices[0] if kind else devices

    def RawInputStream(self, callback, blocksize, **options):
        def capture():
            wave = 9000 * np.sin(2 * np.pi * 440 * (self.captured_s + np.arange(blocksize) / RATE))
            self.captured_s += blocksize / RATE
            status = SimpleNamespace(input_overflow=self.overflowing)
            callback(np.repeat(wave.astype(np.int16), 2).tobytes(), blocksize, None, status)

        return Stream(self, capture, blocksize, **options)

    def RawOutputStream(self, callback, blocksize, **options):
        def play():
            block = bytearray(4 * blocksize)
            callback(memoryview(block), blocksize, None, None)
            self.played += block

        return Stream(self, play, blocksize, **options)


class Stream:
    latency = 0.02

    def __init__(self, card, step, blocksize, *, device, samplerate, channels, dtype):
        if (samplerate, channels, dtype) != (RATE, 2, "int16"):
            raise card.PortAudioError("Invalid sample rate or number of channels")
        card.opening = True
        time.sleep(card.opening_s)
        self.device, self.samplerate, self.channels = device, samplerate, channels
        self._card, self._step, self._block_s = card, step, blocksize / RATE
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        card.streams.append(self)
        card.opened += 1

    def start(self):
        self._thread.start()

    def close(self):
        self._closed.set()
        self._thread.join()
        self._card.streams.remove(self)

    def _run(self):
        while not self._closed.wait(self._block_s):
            if self._card.delivering:
                self._step()
