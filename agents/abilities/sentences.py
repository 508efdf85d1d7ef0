"""Adding a point to a text. Asked to rewrite with it, a small model drops the rest, so it writes only the new part."""

import re

from ...core.text import is_chinese
from ..understanding.keywords import keywords
from ..understanding.wording import SIGN_OFF

_ADDS_A_POINT = re.compile(
    r"(?:\w+\W+){0,3}?(?:mention|add|include|say|tell (?:her|him|them)|ask (?:her|him|them|if|whether)|remind)\b"
    r"(?! it\b)(?!.*\b(?:instead|rather|not just|top|start|beginning|title|heading|subject|greeting)\b)",
    re.IGNORECASE,
)
_TAKES_BACK = re.compile(r"\W*(?:\w+\W+){0,2}(?:don['’]?t|do not|never|no need)\b", re.IGNORECASE)
_DICTATED = re.compile(
    r"[^，：不别]{0,6}?(?:[加补提带添写]上?一?[句下条]|加上|补上|告诉[她他]们?)话?(?:说|[，：,:])(.{3,})"
)
_SENTENCE = re.compile(r"\S[^\n]*?(?:[.!?](?=\s|$)|[。！？]|$)", re.MULTILINE)


def adds_a_point(request: str) -> bool:
    return bool(_ADDS_A_POINT.match(request)) and not _TAKES_BACK.match(request)


def dictated_point(request: str) -> str | None:
    """Chinese needs no change of person to turn a point into a sentence."""
    said = _DICTATED.fullmatch(request)
    return said and said[1]


def with_sentence(text: str, words: str) -> str:
    """At the end of the prose, which in a letter is before the sign-off."""
    stop = "" if not words[-1].isalnum() else "。" if is_chinese(words) else "."
    sentence = words[0].upper() + words[1:] + stop
    if sign_off := SIGN_OFF.search(text):
        return f"{text[: sign_off.start()]}{sentence}\n\n{text[sign_off.start() :]}"
    return text.rstrip() + ("\n" if "\n" in text.strip() else " ") + sentence


def with_point(text: str, written: str) -> str:
    """What the model repeated is left out, and a sentence that it extended takes the old one's place."""
    for new in _SENTENCE.findall(written):
        if (words := keywords(new)) <= keywords(text):
            continue
        extended = (old for old in _SENTENCE.findall(text) if len(keywords(old)) > 2 and keywords(old) <= words)
        text = text.replace(old, new, 1) if (old := next(extended, None)) else with_sentence(text, new)
    return text
