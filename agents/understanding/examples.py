"""The example requests in agents/examples, and the variations of them that training also sees.

A file is named after its action and holds one request a line, with arguments marked as `[slot:words]`.
A line of shell.txt ends with ` => command`. A line of chains.txt is `action=request` parts joined by `|`.
The files in conversations/ have such lines too, each said after the one above it, up to a blank line.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...core.text import is_chinese
from .situation import Situation

FOLDER = Path(__file__).parent.parent / "examples"

_SLOT = re.compile(r"\[(\w+):([^\]]*)\]")
# Actions whose literal text could be any words at all.
_ANY_TEXT = ("append", "create", "search")
_OPENERS = {
    False: ("um, ", "okay, ", "so ", "hey, ", "please ", "right, so, ", "oh, ", "now ", "great, ", "uh ", "and "),
    True: ("嗯，", "那个，", "请", "麻烦", "好的，", "呃，", "哎，", "那就", "现在", "行，"),
}
_CORRECTIONS = {
    False: (", no, ", ", sorry, ", ", I mean ", ", no wait, ", ", no actually ", ", no, I mean ", ", or rather "),
    True: ("，不对，", "，啊不，", "，不是，是", "，哦不对，是", "，说错了，"),
}
_HESITATIONS = {False: (", um, ", ", uh, ", ", like, ", " uh "), True: ("，嗯，", "，呃，", "那个")}


@dataclass(frozen=True)
class Example:
    action: str
    marked: str
    command: str = ""
    situation: Situation = field(default_factory=Situation)

    @property
    def text(self) -> str:
        return _SLOT.sub(r"\2", self.marked)

    def spans(self) -> list[tuple[str, int, int]]:
        """Each slot, with its place in `text`."""
        found: list[tuple[str, int, int]] = []
        for match in _SLOT.finditer(self.marked):
            start = len(_SLOT.sub(r"\2", self.marked[: match.start()]))
            found.append((match[1], start, start + len(match[2])))
        return found


def read_examples() -> list[list[Example]]:
    """Every request, as the list of its steps."""
    requests: list[list[Example]] = []
    for path in sorted(FOLDER.rglob("*.txt")):
        text = path.read_text(encoding="utf-8")
        if path.parent != FOLDER:
            requests += [request for lines in text.split("\n\n") for request in _conversation(lines)]
        elif path.stem == "chains":
            requests += [request for line in text.splitlines() for request in _conversation(line)]
        else:
            lines = (line.partition(" => ") for line in text.splitlines())
            requests += [[Example(path.stem, marked, command)] for marked, _, command in lines]
    return requests


def _conversation(lines: str) -> Iterator[list[Example]]:
    situation = Situation()
    for line in lines.strip().splitlines():
        steps: list[Example] = []
        for part in line.split("|"):
            action, marked = part.split("=", 1)
            steps.append(Example(action, marked, situation=situation))
            situation = situation.after(action, steps[-1].text)
        yield steps


class Variations:
    """Says an example again with other arguments, fillers and slips of the tongue."""

    def __init__(self, examples: list[Example]) -> None:
        self._random = random.Random(0)
        self._values: dict[tuple[str, str, bool], list[str]] = defaultdict(list)
        self._situations = [example.situation for example in examples if example.situation.action]
        for example in examples:
            for slot, value in _SLOT.findall(example.marked):
                self._values[example.action, slot, is_chinese(example.text)].append(value)

    def of(self, example: Example, *, opener: bool = True) -> Example:
        chance, choose, chinese = self._random.random, self._random.choice, is_chinese(example.text)

        def vary(match: re.Match[str]) -> str:
            values = self._values[example.action, match[1], chinese] or [match[2]]
            if match[1] == "text" and example.action in _ANY_TEXT:
                values = self._values[choose(_ANY_TEXT), "text", choose([chinese, chinese, False])] or values
            slot = f"[{match[1]}:{choose(values)}]"
            if chance() < 0.08:
                lead = re.search(r"(?:[a-z]+ |[叫到成为] ?)$", example.marked[: match.start()])
                again = lead[0] if lead and chance() < 0.3 else ""
                return choose(values) + choose(_CORRECTIONS[chinese]) + again + slot
            return choose(_HESITATIONS[chinese]) + slot if chance() < 0.04 else slot

        marked = _SLOT.sub(vary, example.marked)
        if opener and chance() < 0.3:
            marked = choose(_OPENERS[chinese]) + marked[:1].lower() + marked[1:]
        if chance() < 0.3:
            marked = marked.rstrip(".?!。？！")
        if chance() < 0.15:
            marked = re.sub(r"[:：](?= ?\[)|[\"“”]", "", marked)
        # What stands alone can be said in the middle of anything.
        is_moved = not example.situation.action and chance() < 0.2
        return replace(example, marked=marked, situation=choose(self._situations) if is_moved else example.situation)
