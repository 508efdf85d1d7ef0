"""Requests that make sense only after the last one: an answer to a question, "again", "the same for…"."""

import re
from copy import deepcopy
from dataclasses import replace

from ..abilities.amending import with_new_value
from ..steps import Stop
from ..thread import Question
from ..turn import Turn
from ..understanding.finder import Finder, is_pronoun, written_name
from ..understanding.intent import Intent
from ..understanding.pointing import by_order
from ..understanding.wording import is_question
from .carrying_on import the_same, with_its_subject
from .locating import EVERY
from .sources import spelled_out, with_its_source

_DISMISSAL = re.compile(r"\W*(?:cancel|no\W*$|stop|forget it|neither|none)|.*(?:never ?mind|算了|不用了|取消)", re.I)
_NEGATION = re.compile(r"n['’]t\b|\b(?:not|never|keep|except)\b|别|不要|不是", re.IGNORECASE)
_YES = re.compile(r"(?:yes|yeah|yep|right|correct|sure|ok|okay|that one|是的?|对的?|嗯|好的?|没错)\W*$", re.IGNORECASE)
_AGAIN = re.compile(
    r"(?:(?:and|ok|okay|now|please|do (?:it|that)|try)\W+)*(?:again|another(?: one)?|one more(?: time)?)(?: please)?\W*"
    r"|再来一?[个次遍首]\W*",
    re.IGNORECASE,
)
_DO_IT = re.compile(r"(?:\w+\W+)?do (?:it|that|the same) (?:in|to|for|with)\b", re.IGNORECASE)
_CARRIES_ON = re.compile(r"\b(?:too|as well|also|same|instead)\b|也|还有|再", re.IGNORECASE)
_LOOKS = re.compile(r"(?:read|show me) (?!me\b)|open (?:the|my|\S+\.\w)|[看读]一?下|打开", re.IGNORECASE)
_NOW = r"(?:(?:and|now|then|ok|okay|oh|also|please)\W+)*"
_SO_MANY = re.compile(
    rf"{_NOW}make (?:it|that) (\d+(?:\.\d+)?) ((?!instead|please|then)[a-z]+ [a-z]+)\W*", re.IGNORECASE
)
_ANOTHER_FUNCTION = re.compile(rf"{_NOW}add (?:the|an?)(?: \w+)? ?(?:one|other)\b\D*?\b([a-z]+(?:_[a-z]+)+)\W*", re.I)
_THE_SAME_FOR = re.compile(
    rf"{_NOW}(?:do )?(?:the )?same (?:for|with) ([\w./ -]+?)(?:,? (?:and save it )?(?:into|in|as|to) (\S+\.\w+))?\W*",
    re.IGNORECASE,
)
_A_PLACE = re.compile(r"(?:\b(?:to|in|on|into|onto) |[到进在往])$", re.IGNORECASE)
_SURE = 0.8


async def in_context(turn: Turn, intents: list[Intent], finder: Finder) -> list[Intent]:
    thread = turn.session.thread
    if thread.question:
        if answered := await _answered(turn, thread.question, intents, finder):
            # It was made whole before the question was asked.
            return answered
    elif thread.last_intents and _AGAIN.fullmatch(turn.text):
        is_repeatable = not any(intent.action in ("delete", "move", "undo") for intent in thread.last_intents)
        if is_repeatable:
            return _anew(turn, thread.last_intents)
    fact = turn.focus.fact if thread.past.action in ("remember", "recall") else None
    if fact and with_new_value(fact.text, turn.text):
        return [Intent("remember", turn.text)]
    last = thread.last_work
    if restated := _restated(turn, finder):
        intents = [restated]
    aside = thread.last_intents[-1] if thread.past.action == "chat" else None
    if aside and is_question(aside.order) and intents[0].action == "same":
        # "And Spain?" goes on from the aside, and "rice too" from the work before it.
        last = last if _CARRIES_ON.search(turn.text) or "new" in intents[0].slots else None
    whole: list[Intent] = []
    for intent in intents:
        if intent.action == "same" or (intent.slots.keys() == {"file"} and _DO_IT.match(intent.order)):
            intent = the_same(intent, last, finder)
        elif _adds_a_thing(intent, last, finder):
            intent = replace(intent, slots={"text": intent.slots["file"]})
        elif intent.action == "edit":
            intent = with_its_subject(intent, last)
        intent = spelled_out(turn, intent)
        whole.append(last := intent if whole else await with_its_source(turn, intent, finder))
    return whole


def _adds_a_thing(intent: Intent, last: Intent | None, finder: Finder) -> bool:
    """In a run of additions, a lone argument that names no file is the next item."""
    words = intent.slots.get("file", "")
    if not last or intent.action != "append" or last.action != "append" or len(intent.slots) != 1 or is_pronoun(words):
        return False
    return not (written_name(words) or finder.by_words(words) or _A_PLACE.search(intent.order.partition(words)[0]))


def _restated(turn: Turn, finder: Finder) -> Intent | None:
    """Short requests whose action is plain only from what went before."""
    thread, text = turn.session.thread, turn.text[:200]
    last = thread.last_work
    if last and last.action == "edit" and "key" in last.slots and (said := _SO_MANY.fullmatch(text)):
        return Intent("edit", text, {"new": said[1], "key": said[2]})
    if last and last.action == "code" and (said := _ANOTHER_FUNCTION.fullmatch(text)):
        return Intent("edit", f"Add a function {said[1]}. {text}", {})
    if last and last.action == "save" and thread.last_making and (said := _THE_SAME_FOR.fullmatch(text)):
        making = the_same(Intent("same", text, {"file": said[1]}), thread.last_making, finder)
        slots = {slot: words for slot, words in making.slots.items() if slot != "to"}
        return replace(making, slots=slots | ({"to": said[2]} if said[2] else {}))
    return None


def _anew(turn: Turn, last: list[Intent]) -> list[Intent]:
    """Talk and writing are asked for in the new words, or the model would say the same."""
    return [Intent("chat", turn.text)] if last[0].action in ("chat", "compose") else deepcopy(last)


async def _answered(turn: Turn, question: Question, intents: list[Intent], finder: Finder) -> list[Intent]:
    """The request that the question held up. Empty if this is no answer to it."""
    first, text = intents[0], turn.text.strip().rstrip(".。!！")
    if _DISMISSAL.match(text) and len(text) < 40:
        raise Stop(turn.phrase("never_mind"), "done")
    is_new_request = first.confidence > _SURE and first.action not in ("chat", "read", "same", question.intent.action)
    is_new_request |= question.intent.action != "read" and bool(_LOOKS.match(text))
    if question.slot == "file":
        # One word, such as "north", is no request, whatever it was taken for.
        is_new_request = is_new_request and bool(first.slots or not question.choices or len(text) > 20)
        value = None if is_new_request or _NEGATION.search(text) else await _file(question, text, finder)
    elif (
        text.endswith(("?", "？"))
        or (_LOOKS.match(text) and finder.mentioned(text))
        or (
            is_new_request
            and question.slot not in first.slots
            and ("file" in first.slots or first.action in ("test", "undo"))
        )
    ):
        value = None
    else:
        name = written_name(text) if question.slot == "to" else None
        value = first.slots.get("to") if question.slot == "to" else None
        value = value if value and (not name or name in value) else name or text
    if not value:
        return []
    answered = replace(question.intent, slots=question.intent.slots | {question.slot: value})
    return [answered if intent is question.intent else deepcopy(intent) for intent in question.request]


async def _file(question: Question, text: str, finder: Finder) -> str | None:
    choices = question.choices
    if len(choices) == 1 and _YES.match(text):
        return choices[0]
    if len(choices) > 1 and EVERY.search(text):
        return "\n".join(choices)
    found = finder.exact(text) or finder.by_words(text, among=choices)
    if len(found) != 1 and choices:
        found = by_order(text, choices) or await finder.by_meaning(text, among=choices)
    return found[0] if len(found) == 1 else None
