"""Comparing texts by line, quickly at any size."""

import re
from collections.abc import Sequence
from difflib import Match, SequenceMatcher

# Past this many changed lines, everything between the first change and the last is shown as replaced.
MAX_DISTANCE = 10_000
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


class LineMatcher(SequenceMatcher[str]):
    """difflib's grouping over rapidfuzz's matching. difflib's own is quadratic where lines repeat."""

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        super().__init__()
        numbers: dict[str, int] = {}
        self._old = [numbers.setdefault(line, len(numbers)) for line in old]
        self._new = [numbers.setdefault(line, len(numbers)) for line in new]

    def get_matching_blocks(self) -> list[Match]:
        from rapidfuzz.distance import Levenshtein, Postfix, Prefix

        old, new = self._old, self._new
        distance = Levenshtein.distance(old, new, score_cutoff=MAX_DISTANCE, score_hint=0)
        if distance <= MAX_DISTANCE:
            blocks = Levenshtein.editops(old, new, score_hint=distance).as_matching_blocks()
            return [Match(block.a, block.b, block.size) for block in blocks]
        head = Prefix.similarity(old, new)
        tail = Postfix.similarity(old[head:], new[head:])
        return [Match(0, 0, head), Match(len(old) - tail, len(new) - tail, tail), Match(len(old), len(new), 0)]


def lines_of(text: str) -> list[str]:
    """Lines with their ends. Unlike str.splitlines, only a line feed ends one."""
    return _LINE.findall(text)


def unified(name: str, old: str | None, new: str | None) -> str:
    """A unified diff. None stands for no file."""
    before, after = lines_of(old or ""), lines_of(new or "")
    out = [
        f"--- {'/dev/null' if old is None else f'a/{name}'}\n",
        f"+++ {'/dev/null' if new is None else f'b/{name}'}\n",
    ]
    for group in LineMatcher(before, after).get_grouped_opcodes():
        out.append(f"@@ -{_span(group[0][1], group[-1][2])} +{_span(group[0][3], group[-1][4])} @@\n")
        for tag, old_start, old_end, new_start, new_end in group:
            out += [(" " if tag == "equal" else "-") + line for line in before[old_start:old_end]]
            if tag != "equal":
                out += ["+" + line for line in after[new_start:new_end]]
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in out)


def _span(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"
