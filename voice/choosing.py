"""Which of Whisper's readings of a clip was said, going by the sound and by what people are likely to say."""

import dataclasses
import difflib
import re
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from ..core.text import HAN
from .likeness import letters
from .whisper import Reading

_WORD = re.compile(r"\w+(?:[./'-]\w+)*")
# A name counts as the words in it.
_SPOKEN_WORD = re.compile(rf"[{HAN}]|[^\W_{HAN}]+(?:['’][^\W_{HAN}]+)*")
_NEGATION = re.compile(r"\b(?:no|not|never|none|nothing|nobody|nowhere|neither|nor|cannot|without|except|\w+n['’]t)\b")
# Negations and numbers. 一 is mostly no number, as in 一下.
_FIXED_IN_CHINESE = re.compile(r"[不没别未无非勿零二两三四五六七八九十百千万\d]")
# Items, new names, facts and things to look for. Another character there is another word, and a rare one would lose.
_OWN_WORDS = re.compile(
    r"(?:记[住一得下]|[加添写补][上入一个][条句行]?|写着|内容是|叫|建.{0,2}文件夹?.|[改换存名][成为]"
    r"|搜|找|提到|[去删][掉除]|翻译|[：:“「])(.+)"
    r"|(?<=[把将])(.+?)(?:[加添写记放][到进入]|[改换][成为]|[去删][掉除了]|翻译)"
)
# In log odds.
_CLOSE_CALL = 1.0


def choose(readings: Sequence[Reading], plausibility: Callable[[str], float]) -> Reading:
    """`plausibility` is added to English and Chinese log odds. If the likeliest is a loop, the rest are no better."""
    if readings[0].looped:
        return readings[0]
    rivals = _pooled([reading for reading in readings if not reading.looped])
    likeliest = max(rivals, key=lambda rival: rival.log_odds)
    if len(rivals) == 1 or likeliest.language not in ("en", "zh"):
        return likeliest
    whole = (rival for rival in rivals if _says_as_much(rival.text.casefold(), likeliest.text.casefold()))
    if likeliest.language == "zh":
        whole = (rival for rival in whole if _keeps_content(rival.text, likeliest.text))
    return max(whole, key=lambda rival: rival.log_odds + plausibility(rival.text))


def disputed(chosen: Reading, readings: Sequence[Reading]) -> list[str]:
    """Its plain words that a reading of much the same odds hears otherwise."""
    close = [letters(rival.text) for rival in readings if rival.log_odds > chosen.log_odds - _CLOSE_CALL]
    words = [word for word in _WORD.findall(chosen.text) if word.isalpha()]
    return [word for word in words if any(letters(word) not in rival for rival in close)]


def _says_as_much(rival: str, heard: str) -> bool:
    """Leaving out a rare word always reads better, so only the sound may do that, or add or remove a negation."""
    if len(_NEGATION.findall(rival)) != len(_NEGATION.findall(heard)):
        return False
    old, new = _SPOKEN_WORD.findall(heard), _SPOKEN_WORD.findall(rival)
    return all(
        new_end - new_start >= end - start or "".join(old[start:end]) == "".join(new[new_start:new_end])
        for _, start, end, new_start, new_end in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    )


def _keeps_content(rival: str, heard: str) -> bool:
    """Whether two Chinese readings differ only in the words that frame the request."""
    own = (words for text in (rival, heard) for groups in _OWN_WORDS.findall(text) for words in groups)
    return _FIXED_IN_CHINESE.findall(rival) == _FIXED_IN_CHINESE.findall(heard) and all(
        run in rival and run in heard for words in own for run in _WORD.findall(words)
    )


def _pooled(readings: Sequence[Reading]) -> list[Reading]:
    """Readings that differ only in capitals and punctuation become one, with the odds of them all."""
    alike: defaultdict[tuple[str, ...], list[Reading]] = defaultdict(list)
    for reading in readings:
        alike[tuple(_WORD.findall(reading.text.casefold()))].append(reading)
    return [
        dataclasses.replace(group[0], log_odds=float(np.logaddexp.reduce([reading.log_odds for reading in group])))
        for group in alike.values()
    ]
