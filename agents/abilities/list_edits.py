"""Changes to a list as a whole or to one of its entries: ticking, taking off and sorting."""

import re

from ..understanding.items import entries, named_items, without_items

_TICKS = re.compile(r"\b(?:tick|check|mark|done|finished|complete)|[勾]|完[成了]|[做办]好", re.IGNORECASE)
_DELETES = re.compile(r"\b(?:remove|delete|take|drop|rid|erase)\b|删|[去拿]掉|移除", re.IGNORECASE)
_OPEN_BOX = re.compile(r"^([ \t]*[-*+] )\[ \]")
_SORTS = re.compile(r"\b(?:sort|alphabeti[csz]|a to z)|按?字母|排[个一]?下?序", re.IGNORECASE)
_BY_SOMETHING_ELSE = re.compile(r"\bby (?!name|letter)|revers|descend|backward|z to a|按(?!照?字母)|[倒降逆]序", re.I)


def with_item_done(text: str, words: str, request: str) -> str:
    """What is done gets a tick if it has a box. Otherwise it goes."""
    lines, named = text.split("\n"), named_items(text, words)
    if _TICKS.search(request) and not _DELETES.search(request) and any(_OPEN_BOX.match(lines[at]) for at in named):
        return "\n".join(_OPEN_BOX.sub(r"\1[x]", line) if at in named else line for at, line in enumerate(lines))
    return without_items(text, words)


def sorted_if_asked(text: str, request: str) -> str | None:
    """Only a list in one piece, with no numbers and no levels, since sorting would mix those up."""
    if not _SORTS.search(request) or _BY_SOMETHING_ELSE.search(request) or not (items := entries(text)):
        return None
    lines, first, last = text.split("\n"), min(items), max(items)
    if last - first >= len(items) or any(re.match(r"\s|\d+[.)、]", lines[at]) for at in items):
        return None
    lines[first : last + 1] = [lines[at] for at in sorted(items, key=lambda at: items[at].casefold())]
    return "\n".join(lines)
