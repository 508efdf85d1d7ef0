"""Changes to a list as a whole or to one of its entries: ticking, taking off and sorting."""

import re

from ..understanding.items import entries, named_items, without_items
from ..understanding.keywords import keywords

_TICKS = re.compile(r"\b(?:tick|check|mark|done|finished|complete)|勾|完[成了]|[做办]好", re.IGNORECASE)
_DELETES = re.compile(r"\b(?:remove|delete|take|drop|rid|erase)\b|删|[去拿]掉|移除", re.IGNORECASE)
_BOX = re.compile(r"^([ \t]*[-*+] )\[[ xX]\]")
_SORTS = re.compile(r"\b(?:sort|alphabeti[csz]\w*|a to z)\b|按照?字母(?:顺序)?|排[个一]?下?序", re.IGNORECASE)
_ONLY_ASKING = re.compile(
    r"\b(?:now|then|please|can|could|put|them|those|these|order|names?|lines|items|list|entries|into|out)\b"
    r"|[把给它们请帮我再]|排?一下|排好",
    re.IGNORECASE,
)


def with_item_done(text: str, words: str, request: str) -> str:
    """What is done gets a tick if it has a box. Otherwise it goes."""
    lines, listed, named = text.split("\n"), entries(text), named_items(text, words)
    for at in named:
        # The "take" of "take the bins out" is no order.
        request = re.sub(re.escape(listed[at].strip()), " ", request, flags=re.IGNORECASE)
    if _TICKS.search(request) and not _DELETES.search(request) and any(_BOX.match(lines[at]) for at in named):
        return "\n".join(_BOX.sub(r"\1[x]", line) if at in named else line for at, line in enumerate(lines))
    return without_items(text, words)


def sorted_if_asked(text: str, request: str) -> str | None:
    """Only if nothing else is asked, of a list in one piece with no numbers and no levels."""
    if not _SORTS.search(request) or keywords(_ONLY_ASKING.sub(" ", _SORTS.sub(" ", request))):
        return None
    if not (items := entries(text)):
        return None
    lines, first, last = text.split("\n"), min(items), max(items)
    if last - first >= len(items) or any(re.match(r"\s+\S|\d+[.)、]", line) for line in lines[first : last + 2]):
        return None
    lines[first : last + 1] = [lines[at] for at in sorted(items, key=lambda at: items[at].casefold())]
    return "\n".join(lines)
