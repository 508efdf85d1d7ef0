"""Counting the words or lines of a text, or the entries of a list or a log, which no small model can do."""

import re
from typing import NamedTuple

from ...core.text import HAN
from ..understanding.items import entries, is_list
from ..understanding.keywords import keywords
from ..understanding.rows import is_log

_HOW_MANY = re.compile(
    r"\b(?:how many|number of|count the) (?P<what>[a-z]+)|(?P<counted>word|line) count"
    r"|(?:多少|几)[个条次]?(?P<什么>字|行|错误|警告)|(?P<数>[字行])数",
    re.IGNORECASE,
)
_IN_ENGLISH = {"字": "word", "行": "line", "错误": "error", "警告": "warning"}
_ASKING = re.compile(
    r"\b(?:ha(?:s|ve)|got|(?<!are )long|total|altogether|now|tell|so|far|log|list|file|text)\b|[一总]共|现在|里面?",
    re.I,
)
_UNITS = {"word": rf"[{HAN}]|[^\W{HAN}][^\s{HAN}]*", "line": r"(?m)^.+|^\n"}


class Count(NamedTuple):
    # "word", "line", "item", or the word that the counted lines have.
    what: str
    number: int


def asks_for_a_size(question: str) -> bool:
    return _counted(question) in _UNITS


def count_asked_for(text: str, question: str) -> Count | None:
    """None if the question has a condition, such as "on Monday". It must not hold the file's name. Blocks."""
    if (
        not (what := _counted(question))
        or re.search(r"[\"“]| '", question)
        or keywords(_ASKING.sub(" ", _HOW_MANY.sub(" ", question)))
    ):
        return None
    if what in _UNITS:
        return Count(what, sum(1 for _ in re.finditer(_UNITS[what], text)))
    if what in ("item", "thing", "entrie", "name") and is_list(text):
        return Count("item", len(entries(text)))
    # A log may write "warning" as WARN.
    marked = re.compile(rf"(?im)^.*\b(?:{what}s?|{what.removesuffix('ing')})\b")
    return Count(what, number) if is_log(text) and (number := len(marked.findall(text))) else None


def _counted(question: str) -> str:
    said = _HOW_MANY.search(question)
    word = said[said.lastindex or 0].lower() if said else ""
    return _IN_ENGLISH.get(word, word.removesuffix("s"))
