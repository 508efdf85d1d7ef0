"""From one clip to its words: the language, the guard against loops, and telling speech from noise."""

import functools
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from ..core.errors import SaysoError
from ..core.text import HAN
from .take import Clip
from .whisper import FULL_WINDOW_S, Decoded, Encoded, Whisper

# Chinese's share of the odds. An accent makes English sound Chinese to Whisper, so the bar is high.
_SURELY_CHINESE = 0.97
_CHINESE_AGAIN = 0.8
# Silero's best odds in a clip: below the first it is noise, and below the second Whisper must be confident.
_FAINT_VOICE = 0.7
_CLEAR_VOICE = 0.95
_SURE = -0.6
_NO_SPEECH = 0.6
_GIBBERISH = -1.0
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
    before: str = ""


def recognize(
    whisper: Whisper, clip: Clip, expected: Expectation, wanted: Callable[[], bool] = lambda: True, rough: bool = False
) -> Words | None:
    """None if it stopped being wanted on the way. A `rough` result is quick at any price. Blocks."""
    voice = max(frame.odds for frame in clip.frames)
    if voice < _FAINT_VOICE:
        return Words()
    if not wanted():
        return None
    sound = whisper.encode(clip.samples)
    if not wanted():
        return None
    language = _language(whisper, sound, expected)
    if not wanted():
        return None
    style = _CHINESE_STYLE if language == "zh" else ""
    prompt = " ".join(filter(None, (style, expected.hints(language), expected.before)))
    beams = 2 if language == "zh" and not rough else 1
    decoded = whisper.decode(sound, language, prompt, beams)
    if decoded.looped:
        if rough or not wanted():
            return None
        decoded = whisper.decode(whisper.encode(clip.samples, FULL_WINDOW_S), language, style, beams)
    if _is_noise(decoded, voice):
        return Words()
    text = _tidy_chinese(decoded.text) if language == "zh" else decoded.text
    return Words(text, language, decoded.confidence > _SURE and not decoded.looped)


def join(parts: Iterable[Words]) -> Words:
    said = [part for part in parts if part.text]
    if not said:
        return Words()
    text = re.sub(rf"(?<=[{HAN}，。？！]) (?=[{HAN}])", "", " ".join(part.text for part in said))
    return Words(text, said[-1].language, all(part.sure for part in said))


def _language(whisper: Whisper, sound: Encoded, expected: Expectation) -> str:
    if expected.language in whisper.languages:
        return expected.language
    if expected.language != "auto":
        raise SaysoError(f"The speech model has no language {expected.language}.", "Use auto, en, zh or another code.")
    if "zh" not in whisper.languages:
        return "en"
    odds = whisper.language_odds(sound)
    bar = _CHINESE_AGAIN if expected.usual == "zh" else _SURELY_CHINESE
    return "zh" if odds["zh"] >= bar * (odds["zh"] + odds["en"]) else "en"


def _is_noise(decoded: Decoded, voice: float) -> bool:
    if not re.search(r"\w", decoded.text):
        return True
    if voice < _CLEAR_VOICE:
        return decoded.looped or decoded.no_speech > _NO_SPEECH or decoded.confidence < _SURE
    return decoded.no_speech > _NO_SPEECH and decoded.confidence < _GIBBERISH


def _tidy_chinese(text: str) -> str:
    text = _AFTER_HAN.sub(lambda mark: mark[0].strip().translate(_FULL_WIDTH), _simplifier().convert(text))
    return re.sub(rf"(?<=[{HAN}])$", "。", text)


@functools.cache
def _simplifier() -> Any:
    import opencc

    return opencc.OpenCC("t2s")
