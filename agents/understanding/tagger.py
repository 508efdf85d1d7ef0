"""Finds a request's arguments, with a sequence model learned from the marked examples."""

# pyright: reportUnknownMemberType=false, reportUnknownVariableType=false, reportAttributeAccessIssue=false

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pycrfsuite

from .examples import Example
from .words import Token, tokens

# Actions that mark their arguments alike learn from each other.
_FAMILIES = (
    ("read", "list", "delete", "run", "open", "test", "fix", "ask", "explain"),
    ("summarize", "translate", "rewrite"),
    ("compose", "code", "save", "mkdir"),
    ("move", "copy"),
    ("create", "append"),
    ("remember", "forget"),
    ("search", "web"),
)
_FAMILY = {action: family[0] for family in _FAMILIES for action in family}
# Pasted text past this many tokens is not looked at; it belongs to whatever argument it continues.
_MOST_TOKENS = 200


def train_tagger(examples: Iterable[Example], path: Path) -> None:
    trainer: Any = pycrfsuite.Trainer(algorithm="pa", params={"max_iterations": 8}, verbose=False)
    for example in examples:
        text, spans = example.text, example.spans()
        parts = tokens(text)
        trainer.append(_features(example.action, text, parts), [_tag(part, spans) for part in parts])
    trainer.train(str(path))


class Tagger:
    def __init__(self, path: Path) -> None:
        self._model: Any = pycrfsuite.Tagger()
        self._model.open(str(path))

    def slots(self, action: str, text: str) -> dict[str, str]:
        """Where a slot is said twice, the later words win: people correct themselves."""
        every = tokens(text)
        parts = every[:_MOST_TOKENS]
        spans: dict[str, tuple[int, int]] = {}
        previous = ""
        for part, tag in zip(parts, self._model.tag(_features(action, text, parts)), strict=True):
            slot = tag[2:]
            if slot:
                start = spans[slot][0] if tag[0] == "I" and slot == previous else part.start
                spans[slot] = (start, every[-1].end if part is parts[-1] else part.end)
            previous = slot
        return {slot: text[start:end] for slot, (start, end) in spans.items()}


def _tag(token: Token, spans: list[tuple[str, int, int]]) -> str:
    for slot, start, end in spans:
        if token.start < end and token.end > start:
            return f"B-{slot}" if token.start <= start else f"I-{slot}"
    return "O"


def _features(action: str, text: str, parts: list[Token]) -> list[list[str]]:
    words = ["^", "^", *(part.word for part in parts), "$", "$", "$"]
    family = _FAMILY.get(action, action)
    rows: list[list[str]] = []
    for index, part in enumerate(parts):
        far_back, back, word, ahead, far_ahead = words[index : index + 5]
        before, after = words[2 : index + 2], words[index + 3 : -3]
        shape = "han" if word >= "\u3400" else "title" if text[part.start].isupper() and index else "other"
        near = [f"0={word}", f"-1={back}", f"+1={ahead}", f"-1,0={back} {word}", f"0,1={word} {ahead}"]
        wide = [
            f"-2,-1={far_back} {back}",
            f"1,2={ahead} {far_ahead}",
            f"-2={far_back}",
            f"+2={far_ahead}",
            f"shape={shape} {text[part.start - 1 : part.start] == ' '}",
            f"quoted={before.count(chr(34)) % 2} {':' in before}",
            *(f"<{other}" for other in dict.fromkeys(before[-8:])),
            *(f">{other}" for other in dict.fromkeys(after[:6])),
        ]
        rows.append([action, *near, *(f"{action} {f}" for f in near), *(f"{family}* {f}" for f in near + wide)])
    return rows
