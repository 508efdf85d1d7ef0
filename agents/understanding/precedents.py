"""Which of the example commands a request most likely wants."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from .examples import Example
from .intent import Precedent
from .linear import Linear, Vectors
from .words import ngrams

_MOST = 20


@dataclass
class Precedents:
    commands: Linear
    examples: list[Example]
    vectors: Vectors

    @classmethod
    def fit(cls, examples: list[Example], varied: list[Example], vectors: Vectors) -> Self:
        both = examples + varied
        rows, labels = [ngrams(example.text) for example in both], [example.command for example in both]
        return cls(Linear.fit(rows, labels, np.vstack([vectors, vectors])), examples, vectors)

    @cached_property
    def _grams(self) -> list[set[str]]:
        return [ngrams(example.text) for example in self.examples]

    def of(self, request: str, vector: Vectors | None) -> list[Precedent]:
        """The likeliest first."""
        grams = ngrams(request)
        shared = np.array([len(grams & other) / len(grams | other) for other in self._grams])
        likeness = shared if vector is None else 0.7 * (self.vectors @ vector) + 0.6 * shared
        nearest = {self.examples[index].command: index for index in map(int, np.argsort(likeness))}
        return [
            Precedent(command, chance, self.examples[nearest[command]].marked, float(likeness[nearest[command]]))
            for command, chance in list(self.commands.chances(grams, vector).items())[:_MOST]
        ]

    def save(self, folder: Path) -> None:
        self.commands.save(folder / "commands.npz")
        pairs = [(example.marked, example.command) for example in self.examples]
        (folder / "commands.json").write_text(json.dumps(pairs), encoding="utf-8")
        np.save(folder / "commands.npy", self.vectors)

    @classmethod
    def load(cls, folder: Path) -> Self:
        examples = [Example("shell", *pair) for pair in json.loads((folder / "commands.json").read_bytes())]
        return cls(Linear.load(folder / "commands.npz"), examples, np.load(folder / "commands.npy"))
