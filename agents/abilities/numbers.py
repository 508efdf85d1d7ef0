"""Small numbers as people say them."""

COUNTS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split()  # noqa: SIM905
_DIGITS = "一二三四五六七八九"
_VALUES = {word: n for words in (COUNTS[1:], ORDINALS, _DIGITS) for n, word in enumerate(words, 1)} | {
    "zero": 0, "两": 2, "few": 5, "几": 5,
}  # fmt: skip
NUMBER = rf"\d{{1,9}}|[{_DIGITS}]?十[{_DIGITS}]?|{'|'.join(COUNTS)}|[{_DIGITS}两几]|few"


def value_of(number: str) -> int:
    """Of an ordinal, or of what NUMBER matches."""
    tens, ten, ones = number.partition("十")
    if ten:
        return _VALUES.get(tens, 1) * 10 + _VALUES.get(ones, 0)
    return int(number) if number.isdigit() else _VALUES[number.lower()]
