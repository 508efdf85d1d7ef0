"""Learns to read requests from the examples, once, and keeps the result in the cache."""

import hashlib
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from .examples import FOLDER, Example, Variations
from .linear import Linear, Vectors
from .precedents import Precedents
from .splitter import Splitter
from .tagger import Tagger, train_tagger

WITHOUT_SLOTS = ("chat", "recall", "snippet", "undo")

_LEARNING_MODULES = ("cues", "examples", "linear", "precedents", "situation", "splitter", "tagger", "training", "words")
_LEADING_LINK = re.compile(r"^[\s,，。.]*(?:and |then |然后|并且|并|接着|再)*")


@dataclass
class Learned:
    actions: Linear
    splitter: Splitter
    tagger: Tagger
    precedents: Precedents

    @classmethod
    def load(cls, folder: Path) -> Self:
        actions = Linear.load(folder / "actions.npz")
        splitter = Splitter(actions, Linear.load(folder / "boundaries.npz"))
        return cls(actions, splitter, Tagger(folder), Precedents.load(folder))


def fingerprint(embedding_model: str) -> str:
    """Changes whenever what would be learned does."""
    digest = hashlib.sha256(embedding_model.encode())
    code = map(Path(__file__).with_stem, _LEARNING_MODULES)
    for path in [*sorted(FOLDER.rglob("*.txt")), *code]:
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def steps_of(requests: list[list[Example]]) -> list[Example]:
    return [
        replace(step, marked=_LEADING_LINK.sub("", step.marked).rstrip(",，")) if index else step
        for steps in requests
        for index, step in enumerate(steps)
    ]


def train(requests: list[list[Example]], embedded: list[Vectors] | None, folder: Path) -> None:
    """`embedded` holds, for each of `steps_of(requests)`, the sentence's vector and then each word's."""
    examples = steps_of(requests)
    vectors = np.array([rows[0] for rows in embedded] if embedded else np.zeros((len(examples), 1)), np.float32)
    variations = Variations(examples)
    varied = [variations.of(example) for example in examples * 2]
    # One copy has no vector, so that the words alone still decide while the embedder is down.
    actions = Linear.fit(
        [example.situation.features(example.text) for example in examples + varied],
        [example.action for example in examples + varied],
        np.vstack([vectors, vectors, np.zeros_like(vectors)]),
    )
    actions.save(folder / "actions.npz")

    spoken = [[variations.of(step, opener=not index) for index, step in enumerate(steps)] for steps in requests]
    Splitter.fit(actions, requests + spoken).boundaries.save(folder / "boundaries.npz")

    marked = [index for index, example in enumerate(examples) if example.action not in WITHOUT_SLOTS]
    train_tagger(
        [examples[index] for index in marked],
        embedded and [embedded[index][1:] for index in marked],
        [varied[index] for index in marked],
        folder,
    )

    shell = [index for index, example in enumerate(examples) if example.command not in ("", "{command}")]
    Precedents.fit([examples[index] for index in shell], [varied[index] for index in shell], vectors[shell]).save(
        folder
    )
