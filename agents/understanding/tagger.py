"""Finds a request's arguments, with a sequence model learned from the marked examples."""

# pyright: reportUnknownMemberType=false, reportUnknownVariableType=false, reportAttributeAccessIssue=false

import random
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pycrfsuite

from .cues import Habits, Leanings, Probes, Tagged
from .examples import Example
from .finder import is_pronoun
from .linear import Vectors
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
_POINTING = {"that", "it", "those", "them", "这", "那", "它"}
_LEAST_BESIDE_A_PRONOUN = 0.3
# Words past this many are not looked at; they belong to whatever argument they continue.
MOST_TOKENS = 200


def train_tagger(examples: list[Example], vectors: list[Vectors] | None, varied: list[Example], folder: Path) -> None:
    """`vectors` are of each example's words. The `varied` have none, like a request with no embedder."""
    chance = random.Random(0).random
    tagged = [_tagged(example) for example in examples + varied]
    habits = Habits.fit(tagged[: len(examples)])
    probes, leanings = Probes.fit(tagged[: len(examples)], vectors) if vectors else (Probes({}), {})
    trainer: Any = pycrfsuite.Trainer(params={"max_iterations": 45, "c2": 0.5}, verbose=False)
    for index, (example, (_, _, tags)) in enumerate(zip(examples + varied, tagged, strict=True)):
        text, parts = example.text, tokens(example.text)
        # Most files that are named are recognised among the workspace's, and arguments are often unseen words.
        recognised = chance() < 0.7
        known = [
            part.start
            for part, tag in zip(parts, tags, strict=True)
            if recognised and tag.endswith("file") and not is_pronoun(text[part.start : part.end])
        ]
        parts = [
            part._replace(word="") if tag != "O" and part.word.isalpha() and chance() < 0.1 else part
            for part, tag in zip(parts, tags, strict=True)
        ]
        usual = "".join(habits.of(part.word, tag) for part, tag in zip(parts, tags, strict=True))
        trainer.append(_features(example.action, text, parts, known, usual, leanings.get(index)), tags)
    trainer.train(str(folder / "slots.crf"))
    habits.save(folder / "habits.json")
    probes.save(folder / "probes.npz")


class Tagger:
    def __init__(self, folder: Path) -> None:
        self._model: Any = pycrfsuite.Tagger()
        self._model.open(str(folder / "slots.crf"))
        self._habits = Habits.load(folder / "habits.json")
        self._probes = Probes.load(folder / "probes.npz")

    def slots(
        self, action: str, text: str, file_spans: Collection[tuple[int, int]], vectors: Vectors | None
    ) -> dict[str, str]:
        """`file_spans` are where the text names a file that exists, and `vectors` are those of its words."""
        every = tokens(text)
        parts = every[:MOST_TOKENS]
        known = [part.start for part in parts if any(a < part.end and part.start < b for a, b in file_spans)]
        usual = "".join(self._habits.of(part.word) for part in parts)
        leanings = None if vectors is None else self._probes.leanings(_FAMILY.get(action, action), vectors)
        tags: list[str] = self._model.tag(_features(action, text, parts, known, usual, leanings))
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
        expected = None if "detail" in found else _EXPECTED.get(action)
        if expected and is_pronoun(found.get(expected, "")) and (run := self._likeliest(expected, tags)):
            # In "put that on the list", the text is no word of the request.
            points_back = any(part.word in _POINTING and tag == "O" for part, tag in zip(parts, tags, strict=True))
            if run[2] > (_LEAST_BESIDE_A_PRONOUN if points_back and action == "append" else _LEAST_CHANCE[expected]):
                found[expected] = words(*run[:2])
        return found

    def _likeliest(self, slot: str, tags: list[str]) -> tuple[int, int, float] | None:
        """The first and last of the words that are likeliest to fill the slot, and how likely they are."""
        chances: list[float] = [
            self._model.marginal(f"B-{slot}", index) + self._model.marginal(f"I-{slot}", index) if tag == "O" else 0
            for index, tag in enumerate(tags)
        ]
        if not (best := max(chances, default=0)):
            return None
        first = last = chances.index(best)
        while first and chances[first - 1] > best / 2:
            first -= 1
        while last + 1 < len(chances) and chances[last + 1] > best / 2:
            last += 1
        return first, last, best


def _tagged(example: Example) -> Tagged:
    parts, spans = tokens(example.text), example.spans()
    family = _FAMILY.get(example.action, example.action)
    return Tagged(family, [part.word for part in parts], [_tag(part, spans) for part in parts])


def _tag(token: Token, spans: list[tuple[str, int, int]]) -> str:
    for slot, start, end in spans:
        if token.start < end and token.end > start:
            return f"B-{slot}" if token.start <= start else f"I-{slot}"
    return "O"


def _features(
    action: str, text: str, parts: list[Token], known: Collection[int], usual: str, leanings: Leanings | None
) -> list[dict[str, float]]:
    usual = f"^^{usual}$$"
    words = ["^", "^", *(part.word for part in parts), "$", "$", "$"]
    names = "".join([" ", *("F" if part.start in known else "-" for part in parts), " "])
    family = _FAMILY.get(action, action)
    rows: list[dict[str, float]] = []
    for index, part in enumerate(parts):
        far_back, back, word, ahead, far_ahead = words[index : index + 5]
        before, after = words[2 : index + 2], words[index + 3 : -3]
        letter = text[part.start]
        shape = "han" if letter >= "\u3400" else "title" if letter.isupper() and index else str(letter.isalnum())
        near = [f"0={word}", f"-1={back}", f"+1={ahead}", f"-1,0={back} {word}", f"0,1={word} {ahead}"]
        near += [f"around={back} {ahead}", f"names={names[index : index + 3]}"]
        habits = usual[index : index + 5]
        near += [f"habit={habits[2]}", f"habits={habits[1:4]}"]
        wide = [
            f"-2,-1={far_back} {back}",
            f"1,2={ahead} {far_ahead}",
            *(f"habits before={habits[:3]}", f"habits after={habits[2:]}", f"between={habits[1]} {word} {habits[3]}"),
            *(f"-1,habit={back} {habits[2]}", f"habit,1={habits[2]} {ahead}"),
            f"unusual={'n' in usual[: index + 2]} {habits[2]} {'n' in usual[index + 3 :]}",
            f"-2={far_back}",
            f"+2={far_ahead}",
            f"shape={shape} {text[part.start - 1 : part.start] == ' '}",
            f"quoted={before.count(chr(34)) % 2} {':' in before}",
            f"named={'F' in names[: index + 1]} {names[index + 1]} {'F' in names[index + 2 :]}",
            *(f"<{other}" for other in dict.fromkeys(before[-6:])),
            *(f">{other}" for other in dict.fromkeys(after[:5])),
        ]
        named = [action, *near, *(f"{action} {f}" for f in near[:3]), *(f"{family}* {f}" for f in near + wide)]
        rows.append(dict.fromkeys(named, 1.0) | (leanings[index] if leanings and index < len(leanings) else {}))
    return rows
