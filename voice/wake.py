"""Finding the wake phrase, by its sound, at the start of what was heard."""

import re

from ..core.text import HAN
from .likeness import consonants, letters, likeness

_WORD = re.compile(rf"[{HAN}]|[^\W{HAN}]+(?:'s)?")
_GREETINGS = {"hey", "hi", "hello", "ok", "okay", "oh", "uh", "um", "嘿", "喂", "嗨", "嗯", "哎"}
_ALIKE = 80
# Pinyin has so few syllables that near misses are other words.
_ALIKE_IN_CHINESE = 90
_SURELY_SAID = 60


def after_phrase(text: str, phrase: str, *, said: bool = False) -> str | None:
    """What follows the phrase, or None if the text does not begin with it. `said`: it is known to be there."""
    words = list(_WORD.finditer(text))
    wanted = letters(phrase)
    starts = (0, 1) if words and words[0][0].lower() in _GREETINGS else (0,)
    longest = len(_WORD.findall(phrase)) + 2
    openings = [
        (letters(text[words[start].start() : last.end()]), last.end())
        for start in starts
        for last in words[start : start + longest]
    ]
    scores = [(likeness(heard, wanted), -end) for heard, end in openings if said or _edges(heard) == _edges(wanted)]
    score, end = max(scores, default=(0, 0))
    bar = _SURELY_SAID if said else _ALIKE if phrase.isascii() else _ALIKE_IN_CHINESE
    return text[-end:].lstrip(" ,.!?:;-，。！？、：") if score >= bar else None


def _edges(word: str) -> tuple[str, str]:
    """The first and last sounds, which tell "computer" from "compute" and from "my computer"."""
    sounds = consonants(word)
    return sounds[:1], sounds[-1:]
