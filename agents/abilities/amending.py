"""Putting right what was just remembered: "actually, make that Thursday"."""

import re

from ..understanding.keywords import keywords
from ..understanding.wording import is_question
from .value_edits import values_in, with_value

_CORRECTING = r"(?:scratch that|actually|correction|no|sorry|wait|oops|I meant?|make (?:that|it))\b|不对|错了"
_STARTS_BY_CORRECTING = re.compile(rf"(?:oh|um|哦|啊|我?说)?\W*(?:{_CORRECTING})", re.IGNORECASE)
_ASKS = re.compile(r"\b(?:is|was) (?:it|that)\b|[吗么]", re.IGNORECASE)
_REPLACES = re.compile(r"\b(?:that|it)(?:'s| has) changed|that instead", re.IGNORECASE)
_ABOUT_IT = re.compile(r"\b(?:it|make that)\b|^\W*(?:不对|错了)\W*(?:是|改)", re.IGNORECASE)
_SMALL_WORDS = re.compile(
    rf"\b(?:{_CORRECTING})|不对|错了|\b(?:her|his|their|its|s?he|they|instead|now|remember)\b|改[成为到]|是", re.I
)


def amends(fact: str, request: str) -> bool:
    """Whether a request to remember something is a correction of this fact."""
    says_so = _REPLACES.search(request) or (_STARTS_BY_CORRECTING.match(request) and _ABOUT_IT.search(request))
    return bool(says_so or with_new_value(fact, request))


def amended(fact: str, request: str, new: str) -> str:
    """Failing a simple swap, both are kept: "it's in Leeds" means nothing without the fact that it amends."""
    return with_new_value(fact, request) or f"{fact} → {new}"


def with_new_value(fact: str, request: str) -> str | None:
    """The fact with another day, month or number, if the request corrects that and says nothing else."""
    values = values_in(request)
    if not values or is_question(request) or not _STARTS_BY_CORRECTING.match(request):
        return None
    if _ASKS.search(request) or not keywords(_SMALL_WORDS.sub(" ", request)) <= keywords(" ".join([fact, *values])):
        return None
    changed = fact
    for value in values:
        if not (changed := with_value(changed, changed, value)):
            return None
    return changed if changed != fact else None
