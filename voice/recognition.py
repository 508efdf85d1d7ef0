"""From one clip to its words: the language, the guard against loops, and telling speech from noise."""

import functools
import heapq
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from ..core.errors import SaysoError
from ..core.text import HAN
from .choosing import choose, disputed
from .take import Clip
from .whisper import FULL_WINDOW_S, Reading, Whisper

# Chinese's share of the odds. An accent makes English sound Chinese to Whisper, so between these both are tried.
_MAYBE_CHINESE = 0.3
_SURELY_CHINESE = 0.99
_LIKELY_CHINESE = 0.9
# Silero's odds at their best: below the first it is noise, and below the second Whisper must be sure.
_FAINT_VOICE = 0.65
_CLEAR_VOICE = 0.92
_BEST_FRAMES = 5
# Mean log probabilities of a token.
_PLAIN = -0.25
_SURE = -0.6
_GIBBERISH = -1.0
_CLEAR_LEAD = 0.3
# Whisper's own odds that nothing was said.
_NO_SPEECH = 0.6
# More were no more accurate.
_BEAMS = 3
# Characters in an "Ah!" or a "Yeah."
_GRUNT = 7
# Shows Whisper the script and the punctuation that are wanted.
_CHINESE_STYLE = "好的，以下是普通话的句子。"
_FULL_WIDTH = str.maketrans(",?!:;.", "，？！：；。")
_AFTER_HAN = re.compile(rf"(?<=[{HAN}])(?:[,?!:;]|\.(?![A-Za-z0-9])) *|[,?!;] *(?=[{HAN}])")


@dataclass(frozen=True)
class Words:
    text: str = ""
    language: str = "en"
    sure: bool = True


@dataclass(frozen=True)
class Expectation:
    """What is known about a clip before it is decoded."""

    language: str = "auto"
    # The language of the last thing said, or of the locale.
    usual: str = "en"
    # A prompt for Whisper in the given language.
    hints: Callable[[str], str] = lambda _: ""
    # What to add to the log odds of a text, and whether people often say just that.
    plausibility: Callable[[str], float] = lambda _: 0
    is_familiar: Callable[[str], bool] = lambda _: False
    before: str = ""
    # What the live words made of the clip's beginning.
    live: Words = Words()


def recognize(
    whisper: Whisper, clip: Clip, expected: Expectation, wanted: Callable[[], bool] = lambda: True, rough: bool = False
) -> Words | None:
    """None if it stopped being wanted on the way. A `rough` result is quick at any price. Blocks."""
    voice = sum(heapq.nlargest(_BEST_FRAMES, (frame.odds for frame in clip.frames))) / _BEST_FRAMES
    if voice < _FAINT_VOICE:
        return Words()
    try:
        attempt = _Attempt(whisper, clip, expected, wanted, rough)
        reading = attempt.best()
    except _Unwanted:
        return None
    if _is_noise(reading, voice):
        return Words()
    text = _tidy_chinese(reading.text) if reading.language == "zh" else reading.text
    # In a word or two, doubt about the first cannot average out.
    familiar = reading.confidence > _GIBBERISH and expected.is_familiar(text)
    return Words(text, reading.language, (_is_sure(reading) and not attempt.guessed_at_a_name(reading)) or familiar)


class _Unwanted(Exception):
    pass


class _Attempt:
    def __init__(
        self, whisper: Whisper, clip: Clip, expected: Expectation, wanted: Callable[[], bool], rough: bool
    ) -> None:
        self._whisper = whisper
        self._samples = clip.samples
        self._expected = expected
        self._wanted = wanted
        self._rough = rough
        self._readings: dict[str, list[Reading]] = {}
        self._go_on()
        self._sound = whisper.encode(self._samples)

    def best(self) -> Reading:
        reading = self._in_its_language()
        if not reading.looped:
            return reading
        if self._rough:
            raise _Unwanted
        # The short window and the hints are what set loops off, so this does without both.
        self._go_on()
        sound = self._whisper.encode(self._samples, FULL_WINDOW_S)
        readings = self._whisper.decode(sound, reading.language, _style(reading.language), _BEAMS)
        return choose(readings, self._expected.plausibility)

    def guessed_at_a_name(self, reading: Reading) -> bool:
        """One misheard name hardly lowers a sentence's confidence, but the beams each spell it their own way."""
        if reading.language != "en" or not (words := disputed(reading, self._readings["en"])):
            return False
        hints = self._expected.hints("en").casefold()
        return any(word.casefold() not in hints and not self._whisper.is_common(word) for word in words)

    def _in_its_language(self) -> Reading:
        given, languages = self._expected.language, self._whisper.languages
        if given in languages:
            return self._decode(given)
        if given != "auto":
            raise SaysoError(f"The speech model has no language {given}.", "Use auto, en, zh or another code.")
        return self._in_english_or_chinese() if "zh" in languages else self._decode("en")

    def _in_english_or_chinese(self) -> Reading:
        """Each is decoded only if the choice depends on it."""
        english, chinese = functools.cache(lambda: self._decode("en")), functools.cache(lambda: self._decode("zh"))
        live = self._expected.live
        # When two models both hear clear English, asking for the language would only add to the wait.
        if live.text and live.language == "en" and live.sure and english().confidence > _PLAIN:
            return english()
        self._go_on()
        odds = self._whisper.language_odds(self._sound)
        share = odds["zh"] / (odds["zh"] + odds["en"])
        likely = share >= (_MAYBE_CHINESE if self._expected.usual == "zh" else _LIKELY_CHINESE)
        if (self._rough and share >= _SURELY_CHINESE) or (likely and _is_chinese(chinese()) and _is_sure(chinese())):
            return chinese()
        if share >= _SURELY_CHINESE:
            return english() if english().confidence > chinese().confidence + _CLEAR_LEAD else chinese()
        if self._rough or share < _MAYBE_CHINESE or _is_sure(english()):
            return english()
        better = _is_chinese(chinese()) and chinese().confidence > english().confidence + _CLEAR_LEAD
        return chinese() if better else english()

    def _decode(self, language: str) -> Reading:
        self._go_on()
        prompt = (_style(language), self._expected.hints(language), self._expected.before)
        beams = 1 if self._rough else _BEAMS
        readings = self._whisper.decode(self._sound, language, " ".join(filter(None, prompt)), beams)
        self._readings[language] = readings
        return choose(readings, self._expected.plausibility)

    def _go_on(self) -> None:
        if not self._wanted():
            raise _Unwanted


def join(parts: Iterable[Words]) -> Words:
    said = [part for part in parts if part.text]
    if not said:
        return Words()
    text = re.sub(rf"(?<=[{HAN}，。？！]) (?=[{HAN}])", "", " ".join(part.text for part in said))
    return Words(text, said[-1].language, all(part.sure for part in said))


def _style(language: str) -> str:
    return _CHINESE_STYLE if language == "zh" else ""


def _is_sure(reading: Reading) -> bool:
    return reading.confidence > _SURE and not reading.looped


def _is_chinese(reading: Reading) -> bool:
    """Asked for Chinese, Whisper may write English all the same, or repeat its prompt."""
    echo = _CHINESE_STYLE[3:8] in reading.text
    return not reading.looped and not echo and bool(re.search(f"[{HAN}]", reading.text))


def _is_noise(reading: Reading, voice: float) -> bool:
    if not re.search(r"\w", reading.text):
        return True
    if voice < _CLEAR_VOICE:
        return reading.no_speech > _NO_SPEECH or not _is_sure(reading)
    return reading.confidence < _GIBBERISH and (reading.no_speech > _NO_SPEECH or len(reading.text) < _GRUNT)


def _tidy_chinese(text: str) -> str:
    text = _AFTER_HAN.sub(lambda mark: mark[0].strip().translate(_FULL_WIDTH), _simplifier().convert(text))
    return re.sub(rf"(?<=[{HAN}])$", "。", text)


@functools.cache
def _simplifier() -> Any:
    import opencc

    library: Any = opencc
    return library.OpenCC("t2s")
