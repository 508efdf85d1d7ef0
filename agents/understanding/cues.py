"""What the tagger knows of a word beyond its spelling, so that it can mark words that no example has."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self, cast

import numpy as np

from .linear import Vectors

_FOLDS = 4
_RIDGE = 0.3
_NEIGHBOUR_WEIGHT = 0.6
# The tagger's regularization would otherwise hold these below its features of weight one.
_LEANING_WEIGHT = 4

Leanings = list[dict[str, float]]


class Tagged(NamedTuple):
    family: str
    words: list[str]
    tags: list[str]


@dataclass
class Habits:
    """How many examples have each word outside every argument, and how many inside one."""

    outside: Counter[str]
    inside: Counter[str]

    @classmethod
    def fit(cls, examples: Sequence[Tagged]) -> Self:
        counts = Counter[str](), Counter[str]()
        for _, words, tags in examples:
            for word, is_inside in {(word, tag != "O") for word, tag in zip(words, tags, strict=True)}:
                counts[is_inside][word] += 1
        return cls(*counts)

    def of(self, word: str, own_tag: str = "") -> str:
        """A letter for never, rarely, mostly or always outside. An example's own use of a word does not count."""
        outside = self.outside[word] - (own_tag == "O")
        inside = max(0, self.inside[word] - (own_tag not in ("", "O")))
        return (
            "n" if outside < 1 else "r" if outside < 3 or outside < inside / 3 else "m" if outside < inside * 4 else "a"
        )

    def save(self, path: Path) -> None:
        path.write_text(json.dumps([self.outside, self.inside]), encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> Self:
        outside, inside = json.loads(path.read_bytes())
        return cls(Counter[str](outside), Counter[str](inside))


@dataclass
class Probes:
    """For each family of actions, a linear map from a word's vector in its sentence to a leaning for each tag."""

    maps: dict[str, tuple[list[str], Vectors]]

    @classmethod
    def fit(cls, examples: Sequence[Tagged], vectors: Sequence[Vectors]) -> tuple[Self, dict[int, Leanings]]:
        """Also gives each example's leanings, by a map that has not seen it, as a request's will be."""
        families: dict[str, list[int]] = defaultdict(list)
        for index, example in enumerate(examples):
            families[example.family].append(index)
        probes, leanings = cls({}), dict[int, Leanings]()
        for family, members in families.items():
            tags = sorted({tag for index in members for tag in examples[index].tags})
            folds = [members[start::_FOLDS] for start in range(_FOLDS)]
            sums: list[tuple[Vectors, Vectors]] = []
            for fold in folds:
                x = np.vstack([_with_neighbours(vectors[index]) for index in fold])
                y = np.eye(len(tags), dtype=np.float32)[[tags.index(t) for index in fold for t in examples[index].tags]]
                sums.append((x.T @ x, x.T @ y))
            probes.maps[family] = tags, _ridge(sums)
            for number, fold in enumerate(folds):
                blind = cls({family: (tags, _ridge(sums[:number] + sums[number + 1 :]))})
                leanings |= {index: blind.leanings(family, vectors[index]) for index in fold}
        return probes, leanings

    def leanings(self, family: str, vectors: Vectors) -> Leanings:
        tags, weights = self.maps[family]
        rows: list[list[float]] = (_with_neighbours(vectors) @ weights * _LEANING_WEIGHT).tolist()
        return [{f"leans {tag}": score for tag, score in zip(tags, row, strict=True)} for row in rows]

    def save(self, path: Path) -> None:
        named = {" ".join([family, *tags]): weights for family, (tags, weights) in self.maps.items()}
        np.savez(path, allow_pickle=False, **named)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as stored:
            return cls({name.split()[0]: (name.split()[1:], stored[name]) for name in stored.files})


def _with_neighbours(vectors: Vectors) -> Vectors:
    padded = np.pad(vectors.astype(np.float32), ((1, 1), (0, 0))) * _NEIGHBOUR_WEIGHT
    return np.hstack([vectors, padded[:-2], padded[2:], np.ones((len(vectors), 1))], dtype=np.float32)


def _ridge(sums: list[tuple[Vectors, Vectors]]) -> Vectors:
    """From each fold's XᵀX and XᵀY, so that leaving one out costs no pass over the data."""
    squares, products = (np.sum(part, axis=0) for part in zip(*sums, strict=True))
    return np.asarray(cast(Any, np.linalg).solve(squares + _RIDGE * np.eye(len(squares)), products), np.float32)
