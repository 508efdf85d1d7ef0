"""Changing a number, a weekday or a month in prose, when the request gives only the new one."""

import calendar
import re

from ..understanding.keywords import keywords

AMOUNT = re.compile(r"[$£€¥]?(?:\d+(?:[.,]\d+)*|[一二两三四五六七八九十])[一二三四五六七八九十百千万亿]*[元块]?")
_KINDS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\d{1,2}:\d\d",
        r"\b\d{1,2}(?:st|nd|rd|th)\b",
        # Not the number of an item in a list.
        r"(?<![\w.:/-])(?!(?<![^\n])\d+[.)] )\d+(?:[.,]\d+)*(?![\w:/-])"
        r"|(?<=[^\x00-\x7f])\d+(?:\.\d+)*|\d+(?=[^\x00-\x7f])",
        rf"\b(?:{'|'.join(calendar.day_name)})\b",
        rf"(?-i:\b(?:{'|'.join(calendar.month_name[1:])})\b)",
        r"(?:周|星期|礼拜)[一二三四五六日天]",
    )
]


def kind_of(value: str) -> re.Pattern[str] | None:
    return next((kind for kind in _KINDS if kind.fullmatch(value)), None)


def values_in(text: str) -> list[str]:
    return [value[0] for kind in _KINDS for value in kind.finditer(text)]


def with_value(text: str, about: str, new: str) -> str | None:
    """The new value takes the place of the only one of its kind in the sentence that best fits `about`."""
    if not (kind := kind_of(new)):
        return None
    wanted, scores = keywords(about), dict[tuple[int, int], int]()
    for sentence in re.finditer(r"[^\n]+?(?:[.!?](?= )|[。！？；]|$)", text, re.MULTILINE):
        if values := [value.span() for value in kind.finditer(text, *sentence.span())]:
            scores |= dict.fromkeys(values, len(wanted & keywords(sentence[0])))
    most = max(scores.values(), default=0)
    best = [span for span, score in scores.items() if score == most]
    # With no word in common, a lone day will do only if nothing else was named, and a lone number never.
    if len(best) != 1 or (not most and (wanted or new[0].isdigit())):
        return None
    return text[: best[0][0]] + new + text[best[0][1] :]


def with_stated_value(text: str, name: str, new: str) -> str | None:
    """In "the budget is 3,000", the amount that follows the name, if the text says that once."""
    name = re.sub(r"(?i)^(?:the|my|our) ", "", name)
    stated = rf"(?i)(?<![a-z]){re.escape(name)}(?: is | are |[是为])(?P<value>{AMOUNT.pattern})"
    found = list(re.finditer(stated, text)) if name and AMOUNT.fullmatch(new) else []
    return text[: found[0].start("value")] + new + text[found[0].end("value") :] if len(found) == 1 else None
