"""Small numbers as people say them."""

import re

from ...core.numbers import COUNTS, NUMBERS, ORDINALS, TENS

_DIGITS = "一二三四五六七八九"
_VALUES = (
    NUMBERS
    | {word: n for words in (ORDINALS, _DIGITS) for n, word in enumerate(words, 1)}
    | {"两": 2, "few": 5, "几": 5}
)
# Up to ninety-nine.
SPELLED = (
    rf"[{_DIGITS}]?十[{_DIGITS}]?|[{_DIGITS}两]"
    rf"|(?:(?:{'|'.join(TENS)})(?:[ -](?:{'|'.join(COUNTS[1:10])}))?|{'|'.join(COUNTS)})\b"
)
NUMBER = rf"\d{{1,9}}|{SPELLED}|几|few"


def value_of(number: str) -> int:
    """Of an ordinal, or of what NUMBER matches."""
    tens, ten, ones = number.partition("十")
    if ten:
        return _VALUES.get(tens, 1) * 10 + _VALUES.get(ones, 0)
    return int(number) if number.isdigit() else sum(_VALUES[word] for word in re.split("[ -]", number.lower()))


def in_digits(text: str) -> str:
    return re.sub(rf"(?<![a-z])(?:{SPELLED})(?!下)", lambda number: str(value_of(number[0])), text, flags=re.IGNORECASE)
