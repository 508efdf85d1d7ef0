"""The words of a text that say what it is about, in a form that can be compared."""

import re

from ...core.text import HAN

_COMMON = frozenset(
    "the a an of to in on is are was be and or it that this what which who when how does do for with at by "  # noqa: SIM905
    "i s t me my we you one there".split()
)
_ASKING = re.compile(
    r"\b(?:much|many|long|about|ha(?:ve|s|d)|get|got|like|good|can|time|know|tell|mean|way|where|why|did|were|our|"
    r"still|then|so|again|says?|now)\b|什么时候|什么|多少|[是的了吗呢啊我谁哪几]",
    re.IGNORECASE,
)


def keywords(text: str) -> set[str]:
    """The starts of English words, numbers, and overlapping pairs of Chinese characters."""
    words = [word for word in re.findall(r"[a-z]+|\d+", text.lower()) if word not in _COMMON]
    return {singular(word)[:5] for word in words} | set(re.findall(f"(?=([{HAN}]{{2}}))", text))


def subject_of(question: str) -> set[str]:
    """Its keywords, but for those that any question may have."""
    return keywords(_ASKING.sub(" ", question))


def singular(word: str) -> str:
    """Not always a word, but the same for "grocery" and "groceries", and for "movie" and "movies"."""
    return re.sub(r"(?<=...)ie$", "y", word.removesuffix("s")) if len(word) > 3 else word
