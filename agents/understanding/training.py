"""Learns to read requests from the examples, once, and keeps the result in the cache."""

import hashlib
import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from .examples import FOLDER, Example, Variations
from .linear import Linear, Vectors
from .splitter import Splitter
from .tagger import Tagger, train_tagger
from .words import ngrams, without_names

WITHOUT_SLOTS = ("chat", "recall", "snippet", "undo")

_LEADING_LINK = re.compile(r"^[\s,，。.]*(?:and |then |然后|并且|并|接着|再)*")


@dataclass
class Learned:
    actions: Linear
    splitter: Splitter
    tagger: Tagger
    # The shell examples as (request, command), and their sentence vectors.
    commands: list[tuple[str, str]]
    command_vectors: Vectors

    @cached_property
    def command_grams(self) -> list[set[str]]:
        return [ngrams(Example("shell", request).text) for request, _ in self.commands]

    @classmethod
    def load(cls, folder: Path) -> Self:
        actions = Linear.load(folder / "actions.npz")
        return cls(
            actions,
            Splitter(actions, Linear.load(folder / "boundaries.npz")),
            Tagger(folder / "slots.crf"),
            [(request, command) for request, command in json.loads((folder / "commands.json").read_bytes())],
            np.load(folder / "commands.npy"),
        )


def fingerprint(embedding_model: str) -> str:
    """Changes whenever what would be learned does."""
    digest = hashlib.sha256(embedding_model.encode())
    code = [
        Path(__file__).with_stem(name) for name in ("examples", "linear", "splitter", "tagger", "training", "words")
    ]
    for path in [*sorted(FOLDER.glob("*.txt")), *code]:
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def steps_of(requests: list[list[Example]]) -> list[Example]:
    return [
        Example(step.action, _LEADING_LINK.sub("", step.marked).rstrip(",，") if index else step.marked, step.command)
        for steps in requests
        for index, step in enumerate(steps)
    ]


def texts_to_embed(requests: list[list[Example]]) -> list[str]:
    return [without_names(step.text) for step in steps_of(requests)]


def train(requests: list[list[Example]], vectors: Vectors, folder: Path) -> None:
    """`vectors` are those of `texts_to_embed(requests)`."""
    examples = steps_of(requests)
    variations = Variations(examples)
    varied = [variations.of(example) for example in examples * 2]
    # One copy has no vector, so that the words alone still decide while the embedder is down.
    actions = Linear.fit(
        [ngrams(example.text) for example in examples + varied],
        [example.action for example in examples + varied],
        np.vstack([vectors, vectors, np.zeros_like(vectors)]),
    )
    actions.save(folder / "actions.npz")

    spoken = [[variations.of(step, opener=not index) for index, step in enumerate(steps)] for steps in requests]
    Splitter.fit(actions, requests + spoken).boundaries.save(folder / "boundaries.npz")

    train_tagger(
        (example for example in examples + varied if example.action not in WITHOUT_SLOTS), folder / "slots.crf"
    )

    shell = [index for index, example in enumerate(examples) if example.command not in ("", "{command}")]
    commands = [(examples[index].marked, examples[index].command) for index in shell]
    (folder / "commands.json").write_text(json.dumps(commands), encoding="utf-8")
    np.save(folder / "commands.npy", vectors[shell])
