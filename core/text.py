"""Small facts about text that every layer needs."""

import re

HAN = "\u3400-\u4dbf\u4e00-\u9fff"
# The full stop after one of these ends no sentence.
TITLES = "Mr|Mrs|Ms|Mx|Dr|Prof|St"

_HAN = re.compile(f"[{HAN}]")
_ENGLISH_WORD = re.compile(r"(?<![\w./-])[A-Za-z']+(?![\w/-]|\.\w)", re.ASCII)
# Controls other than tab and line feed, characters that reorder or hide text, and lone surrogates.
_UNSEEN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u2028-\u202e"
    "\u2060-\u206f\u3164\ud800-\udfff\ufeff\uffa0\ufff9-\ufffb\U000e0000-\U000e0fff]"
)


def is_chinese(text: str) -> bool:
    """Whether the sentence is Chinese, even if it holds English words or file names."""
    return len(_HAN.findall(text)) > len(_ENGLISH_WORD.findall(text))


def visible(text: str) -> str:
    """The text with everything that a terminal would obey or hide spelled out, such as ␛ or <U+202E>."""
    return _UNSEEN.sub(_spell_out, text)


def _spell_out(match: re.Match[str]) -> str:
    code = ord(match[0])
    return chr(0x2400 + code) if code < 0x20 else f"<U+{code:04X}>"
