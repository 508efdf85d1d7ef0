"""Decides where a request passes from one step to the next: "and run it", but not "salt and pepper"."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Self

from ...core.text import is_chinese
from .examples import Example
from .linear import Linear
from .words import ngrams, tokens

_LINK = (
    r"(?:\b(?:and|then|after that|afterwards|also|next|finally)\b"
    r"|然后|接着|之后|并且|并|再|最后(?![一两三的面加])|顺便|完了)"
)
_JOIN = re.compile(rf"(?:(?:[,;.?!](?= )|[，；。？！]|,(?!\d)|{_LINK})\s*)+", re.IGNORECASE)
_QUOTED = re.compile(r"\"[^\"]*\"|“[^”]*”|「[^」]*」|`[^`]*`")
_JOINS = {
    False: (" and ", ", then ", " and then ", ", and ", ". Then "),
    True: ("，然后", "，再", "并", "，接着", "然后"),
}
# Low, because the reader joins again what should not have been cut.
_ENOUGH = 0.25
_SELDOM_CHAINED = {"chat", "recall", "persona", "undo", "web", "forget", "remember", "snippet", "same"}


@dataclass
class Splitter:
    actions: Linear
    boundaries: Linear

    @classmethod
    def fit(cls, actions: Linear, requests: list[list[Example]]) -> Self:
        rows: list[set[str]] = []
        labels: list[str] = []
        for steps in [*requests, *_made_up_chains(requests)]:
            text = "".join(step.text for step in steps)
            cuts = list(accumulate(len(step.text) for step in steps[:-1]))
            start = 0
            for join in _joins(text):
                is_cut = any(join.start() - 1 <= cut <= join.end() for cut in cuts)
                rows.append(_features(actions, text[start : join.start()], join[0], text[join.end() :]))
                labels.append("cut" if is_cut else "keep")
                start = join.end() if is_cut else start
        return cls(actions, Linear.fit(rows, labels))

    def split(self, text: str) -> list[tuple[int, int]]:
        """Where each step starts and ends."""
        parts: list[tuple[int, int]] = []
        start = 0
        for join in _joins(text):
            left = text[start : join.start()]
            if self.boundaries.chances(_features(self.actions, left, join[0], text[join.end() :]))["cut"] > _ENOUGH:
                parts.append((start, join.start()))
                start = join.end()
        return [*parts, (start, len(text))]


def _joins(text: str) -> Iterator[re.Match[str]]:
    # Only the first line gives orders; the rest is pasted material.
    line = text.partition("\n")[0][:600]
    quoted = [match.span() for match in _QUOTED.finditer(line)]
    for join in _JOIN.finditer(line):
        if join.start() > 0 and join.end() < len(line) and not any(a < join.start() < b for a, b in quoted):
            yield join


def _features(actions: Linear, left: str, join: str, rest: str) -> set[str]:
    right = rest[: next((j.start() for j in _joins(rest) if j.start() > 3), len(rest))]
    before, sure_before = next(iter(actions.chances(ngrams(left)).items()))
    after, sure_after = next(iter(actions.chances(ngrams(right)).items()))
    behind = ["^", *(token.word for token in tokens(left))]
    ahead = [*(token.word for token in tokens(right)), "$", "$", "$"]
    link = " ".join(token.word for token in tokens(join))
    return {
        *(f"link {link}", f"link {link} {before}", f"link {link} {after}", f"link {link} {ahead[0]}"),
        *(f"before {before}", f"after {after}", f"pair {before} {after}", f"{before} then {ahead[0]}"),
        *(f"sure before {int(sure_before * 3)}", f"sure after {int(sure_after * 3)}"),
        *(f"ahead {' '.join(ahead[:size])}" for size in (1, 2, 3)),
        *(f"behind {' '.join(behind[-size:])}" for size in (1, 2)),
        *(f"right has {word}" for word in ahead[:6]),
        *(f"left has {word}" for word in behind[1:3]),
        f"left size {min(len(behind), 6)}",
        f"right size {min(len(ahead), 8)}",
    }


def _made_up_chains(requests: list[list[Example]]) -> Iterator[list[Example]]:
    """Any two plain requests can be said in one breath."""
    choose = random.Random(0).choice
    plain = [
        steps[0]
        for steps in requests
        if len(steps) == 1 and steps[0].action not in _SELDOM_CHAINED and not any(_joins(steps[0].text))
    ]
    for chinese, joins in _JOINS.items():
        pool = [example for example in plain if is_chinese(example.text) == chinese]
        for _ in range(len(pool) // 8):
            first, second = choose(pool), choose(pool)
            yield [
                replace(first, marked=first.marked.rstrip(".?!。？！")),
                replace(second, marked=choose(joins) + second.marked),
            ]
