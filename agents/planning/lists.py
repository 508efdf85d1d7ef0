"""Telling a request to take something off a list from one to delete or rewrite a file."""

import asyncio
import re

from ..abilities.literal_edits import REMOVAL
from ..abilities.passages import names_a_part
from ..understanding.finder import is_pronoun, written_name
from ..understanding.intent import Intent
from ..understanding.peeking import has_boxes, has_item
from ..understanding.pointing import BY_ORDER
from .draft import Draft
from .locating import EXCEPTION

_NO_LONGER = re.compile(
    r"\b(?:lose|bin|ditch|tick|got|bought|finished|can go|"
    r"(?:come|knock|check|mark)\w*(?: \w+){0,3} off(?! the(?! \w* ?list))|"
    r"(?:n['’]t|no longer|not) (?:need|want))\b"
    r"|n['’]t (?:need|want)|\bdone\b|不[要用]|[好完]了|勾|完成",
    re.IGNORECASE,
)
_A_FILE = re.compile(
    r"\b(?:whole|entire|(?<!from the )(?:file|folder|directory|script|log)s?)\b|文件(?![里中])|目录|脚本|日志|整个",
    re.IGNORECASE,
)
_NOT_A_WHOLE_ITEM = re.compile(
    r"\b(?:words?|letters?|commas?|spaces?|duplicates?|blank|empty|all|every|turn|switch)\b|[词字]|重复|所有",
    re.IGNORECASE,
)
_MARKS = re.compile(r"\bmark\b|\bas done\b|标", re.IGNORECASE)
_NOT_DONE = re.compile(r"(?:\bnot|n['’]t)(?: \w+)? (?:done|finished|got|bought)\b|\buntick|没.?[完好做]|未完", re.I)
_IT_OFF = re.compile(r"\b(?:take|cross|tick|check) (?:it|them) off\b", re.IGNORECASE)
_OFF_A_LIST = re.compile(r"\b(?:from|off|out of|on)\b|[里中上从]", re.IGNORECASE)
_OF_SEVERAL = re.compile(r"\b(?:those|them|two)\b|两个", re.IGNORECASE)


async def take_for_an_item(draft: Draft, intent: Intent) -> bool:
    """Makes the intent an edit, if what it does away with is on a list: the one that it names, or the one in view."""
    finder, order = draft.finder, intent.order[:400]
    is_implied = _NO_LONGER.search(order) and not _NOT_DONE.search(order)
    if not (intent.action == "delete" or REMOVAL.search(order) or is_implied):
        return False
    if named := finder.mentioned(order):
        if len(named) > 1 or not _OFF_A_LIST.search(order):
            return False
        for start, end in reversed(finder.spans(order)):
            order = order[:start] + order[end:]
    elif written_name(order) or (BY_ORDER.search(order) and not _has_a_list_in_view(draft, order)):
        return False
    if not named and not is_pronoun(phrase := intent.slots.get("file", "")) and _OFF_A_LIST.search(order):
        named = loosely if len(loosely := finder.by_words(phrase)) == 1 and phrase.endswith("list") else []
        order = order.replace(phrase, " ") if named else order
    path = named[0] if named else finder.current
    if not path or _A_FILE.search(order) or _NOT_A_WHOLE_ITEM.search(order) or names_a_part(order):
        return False
    if _MARKS.search(order) and not await asyncio.to_thread(has_boxes, finder.root, path):
        return False
    # What is to be spared must never be taken for the target.
    order = EXCEPTION.split(order)[0]
    old = intent.slots.get("old", "")
    it = draft.turn.focus.item if _IT_OFF.search(order) else ""
    for words in filter(None, (order, old if old in order else "", it)):
        if await asyncio.to_thread(has_item, finder.root, path, words):
            intent.action, intent.slots = "edit", {"file": path, "item": words}
            return True
    return False


def _has_a_list_in_view(draft: Draft, order: str) -> bool:
    """Or else "the first one" is one of several files."""
    last = draft.turn.session.thread.last_work
    return bool(last and last.action in ("read", "ask", "append", "edit")) and not _OF_SEVERAL.search(order)
