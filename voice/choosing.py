"""Which of Whisper's readings of a clip was said, going by the sound and by what people are likely to say."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from .whisper import Reading

_WORD = re.compile(r"\w+(?:[./'-]\w+)*")


def choose(readings: Sequence[Reading], plausibility: Callable[[str], float]) -> Reading:
    """`plausibility` is added to a reading's log odds. If the likeliest is a loop, the rest are no better."""
    if readings[0].looped:
        return readings[0]
    rivals = _pooled([reading for reading in readings if not reading.looped])
    if len(rivals) == 1:
        return rivals[0]
    return max(rivals, key=lambda rival: rival.log_odds + plausibility(rival.text))


def _pooled(readings: Sequence[Reading]) -> list[Reading]:
    """Readings that differ only in capitals and punctuation become one, with the odds of them all."""
    alike: defaultdict[tuple[str, ...], list[Reading]] = defaultdict(list)
    for reading in readings:
        alike[tuple(_WORD.findall(reading.text.casefold()))].append(reading)
    return [
        dataclasses.replace(group[0], log_odds=float(np.logaddexp.reduce([reading.log_odds for reading in group])))
        for group in alike.values()
    ]
