"""Scores candidates by their words, their meaning, their neighbours, their speaker and their time."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .wire import Vectors

Scores = NDArray[np.float32]
Flags = NDArray[np.bool_]

# A longer silence ends a sitting.
SITTING_GAP_S = 30 * 60
# How many memories to each side lend their words.
REACH = 3
SPEAKER = re.compile(r"([^\W\d][\w .]{0,30})[:：]")


@dataclass
class Candidates:
    """Columns, in rising order of id."""

    ids: NDArray[np.int64]
    created: NDArray[np.float64]
    workspaces: NDArray[np.str_]
    kinds: NDArray[np.str_]
    texts: list[str]
    # Zero for a memory that has not been embedded yet.
    vectors: Vectors
    # A row for each term of the query.
    has_term: Flags


class Sittings:
    """Runs of memories that were said one after another. Those imported with one date are no conversation."""

    def __init__(self, found: Candidates) -> None:
        gaps = np.diff(found.created)
        follows = (gaps > 0) & (gaps < SITTING_GAP_S) & (np.diff(found.ids) == 1)
        self._numbers = np.cumsum([0, *~(follows & (found.workspaces[1:] == found.workspaces[:-1]))])
        gaps = np.diff(found.created, prepend=-np.inf)
        self.in_conversation: Flags = np.bincount(self._numbers)[self._numbers] > REACH
        self.opens: Flags = (gaps >= SITTING_GAP_S) & (np.diff(found.ids, prepend=0) == 1)

    def earlier(self, values: Scores, steps: int) -> Scores:
        """For each memory, the value of the one so many steps before it in its sitting, or 0."""
        source = np.arange(len(self._numbers)) - steps
        clipped = source.clip(0, len(source) - 1)
        return values[..., clipped] * ((source == clipped) & (self._numbers[clipped] == self._numbers))

    def best(self, values: Scores) -> Scores:
        best = np.full(self._numbers[-1] + 1, -1, np.float32)
        np.maximum.at(best, self._numbers, values)
        return best[self._numbers]


def score(found: Candidates, terms: list[str], weights: Scores, vector: Vectors | None) -> Scores:
    """`weights` says how telling each term is, and sums to 1. benchmarks/recall.py measures the factors here."""
    sittings = Sittings(found)
    asks = np.array(["?" in text or "？" in text for text in found.texts], np.float32)
    # An answer seldom repeats the words of its question.
    answers = sittings.earlier(asks, 1)

    own = found.has_term.astype(np.float32)
    around = {steps: sittings.earlier(own, steps) for steps in range(-REACH, REACH + 1)}
    close = [own, (0.5 + 0.3 * answers) * around[1], *(0.5 * around[steps] for steps in (-2, -1, 2))]
    words = weights @ (5 * np.max(close, axis=0) + 2.4 * np.max(list(around.values()), axis=0))

    alike = _likeness(found.vectors, vector)
    meaning = 4.5 * alike + 2.5 * answers * sittings.earlier(alike, 1) + 3.5 * sittings.best(alike)
    # A close paraphrase, or a translation, shares no word and needs no neighbour.
    meaning += 8 * (alike - 0.55).clip(0)

    # News comes in long turns and early in a sitting.
    lengths = np.array([len(text) for text in found.texts]).clip(20, 400)
    substance = sittings.in_conversation * (0.6 * np.log(lengths / 120) + 0.8 * sittings.opens)

    named = np.array([_is_spoken_by(text, terms) for text in found.texts])
    return (words + meaning + substance + 2.2 * named).astype(np.float32)


def _likeness(vectors: Vectors, vector: Vectors | None) -> Scores:
    """Cosines, after taking away what all the candidates share. A handful share nothing worth taking."""
    if vector is None:
        return np.zeros(len(vectors), np.float32)
    embedded = vectors.any(axis=1)
    shared = vectors.sum(axis=0) / np.float32(embedded.sum() + 30)
    rest, asked = vectors - shared, vector - shared
    return embedded * (rest @ asked) / (np.linalg.norm(rest, axis=1) * np.linalg.norm(asked) + 1e-6)


def _is_spoken_by(text: str, terms: list[str]) -> bool:
    label = SPEAKER.match(text)
    return bool(label) and any(name in terms for name in [*label[1].lower().split(), label[1][:2]])
