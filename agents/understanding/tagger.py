"""Finds a request's arguments, with a sequence model learned from the marked examples."""

# pyright: reportUnknownMemberType=false, reportUnknownVariableType=false, reportAttributeAccessIssue=false

import random
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

import pycrfsuite

from .examples import Example
from .finder import is_pronoun
from .words import Token, tokens

# Actions that mark their arguments alike learn from each other.
_FAMILIES = (
    ("read", "list", "delete", "run", "open", "test", "fix", "ask", "explain", "shell"),
    ("summarize", "translate", "rewrite"),
    ("compose", "code", "save", "mkdir"),
    ("move", "copy"),
    ("create", "append"),
    ("remember", "forget"),
    ("search", "web"),
)
_FAMILY = {action: family[0] for family in _FAMILIES for action in family}
# Arguments that are nearly always there, so that the likeliest words are taken even if they are not likely.
_EXPECTED = {
    "append": "text", "search": "text", "web": "text", "remember": "text", "edit": "new",
    "move": "to", "copy": "to", "mkdir": "to",
}  # fmt: skip
_LEAST_CHANCE = {"new": 0.15, "to": 0.1, "text": 0.02}
# Words past this many are not looked at; they belong to whatever argument they continue.
_MOST_TOKENS = 200


def train_tagger(examples: Iterable[Example], path: Path) -> None:
    chance = random.Random(0).random
    trainer: Any = pycrfsuite.Trainer(params={"max_iterations": 45, "c2": 0.3}, verbose=False)
    for example in examples:
        text, spans = example.text, example.spans()
        parts = tokens(text)
        tags = [_tag(part, spans) for part in parts]
        # Most files that are named are recognised among the workspace's, and arguments are often unseen words.
        recognised = chance() < 0.7
        known = [
            part.start
            for part, tag in zip(parts, tags, strict=True)
            if recognised and tag.endswith("file") and not is_pronoun(text[part.start : part.end])
        ]
        parts = [
            part._replace(word="?") if tag != "O" and part.word.isalpha() and chance() < 0.15 else part
            for part, tag in zip(parts, tags, strict=True)
        ]
        trainer.append(_features(example.action, text, parts, known), tags)
    trainer.train(str(path))


class Tagger:
    def __init__(self, path: Path) -> None:
        self._model: Any = pycrfsuite.Tagger()
        self._model.open(str(path))

    def slots(self, action: str, text: str, file_spans: Collection[tuple[int, int]] = ()) -> dict[str, str]:
        """`file_spans` are where the text names a file that exists."""
        every = tokens(text)
        parts = every[:_MOST_TOKENS]
        known = [part.start for part in parts if any(a < part.end and part.start < b for a, b in file_spans)]
        tags: list[str] = self._model.tag(_features(action, text, parts, known))
        runs: list[tuple[str, int, int]] = []
        for index, tag in enumerate(tags):
            if tag[0] == "I" and runs and runs[-1][0] == tag[2:] and runs[-1][2] == index - 1:
                runs[-1] = (tag[2:], runs[-1][1], index)
            elif tag != "O":
                runs.append((tag[2:], index, index))

        def words(first: int, last: int) -> str:
            return text[parts[first].start : every[-1].end if last == len(parts) - 1 else parts[last].end]

        # A name beats a pronoun, and later words beat earlier ones: people correct themselves.
        found = {slot: words(a, b) for slot, a, b in sorted(runs, key=lambda run: not is_pronoun(words(*run[1:])))}
        expected = _EXPECTED.get(action)
        if expected and is_pronoun(found.get(expected, "")) and (run := self._likeliest(expected, tags)):
            found[expected] = words(*run)
        return found

    def _likeliest(self, slot: str, tags: list[str]) -> tuple[int, int] | None:
        chances: list[float] = [
            self._model.marginal(f"B-{slot}", index) + self._model.marginal(f"I-{slot}", index) if tag == "O" else 0
            for index, tag in enumerate(tags)
        ]
        if not chances or (best := max(chances)) < _LEAST_CHANCE[slot]:
            return None
        first = last = chances.index(best)
        while first and chances[first - 1] > best / 2:
            first -= 1
        while last + 1 < len(chances) and chances[last + 1] > best / 2:
            last += 1
        return first, last


def _tag(token: Token, spans: list[tuple[str, int, int]]) -> str:
    for slot, start, end in spans:
        if token.start < end and token.end > start:
            return f"B-{slot}" if token.start <= start else f"I-{slot}"
    return "O"


def _features(action: str, text: str, parts: list[Token], known: Collection[int]) -> list[list[str]]:
    words = ["^", "^", *(part.word for part in parts), "$", "$", "$"]
    names = "".join([" ", *("F" if part.start in known else "-" for part in parts), " "])
    family = _FAMILY.get(action, action)
    rows: list[list[str]] = []
    for index, part in enumerate(parts):
        far_back, back, word, ahead, far_ahead = words[index : index + 5]
        before, after = words[2 : index + 2], words[index + 3 : -3]
        letter = text[part.start]
        shape = "han" if letter >= "\u3400" else "title" if letter.isupper() and index else str(letter.isalnum())
        near = [f"0={word}", f"-1={back}", f"+1={ahead}", f"-1,0={back} {word}", f"0,1={word} {ahead}"]
        near += [f"around={back} {ahead}", f"names={names[index : index + 3]}"]
        wide = [
            f"-2,-1={far_back} {back}",
            f"1,2={ahead} {far_ahead}",
            f"-2={far_back}",
            f"+2={far_ahead}",
            f"shape={shape} {text[part.start - 1 : part.start] == ' '}",
            f"quoted={before.count(chr(34)) % 2} {':' in before}",
            f"named={'F' in names[: index + 1]} {names[index + 1]} {'F' in names[index + 2 :]}",
            *(f"<{other}" for other in dict.fromkeys(before[-6:])),
            *(f">{other}" for other in dict.fromkeys(after[:5])),
        ]
        rows.append([action, *near, *(f"{action} {f}" for f in near[:3]), *(f"{family}* {f}" for f in near + wide)])
    return rows
