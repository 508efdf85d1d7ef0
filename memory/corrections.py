"""Whether one statement replaces another. In doubt it does not: both are then recalled, with their dates."""

import re

from .words import terms

_CHANGE = re.compile(
    r"\b(?:actually|correction|now|instead|any ?more|these days|from now on)\b,?:?|其实|更正|现在|已经|以后",
    re.IGNORECASE,
)
_NEGATION = re.compile(r"\b(?:not|never|no longer|\w+n['’]t)\b|不再|不|别", re.IGNORECASE)
_MOVED = r"(?:has |have )?(?:changed|moved) to|改成了?|改为|改到了?|换成了?"
# Subject, verb and value. Someone lives in one place, but may like many things.
_STATEMENT = re.compile(
    rf"(?P<subject>.*?)(?:\b(?:is|are|(?P<single>lives? in|works? (?:at|for)|(?:runs|listens) on|call me))\b"
    rf"|(?P<moved>{_MOVED})|(?P<single_zh>住在|叫)|是|在)(?P<value>.+)",
    re.IGNORECASE | re.ASCII,
)
_OWNER = re.compile(r"\b(?:my|our|his|her|their|your|he|she)\b|[我你他她]们?", re.IGNORECASE | re.ASCII)
_FAVOURITE = re.compile(r"favou?rite|\bname\b|最喜欢|最爱|名字", re.IGNORECASE)
LONGEST_STATEMENT = 300
# Of two values for one thing, such as two dentists; two different things about one person score lower.
SAME_TOPIC = 0.7


def corrects(new: str, old: str, similarity: float | None) -> bool:
    if max(len(new), len(old)) > LONGEST_STATEMENT:
        return False
    announced = bool(_CHANGE.search(new))
    new, old = (_CHANGE.sub("", text).strip() for text in (new, old))
    if _stems(_NEGATION.sub("", new)) == _stems(_NEGATION.sub("", old)) != set():
        return _owners(new) == _owners(old) and bool(_NEGATION.search(new)) != bool(_NEGATION.search(old))
    after, before = _STATEMENT.match(new), _STATEMENT.match(old)
    if not after or not before or _NEGATION.search(new):
        return False
    subject = after["subject"]
    if _stems(subject) != _stems(before["subject"]) or _owners(subject) != _owners(before["subject"]):
        return False
    if _single(after) or _single(before):
        return _single(after) == _single(before) or bool(after["moved"] and _single(before) in ("live", "住在"))
    if not _stems(subject):
        return False
    # The same words round a different number: a date, a port, a room.
    renumbered = all(re.search(r"\d", statement["value"]) for statement in (after, before))
    close = similarity is None or similarity >= SAME_TOPIC - 0.2
    if (announced or renumbered or after["moved"] or _FAVOURITE.search(subject)) and close:
        return True
    return similarity is not None and similarity >= SAME_TOPIC


def _single(statement: re.Match[str]) -> str:
    return (statement["single"] or statement["single_zh"] or "").lower()[:4]


def _stems(text: str) -> set[str]:
    # Lone letters and the month of May are no keywords, but they do tell one subject from another.
    return {term.removesuffix("s") for term in terms(text)} | set(re.findall(r"(?<= )(?:A|May)\b", text))


def _owners(text: str) -> set[str]:
    return {owner.lower() for owner in _OWNER.findall(text)} - {"my", "我"}
