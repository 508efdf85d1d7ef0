"""Counting tokens without the model's tokenizer. The count errs high, since overflow is silent."""

import re
from collections.abc import Iterator

_PIECE = re.compile(r"[A-Za-z]{1,5}|[^\sA-Za-z]|\n| {2,8}")


def tokens_in(text: str) -> int:
    # Small English vocabularies spend up to a token on each byte of other scripts.
    return len(_PIECE.findall(text)) + (len(text.encode(errors="replace")) - len(text)) * 3 // 4


def fits(text: str, limit: int) -> bool:
    return len(text) < limit * 8 and tokens_in(text) <= limit


def clipped(text: str, limit: int) -> str:
    """The head and the tail, with the gap marked."""
    if fits(text, limit):
        return text
    head, tail = _fitting(text, limit // 2), _fitting(text[: -limit * 4 : -1], limit // 2)[::-1]
    return f"{head}\n[… {len(text) - len(head) - len(tail):,} characters left out …]\n{tail}"


def parts_of(text: str, limit: int) -> Iterator[str]:
    """The whole text in pieces of at most `limit` tokens, cut between paragraphs or lines where possible."""
    start = 0
    while start < len(text):
        part = _fitting(text[start : start + limit * 8], limit)
        if start + len(part) < len(text):
            cuts = (part.rfind(mark) + len(mark) for mark in ("\n\n", "\n", "。", ". ", " "))
            part = part[: next((cut for cut in cuts if cut > max(len(part) // 2, 2)), len(part))]
        yield part
        start += len(part)


def _fitting(text: str, limit: int) -> str:
    text = text[: limit * 8]
    while (size := tokens_in(text)) > limit and len(text) > 1:
        text = text[: max(1, len(text) * limit // size - 1)]
    return text
