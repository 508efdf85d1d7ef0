"""Voice detection on a stream, with the Silero model that ships inside faster-whisper."""

from typing import Any, NamedTuple

import numpy as np

from .runtime import load_runtime
from .sound import FRAME, Samples, to_samples

_CONTEXT = 64
_SPEECH_STARTS = 0.5
_SPEECH_GOES_ON = 0.3
_HUSHED_BELOW_PEAK_DB = 30
_PEAK_FALL_DB = 0.05


class Frame(NamedTuple):
    samples: Samples
    odds: float
    decibels: float
    speech: bool
    # Far quieter than the voice has been. This shows a pause sooner than Silero does.
    hushed: bool


class Silero:
    def __init__(self) -> None:
        load_runtime()
        from faster_whisper import vad

        library: Any = vad
        self._session = library.get_vad_model().session
        self._state = {name: np.zeros((1, 1, 128), np.float32) for name in "hc"}
        self._context = np.zeros((1, _CONTEXT), np.float32)

    def __call__(self, rows: Samples) -> list[float]:
        """The odds of speech in each of these frames, which follow those given before."""
        contexts = np.concatenate([self._context, rows[:, -_CONTEXT:]])
        self._context = contexts[-1:]
        odds, self._state["h"], self._state["c"] = self._session.run(
            None, {"input": np.concatenate([contexts[:-1], rows], axis=1), **self._state}
        )
        return odds.ravel().tolist()


class Detector:
    """Turns chunks of any length into judged frames."""

    def __init__(self) -> None:
        self._silero = Silero()
        self._rest = b""
        self._peak = -100.0
        self._speech = False

    def feed(self, pcm: bytes) -> list[Frame]:
        pcm = self._rest + pcm
        whole = len(pcm) - len(pcm) % (2 * FRAME)
        self._rest = pcm[whole:]
        if not whole:
            return []
        rows = to_samples(pcm[:whole]).reshape(-1, FRAME)
        loudness: list[float] = (10 * np.log10(rows.var(axis=1) + 1e-10)).tolist()
        return list(map(self._judge, rows, self._silero(rows), loudness))

    def flush(self) -> list[Frame]:
        return self.feed(bytes(-len(self._rest) % (2 * FRAME)))

    def _judge(self, samples: Samples, odds: float, decibels: float) -> Frame:
        self._peak = max(self._peak - _PEAK_FALL_DB, decibels)
        hushed = decibels < self._peak - _HUSHED_BELOW_PEAK_DB
        self._speech = odds >= (_SPEECH_GOES_ON if self._speech and not hushed else _SPEECH_STARTS)
        return Frame(samples, odds, decibels, self._speech, hushed)
