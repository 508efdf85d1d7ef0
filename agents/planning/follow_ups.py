"""Requests that make sense only after the last one: an answer to a question, "again", "the same for…"."""

import re
from dataclasses import replace

from ..steps import Stop
from ..thread import Question
from ..turn import Turn
from ..understanding.finder import Finder, written_name
from ..understanding.intent import Intent
from .locating import EVERY, chosen_by_order

_DISMISSAL = re.compile(r"\W*(?:cancel|no\W*$|stop|forget it|neither|none)|.*(?:never ?mind|算了|不用了|取消)", re.I)
_NEGATION = re.compile(r"n['’]t\b|\b(?:not|never|keep|except)\b|别|不要|不是", re.IGNORECASE)
_YES = re.compile(r"(?:yes|yeah|yep|right|correct|sure|ok|okay|that one|是的?|对的?|嗯|好的?|没错)\W*$", re.IGNORECASE)
_AGAIN = re.compile(
    r"(?:(?:and|ok|okay|now|please|do (?:it|that)|try)\W+)*(?:again|another(?: one)?|one more(?: time)?)(?: please)?\W*"
    r"|再来一?[个次遍首]\W*",
    re.IGNORECASE,
)
_SAME_FOR = re.compile(r"(?:(?:and|now|do|the)\W+)*same(?: thing)? (?:for|with|to) (.+?)\W*", re.IGNORECASE)
_SURE = 0.8


async def in_context(turn: Turn, intents: list[Intent], finder: Finder) -> list[Intent]:
    thread = turn.session.thread
    if thread.question:
        return await _answered(turn, thread.question, intents, finder)
    if last := thread.last_intents:
        if _AGAIN.fullmatch(turn.text):
            return intents if any(intent.action in ("delete", "move", "undo") for intent in last) else _anew(turn, last)
        if len(last) == 1 and "file" in last[0].slots and (same := _SAME_FOR.fullmatch(turn.text)):
            text = last[0].text.replace(last[0].slots["file"], same[1])
            return [replace(last[0], text=text, slots=last[0].slots | {"file": same[1]})]
    return intents


def _anew(turn: Turn, last: list[Intent]) -> list[Intent]:
    """Talk and writing are asked for in the new words, or the model would say the same."""
    return [Intent("chat", turn.text)] if last[0].action in ("chat", "compose") else last


async def _answered(turn: Turn, question: Question, intents: list[Intent], finder: Finder) -> list[Intent]:
    first, text = intents[0], turn.text.strip().rstrip(".。!！")
    if _DISMISSAL.match(text) and len(text) < 40:
        raise Stop(turn.phrase("never_mind"), "done")
    is_new_request = first.confidence > _SURE and first.action not in ("chat", "read", question.intent.action)
    if question.slot == "file":
        # One word, such as "north", is no request, whatever it was taken for.
        is_new_request = is_new_request and bool(first.slots or not question.choices or len(text) > 20)
        value = None if is_new_request or _NEGATION.search(text) else await _file(question, text, finder)
    elif is_new_request and "file" in first.slots and question.slot not in first.slots:
        value = None
    else:
        name = written_name(text) if question.slot == "to" else None
        value = first.slots.get("to") if question.slot == "to" else None
        value = value if value and (not name or name in value) else name or text
    if not value:
        return intents
    answered = replace(question.intent, slots=question.intent.slots | {question.slot: value})
    return [answered if intent is question.intent else intent for intent in question.request]


async def _file(question: Question, text: str, finder: Finder) -> str | None:
    choices = question.choices
    if len(choices) == 1 and _YES.match(text):
        return choices[0]
    if len(choices) > 1 and EVERY.search(text):
        return "\n".join(choices)
    found = finder.exact(text) or finder.by_words(text, among=choices)
    if len(found) != 1 and choices:
        found = chosen_by_order(text, choices) or await finder.by_meaning(text, among=choices)
    return found[0] if len(found) == 1 else None
