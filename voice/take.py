"""The sound of one utterance, trimmed of silence and cut into clips that are quick to decode."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from .activity import Frame
from .sound import Samples, frames

_MARGIN = frames(0.4)
_HUSHED_PAUSE = frames(0.1)
_NOISY_PAUSE = frames(0.2)
# A clip ends at the first breath after _LONG, or else at its quietest moment once it reaches _LONGEST.
_BREATH = frames(0.5)
_LONG = frames(8)
_LONGEST = frames(13)
_SHORTEST = frames(5)


@dataclass(frozen=True)
class Clip:
    frames: list[Frame]
    # Where it starts and where its speech ends. Clips with the same span hold the same words.
    span: tuple[int, int]

    @property
    def samples(self) -> Samples:
        return np.concatenate([frame.samples for frame in self.frames])


class Take:
    def __init__(self) -> None:
        self.closed: deque[Clip] = deque()
        # Counted in frames from the start: all so far, and up to the last one with speech in it.
        self.length = 0
        self.spoken = 0
        self._open: list[Frame] = []

    @property
    def silence(self) -> int:
        return self.length - self.spoken

    @property
    def paused(self) -> bool:
        hushed = all(frame.hushed for frame in self._open[-_HUSHED_PAUSE:])
        return self.silence >= (1 if hushed else _NOISY_PAUSE)

    def add(self, frame: Frame) -> None:
        self._open.append(frame)
        self.length += 1
        if frame.speech:
            self.spoken = self.length
        if self.silence >= len(self._open):
            del self._open[:-_MARGIN]
        elif len(self._open) >= _LONG and self.silence >= _BREATH:
            self._close(len(self._open))
        elif len(self._open) >= _LONGEST:
            self._close(self._quietest())

    def tail(self) -> Clip | None:
        """What has been said since the last closed clip."""
        return self._clip(self._open) if self.silence < len(self._open) else None

    def _clip(self, sound: list[Frame]) -> Clip | None:
        start = self.length - len(self._open)
        end = next((index for index in range(len(sound), 0, -1) if sound[index - 1].speech), 0)
        return Clip(sound[: end + _MARGIN], (start, start + end)) if end else None

    def _close(self, cut: int) -> None:
        if clip := self._clip(self._open[:cut]):
            self.closed.append(clip)
        del self._open[:cut]

    def _quietest(self) -> int:
        presence = [frame.decibels + 30 * frame.odds for frame in self._open]
        return min(range(_SHORTEST, len(presence) - 3), key=lambda cut: sum(presence[cut - 3 : cut + 3]))
