"""Parts of a text: the one that a request names, or those that bear on it."""

import asyncio
import re

from ...core.numbers import ORDINALS
from ..budget import clipped, fits, parts_of
from ..models import base
from ..steps import Stop
from ..turn import Turn
from ..understanding.keywords import keywords
from .numbers import NUMBER, value_of

_UNIT = (
    r"(?P<unit>paragraph|line|sentence|item|bullet|point|section|段|行|句|条|节)(?P<plural>s)?(?:(?<![a-z])|(?![a-z]))"
)
_PARTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?P<end>\bfirst|\btop|\blast|\bfinal|前|开头|最后)\s*(?P<count>{NUMBER})?\s*{_UNIT}",
        rf"\b(?P<number>{'|'.join(ORDINALS)}|\d{{1,9}}(?=st|nd|rd|th))\w{{0,2}} {_UNIT}",
        rf"第\s*(?P<number>{NUMBER})\s*(?:[段行句条节]?\s*[到至~-]\s*第?\s*(?P<until>{NUMBER})\s*)?{_UNIT}",
        rf"\b{_UNIT} (?:number )?(?P<number>{NUMBER})\b"
        rf"(?(plural)(?:(?: to | through | ?[-–] ?)(?P<until>{NUMBER})\b)?)",
    )
]
_UNITS = {
    "paragraph": r"^(?!#{1,6} )[^\n]*\S[^\n]*(?:\n[^\n]*\S[^\n]*)*",
    "line": r"^[^\n]+|^(?=\n)",
    "sentence": r"(?!#)\S[^\n]*?(?:[.!?](?=\s|$)|[。！？]|$)",
    "item": r"^ *(?:[-*•]|\d+[.)、]) *[^\n]+",
    "section": r"^#{2,6} [^\n]*(?:\n(?!#{2,6} )[^\n]*)*",
}
_SAME = {
    "段": "paragraph",
    "行": "line",
    "句": "sentence",
    "条": "item",
    "bullet": "item",
    "point": "item",
    "节": "section",
}
_MOST_EMBEDDED = 60


def names_a_part(request: str) -> bool:
    return any(pattern.search(request) for pattern in _PARTS)


def without_part(request: str) -> str:
    return next((pattern.sub(" ", request) for pattern in _PARTS if pattern.search(request)), request)


def span_of_part(text: str, request: str) -> tuple[int, int] | None:
    """Where "the third paragraph" or "the last two lines" is. All of it if none is named; None if there is none."""
    match = next(filter(None, (pattern.search(request) for pattern in _PARTS)), None)
    if not match:
        return 0, len(text)
    said = match.groupdict()
    unit = _SAME.get(said["unit"].lower(), said["unit"].lower())
    spans = [found.span() for found in re.finditer(_UNITS[unit], text, re.MULTILINE)]
    spans = spans or [found.span() for found in re.finditer(_UNITS["line"], text, re.MULTILINE)]
    number = value_of(said.get("number") or said.get("count") or "1")
    if said.get("end"):
        spans = spans[-number:] if said["end"].lower() in ("last", "final", "最后") else spans[:number]
    else:
        spans = spans[number - 1 : value_of(said.get("until") or str(number))]
    return (spans[0][0], spans[-1][1]) if spans and number else None


def named_part(turn: Turn, text: str, request: str) -> str:
    if not (span := span_of_part(text, request)):
        raise Stop(turn.phrase("no_such_part"))
    return text[span[0] : span[1]]


async def ranked(turn: Turn, passages: list[str], question: str) -> list[tuple[float, int]]:
    """(score, index), best first: by the question's rarer words, then by meaning."""
    asked = keywords(question)
    shared = await asyncio.to_thread(lambda: [asked & keywords(passage) for passage in passages])
    rarity = {word: 1 / sum(word in words for words in shared) ** 0.5 for word in set[str]().union(*shared)}
    scores = [0.25 * sum(rarity[word] for word in words) for words in shared]
    likely = sorted(range(len(passages)), key=lambda index: -scores[index])[:_MOST_EMBEDDED]
    vectors = await turn.session.memory.embed([question, *(passages[index] for index in likely)])
    if vectors is not None:
        for index, vector in zip(likely, vectors[1:], strict=True):
            scores[index] += float(vector @ vectors[0])
    return sorted(((scores[index], index) for index in likely), key=lambda pair: -pair[0])


async def bearing_on(turn: Turn, text: str, question: str, limit: int) -> str:
    """The text if it fits in `limit` tokens, or else its most relevant passages, in order."""
    if fits(text, limit):
        return text
    passages = await asyncio.to_thread(lambda: list(parts_of(text, max(limit // 4, len(text) // 20_000))))
    best = sorted(index for _, index in (await ranked(turn, passages, question))[:4])
    return "\n…\n".join(clipped(passages[index].strip(), limit // 4) for index in best)


async def new_results(turn: Turn) -> list[str]:
    """What the model has not yet seen of this turn's work. Older results shrink to make room for it."""
    context = (await turn.model()).context
    for at in range(2, len(turn.scratch), 2):
        if await turn.room() < context // 2:
            turn.scratch[at] = base.Turn("user", clipped(turn.scratch[at].content, 80))
    results, turn.results = turn.results, []
    share = max(await turn.room() // 2 // max(1, sum(bool(result.text) for result in results)), 40)
    shown: list[str] = []
    for headline, text, is_file in results:
        body = await bearing_on(turn, text, turn.text, share) if is_file else clipped(text, share)
        shown.append(f"{headline}\n{body}".strip())
    return shown
