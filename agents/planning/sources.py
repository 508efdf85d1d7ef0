"""Where the material for a request lies, when the request does not say: in memory, or earlier in the conversation."""

import re
from dataclasses import replace

from ..naming import code_language
from ..turn import Turn
from ..understanding.finder import Finder, is_pronoun, written_names
from ..understanding.intent import Intent
from ..understanding.items import item_called
from ..understanding.keywords import keywords
from ..understanding.people import PERSON, only_name
from ..understanding.wording import is_question

_PERSONAL = re.compile(r"\b(?:my|our|(?:do|am|did|have) I)\b|我", re.IGNORECASE)
_SOMEONE_IN_IT = re.compile(r"\b(?:s?he|they|her|his|him|their|which one)\b|[她他]", re.IGNORECASE)
_SOMEONES_TASTE = re.compile(r"[Ww]hat does (?:[A-Z]\w+\.? ){1,2}(?:like|prefer|love|hate)\W*$")
_S_HE = re.compile(r"s?he\b", re.IGNORECASE)
_ADDS_A_PERSON = re.compile(r"\b(?:add|put) (?:her|him) (?:to|on|in)\b|把[她他][加写记放]", re.IGNORECASE)
_LEANS = re.compile(r"^(?:that|those) \w+ and\b|\w+ing (?:that|it)$", re.IGNORECASE)
_SMALL_TALK = keywords(
    "much many long about have has get got like good can time know tell mean way where why 什么 多少"
)
_THE_THING = re.compile(r"\b(?:the|that|this|your) (\w+)|(?:把|将|那[首篇段个份]|刚才的)(\w{1,8})", re.IGNORECASE)
_TOPIC = re.compile(r"\b(?:about|on|for|to|of|saying|that)\b", re.IGNORECASE)
_DETAIL = r"(?:\w+ )?(?:name|number|address|date|price|total|title|email|value|version)s?"
_ADDING = (
    r"(?:(?:and|now|please|then)\W+)*(?:add|put|append|write|note|jot)(?: down)? "
    r"({}) (?:down )?(?:to|in|into|on) ([\w./ -]*\w)\W*"
)
_A_DETAIL = re.compile(_ADDING.format(rf"the {_DETAIL} of [\w ]+?|(?:her|his|their) {_DETAIL}"), re.IGNORECASE)
_ONE_OF_THEM = re.compile(_ADDING.format(r"the \w+ one"), re.IGNORECASE)
_TAKES_A_RESULT = {"save", "append", "create", "rewrite", "translate"}
_NEAR_THE_TOP = 20_000


async def with_its_source(turn: Turn, intent: Intent, finder: Finder) -> Intent:
    picked = _A_DETAIL.fullmatch(intent.order[:200]) if turn.focus.text and not turn.focus.source else None
    if picked and not code_language(picked[2]):
        return Intent("append", intent.text, {"detail": picked[1], "file": picked[2]})
    chosen = _ONE_OF_THEM.fullmatch(intent.order[:200]) if not turn.focus.from_tool else None
    if chosen and (item := item_called(turn.focus.text, chosen[1])):
        return Intent("append", intent.text, {"text": item, "file": chosen[2]})
    if intent.action in _TAKES_A_RESULT:
        _turn_back_to_a_result(turn, intent)
    if intent.action not in ("chat", "recall", "ask", "search") or "pasted" in intent.slots:
        return intent
    if not is_question(intent.order):
        return intent
    if finder.mentioned(intent.order):
        return replace(intent, action="recall") if await _a_fact_says_it_all(turn, intent) else intent
    if await _memory_has_it(turn, intent):
        return replace(intent, action="recall")
    if is_pronoun(intent.slots.get("file", "")) and _open_file_has_it(turn, intent):
        return replace(intent, action="ask", slots={"file": turn.focus.file})
    # Left to a model, the tastes of someone whom it has never heard of are made up.
    return replace(intent, action="recall") if _SOMEONES_TASTE.match(intent.order) else intent


def spelled_out(turn: Turn, intent: Intent) -> Intent:
    """Words to keep that lean on what was just said would mean nothing in a file or in memory."""
    thread, text = turn.session.thread, intent.slots.get("text", "")
    if intent.action == "remember" and (who := _S_HE.match(text)) and (name := only_name(thread.last_request)):
        return replace(intent, text=name + text[who.end() :], slots={})
    if intent.action not in ("append", "create") or re.search("[\"“'‘「:：]", intent.order.replace("'s", "")):
        return intent
    if intent.action == "append" and (_ADDS_A_PERSON.search(intent.order) or PERSON.fullmatch(text)):
        request = turn.text.replace(intent.slots.get("file") or "\0", " ")
        name = only_name(request) or (not turn.focus.from_tool and only_name(turn.focus.text))
        return replace(intent, slots=intent.slots | ({"text": name} if name else {"text": "", "unnamed": ""}))
    if (
        thread.past.action in ("ask", "chat", "shell")
        and turn.focus.text
        and not is_pronoun(text)
        and _LEANS.search(text[:200])
    ):
        return replace(intent, slots=intent.slots | {"detail": text})
    return intent


async def _memory_has_it(turn: Turn, intent: Intent) -> bool:
    """What the user said outranks a file that merely has a setting of that name."""
    may_be_meant = _PERSONAL.search(intent.order) or (intent.action == "ask" and not turn.focus.text)
    if not may_be_meant or (intent.action == "search" and intent.confidence > 0.9):
        return False
    found = await turn.session.memory.recall(intent.order, asked=False, limit=1)
    if intent.action == "chat":
        # "How do I clean my bike?" is not answered by where the bike is kept.
        return (
            bool(found) and found[0].kind == "fact" and not re.search(r"(?i)\b(?:how|should|why)\b|怎么", intent.order)
        )
    return bool(found)


async def _a_fact_says_it_all(turn: Turn, intent: Intent) -> bool:
    """A question about the boiler man is not about boiler.log, if what the user once said has all of its words."""
    asked = keywords(intent.order) - _SMALL_TALK
    if written_names(intent.order) or len(asked) < 2:
        return False
    found = await turn.session.memory.recall(intent.order, asked=False, limit=1)
    return bool(found) and found[0].kind != "turn" and asked <= keywords(found[0].text)


def _open_file_has_it(turn: Turn, intent: Intent) -> bool:
    seen = turn.focus.seen
    if not seen or seen.path != turn.focus.file or (intent.action == "search" and intent.confidence > 0.9):
        return False
    asked = keywords(intent.order) - _SMALL_TALK
    shared = asked & keywords(seen.text[:_NEAR_THE_TOP])
    # A long text shares some word with any question.
    return bool(_SOMEONE_IN_IT.search(intent.order)) or len(shared) > (len(seen.text) > 2000) + len(asked) // 4


def _turn_back_to_a_result(turn: Turn, intent: Intent) -> None:
    """In "save the poem", the poem need not be the last thing said."""
    order = intent.order
    for words in (
        *written_names(order),
        intent.slots.get("to"),
        intent.slots.get("file") if intent.action == "append" else None,
    ):
        order = order.replace(words or "\0", " ")
    named = keywords(" ".join(english or chinese for english, chinese in _THE_THING.findall(order)))
    if text := next(
        (text for label, text in reversed(turn.focus.written) if named & keywords(_TOPIC.split(label)[0])), None
    ):
        turn.focus.hold(text)
        if named & keywords(intent.slots.get("text", "")) and len(intent.slots["text"].split()) < 3:
            del intent.slots["text"]
