"""Words that point at one of several things: "the second one", "the other one", "the original"."""

import re
from collections.abc import Sequence
from typing import TypeVar

from ...core.numbers import ORDINALS

T = TypeVar("T")

OTHER = re.compile(r"\bother\b|另[一外]", re.IGNORECASE)
EARLIER = re.compile(r"\b(?:original|previous|earlier|one before)\b|原[来先文始件]|[前上]面那|上一个|之前那", re.I)
BY_ORDER = re.compile(
    rf"\b(?:{'|'.join(ORDINALS[:6])}|former|latter|top|bottom|last(?= one| item| of))\b"
    r"|第.[个份条项]|最后[一那]|[前后]者",
    re.IGNORECASE,
)
_FROM_THE_START = [rf"\b{word}\b|第{digit}" for word, digit in zip(ORDINALS, "一二三四五六", strict=False)]
_FROM_THE_START[0] += r"|\b(?:former|top)\b|前"
_FROM_THE_END = r"\b(?:last|latter|bottom)\b|后"


def by_order(words: str, choices: Sequence[T]) -> list[T]:
    """The choice that "the second one" means, if there is one."""
    places = [*zip(_FROM_THE_START, choices, strict=False), *zip([_FROM_THE_END], choices[::-1], strict=False)]
    return [choice for place, choice in places if re.search(place, words, re.IGNORECASE)][:1]
