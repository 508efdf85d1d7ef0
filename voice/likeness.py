"""How alike two pieces of text sound, whatever their case, separators, script or way of writing numbers."""

import functools
import re

import jellyfish
from rapidfuzz import fuzz

from ..core.numbers import COUNTS, NUMBERS, TENS
from ..core.text import HAN

_NUMBER = re.compile(
    rf"(?<![a-z])(?:({'|'.join(TENS)})[ -]({'|'.join(COUNTS[1:10])})|({'|'.join(NUMBERS)}))(?![a-z])", re.IGNORECASE
)
_HAN = re.compile(f"[{HAN}]")
_SEPARATORS = re.compile(r"[\W_]+")
_HAN_DIGITS = str.maketrans("零〇一二三四五六七八九", "00123456789")
# Consonants that differ only in voicing are the ones most often misheard.
_UNVOICED = str.maketrans("BDGVZJN0", "PTKFSXMT")


def digits(text: str) -> str:
    """Number words as digits: "twenty twenty five" is 20 25."""
    return _NUMBER.sub(lambda found: str(sum(NUMBERS[word.lower()] for word in found.groups() if word)), text)


def letters(text: str) -> str:
    """The same for every way of writing a name: "Sensor reader", "sensor_reader", and Chinese homophones."""
    if not text.isascii():
        text = _HAN.sub(lambda character: _pinyin(character[0]), text.translate(_HAN_DIGITS))
    return _SEPARATORS.sub("", digits(text)).casefold()


def likeness(first: str, second: str) -> float:
    """From 0 to 100, half by spelling and half by sound. Both are `letters`."""
    return (fuzz.ratio(first, second) + fuzz.ratio(consonants(first), consonants(second))) / 2


def tones(text: str) -> list[str]:
    """Chinese as exact syllables with their tones: 公式 is 攻势, and is not 公司."""
    from pypinyin import Style, lazy_pinyin  # pyright: ignore[reportUnknownVariableType]

    return lazy_pinyin(text, Style.TONE3)


def consonants(word: str) -> str:
    return jellyfish.metaphone(word).translate(_UNVOICED)


@functools.cache
def _pinyin(character: str) -> str:
    from pypinyin import lazy_pinyin  # pyright: ignore[reportUnknownVariableType]

    # Many speakers make no difference between zh and z, or ing and in.
    return re.sub(r"(?<=[zcs])h|(?<=[ie]n)g", "", lazy_pinyin(character)[0])
