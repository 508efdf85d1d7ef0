"""The words of a text, as the keyword index holds them and as a query asks for them."""

import re
import unicodedata

from ..core.text import HAN

_HAN_RUN = re.compile(f"[{HAN}]+")
# Dots, dashes and the like hold a name together: api.example.com, PROJ-142, user_service.py.
_WORD = re.compile(rf"[{HAN}]+|[^\W_{HAN}]+(?:[-_./:@]+[^\W_{HAN}]+)*")
_CONTRACTION = re.compile(r"(?<=\w)['’](?:s|d|m|re|ve|ll)\b|\b\w{1,6}n['’]t\b")
_EXACT = re.compile(r"\d{3}|[a-z]-?\d|\d[a-z]{3}|\w[_./:@]\w")
_ENGLISH_FILLER = """
    a about after again all also am an and any anything are as at be because been before being both but by can could
    did do does doing during each ever for from had has have having he her hers him his how i if in into is it its just
    kind kinds likely many may me mention mentioned might much my myself no not of on or our out over please say said
    she should so some something than that the their them then there these they thing things this those to too type
    types up us very was we were what when where which while who whom whose why will with would you your
"""
_FILLER = frozenset(_ENGLISH_FILLER.split())
_CHINESE_FILLER = re.compile(
    "为什么|什么时候|是不是|有没有|怎么样|什么|怎么|多少|哪里|哪儿|哪个|哪些|我们|你们|他们|这个|那个|一下|来着|关于|请问"
    "|[我你您他她它的了吗呢吧啊呀是在和谁哪把都也就还这那]"
)


def indexed(text: str) -> str:
    """Chinese has no spaces, so each character becomes a word and a query asks for them side by side."""
    return _HAN_RUN.sub(lambda run: f" {' '.join(run[0])} ", folded(text))


def terms(text: str) -> list[str]:
    """The words that carry meaning, once each; for Chinese, pairs of characters."""
    found: list[str] = []
    for word in _WORD.findall(_CHINESE_FILLER.sub(" ", _CONTRACTION.sub(" ", folded(text)))):
        if _HAN_RUN.match(word):
            found += [word[start : start + 2] for start in range(max(1, len(word) - 1))]
        elif word not in _FILLER:
            found += [word] if is_exact(word) else [part for part in word.split("-") if part not in _FILLER]
    return [term for term in dict.fromkeys(found) if term]


def is_exact(term: str) -> bool:
    """Whether it is a port, a ticket number, a file name or the like, which only the very same will match."""
    return bool(_EXACT.search(term))


def has_name(term: str, text: str) -> bool:
    """Whether the exact term is in the text, and not merely as part of a longer name."""
    return bool(re.search(rf"(?<![\w.-]){re.escape(term)}(?![-.]?\w)", folded(text), re.ASCII))


def phrase(term: str) -> str:
    """The term as an FTS5 query, in which nothing is an operator."""
    return '"' + re.sub('["\0\ud800-\udfff]', " ", indexed(term)) + '"'


def share_of(wanted: list[str], text: str) -> float:
    """How many of the terms are in the text, from 0 to 1. An English word may have an ending added."""
    text = folded(text)
    found = sum(term in text and bool(re.search(_whole(term), text, re.ASCII)) for term in wanted)
    return found / len(wanted) if wanted else 0


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def _whole(term: str) -> str:
    return rf"(?<![^\W_]){re.escape(term)}(?:e?s|e?d|ing)?(?![^\W_])" if term.isascii() else re.escape(term)
