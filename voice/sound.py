"""Sound as the models take it: 16 kHz mono floats, judged in frames of 32 ms."""

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]

RATE = 16_000
FRAME = 512
MAX_RECORDING_MINUTES = 30


def to_samples(pcm: bytes | bytearray) -> Samples:
    return np.frombuffer(pcm, dtype="<i2").astype(np.float32) / np.float32(32768)


def frames(seconds: float) -> int:
    return round(seconds * RATE / FRAME)
