"""Sound on its way from a microphone or a client to whoever listens, with its level reported as it passes."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator

from ..core.events import Emit, Level
from .activity import Detector, Frame
from .sound import RATE, frames

_LEVELS_A_SECOND = 15
_LEVEL_STEPS = 20
# Gaps between words do not count as silence.
_SPEECH_LINGERS = frames(0.15)
_GAP_S = 1


class Stream:
    def __init__(self, emit: Emit, *, voice_only: bool = False, fill_gaps: bool = False) -> None:
        """`voice_only` keeps the level still in an empty room. With `fill_gaps`, a stall counts as silence."""
        self.seconds = 0.0
        self._emit = emit
        self._voice_only = voice_only
        self._fill_gaps = fill_gaps
        self._waiting = bytearray()
        self._ended = False
        self._arrived = asyncio.Event()
        self._level: Level = Level(level=0, speech=False)
        self._next_level = 0.0
        self._silence = _SPEECH_LINGERS

    def put(self, pcm: bytes) -> None:
        self._waiting += pcm
        self.seconds += len(pcm) / 2 / RATE
        self._arrived.set()

    def end(self) -> None:
        self._ended = True
        self._arrived.set()

    async def __aiter__(self) -> AsyncIterator[Frame]:
        detector = await asyncio.to_thread(Detector)
        while self._waiting or not self._ended:
            for frame in self._report(await asyncio.to_thread(detector.feed, await self._next())):
                yield frame
        for frame in detector.flush():
            yield frame

    async def _next(self) -> bytes:
        if not self._waiting:
            self._arrived.clear()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_GAP_S if self._fill_gaps else None):
                    await self._arrived.wait()
            if not self._arrived.is_set():
                return bytes(2 * RATE * _GAP_S)
        pcm = bytes(self._waiting)
        self._waiting.clear()
        return pcm

    def _report(self, batch: list[Frame]) -> list[Frame]:
        for frame in batch:
            self._silence = 0 if frame.speech else self._silence + 1
        if batch and not self._ended and time.monotonic() >= self._next_level:
            speech = self._silence < _SPEECH_LINGERS
            loudness = min(max((batch[-1].decibels + 60) / 50, 0), 1) if speech or not self._voice_only else 0
            level = Level(level=round(loudness * _LEVEL_STEPS) / _LEVEL_STEPS, speech=speech)
            if level != self._level:
                self._level, self._next_level = level, time.monotonic() + 1 / _LEVELS_A_SECOND
                self._emit(level)
        return batch
