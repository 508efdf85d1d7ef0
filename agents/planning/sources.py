"""Where the material for a request lies, when the request does not say: in memory, or earlier in the conversation."""

import asyncio
import re
from dataclasses import replace

from ..turn import Turn
from ..understanding.finder import Finder, is_pronoun, written_names
from ..understanding.intent import Intent
from ..understanding.items import item_called
from ..understanding.keywords import keywords, subject_of
from ..understanding.peeking import best_for, speaks_of
from ..understanding.people import PERSON, only_name
from ..understanding.wording import is_question
from .talk import TO_DOS

_PERSONAL = re.compile(r"\b(?:my|our|(?:do|am|did|have) I)\b|我", re.IGNORECASE)
_ASKS_FOR_ADVICE = re.compile(r"\b(?:how(?! much| many)|should|why)\b|怎么", re.IGNORECASE)
_OF_OUR_TALK = re.compile(
    r"\b(?:did (?:you|I (?:say|tell|ask))|(?:I|you) (?:said|told|asked)|we (?:do|make|talk|work)\w*"
    r"|remember|last time)\b|(?:我|你)(?:[说讲问]过|跟你|告诉)|记得|上次|之前|昨天|刚才",
    re.IGNORECASE,
)
_SOMEONE_IN_IT = re.compile(r"\b(?:s?he|they|her|his|him|their|which one)\b|[她他]", re.IGNORECASE)
_SOMEONES_TASTE = re.compile(r"[Ww]hat does (?:[A-Z]\w+\.? ){1,2}(?:like|prefer|love|hate)\W*$")
_S_HE = re.compile(r"s?he\b", re.IGNORECASE)
_QUOTES = re.compile(r"[\"“‘「:：]|(?<!\w)'")
_ADDS_A_PERSON = re.compile(r"\b(?:add|put) (?:her|him) (?:to|on|in)\b|把[她他][加写记放]", re.IGNORECASE)
_THE_THING = re.compile(r"\b(?:the|that|this|your) (\w+)|(?:把|将|那[首篇段个份]|刚才的)(\w{1,8})", re.IGNORECASE)
_TOPIC = re.compile(r"\b(?:about|on|for|to|of|saying|that)\b", re.IGNORECASE)
_TAKES_A_RESULT = {"save", "append", "create", "rewrite", "translate"}


async def with_its_source(turn: Turn, intent: Intent, finder: Finder) -> Intent:
    if intent.action in _TAKES_A_RESULT:
        _turn_back_to_a_result(turn, intent)
    if intent.action not in ("chat", "recall", "ask", "search") or "pasted" in intent.slots:
        return intent
    if not is_question(intent.order):
        return intent
    if finder.mentioned(intent.order):
        return replace(intent, action="recall") if await _a_fact_says_it_all(turn, intent) else intent
    if TO_DOS.search(intent.order) and intent.action != "chat":
        return replace(intent, action="recall")
    is_open = is_pronoun(intent.slots.get("file", "")) and await _open_file_has_it(turn, intent, finder)
    if await _memory_has_it(turn, intent, turns_too=not is_open):
        return replace(intent, action="recall")
    if is_open:
        return replace(intent, action="ask", slots={"file": turn.focus.file})
    if path := await _paper_that_has_it(turn, intent, finder):
        return replace(intent, action="ask", slots={"file": path})
    # Left to a model, the tastes of someone whom it has never heard of are made up.
    return replace(intent, action="recall") if _SOMEONES_TASTE.match(intent.order) else intent


def spelled_out(turn: Turn, intent: Intent) -> Intent:
    """Words to keep that lean on what was just said would mean nothing in a file or in memory."""
    focus, slots = turn.focus, dict(intent.slots)
    text, detail = slots.get("text", ""), slots.pop("detail", "")
    if intent.action == "remember" and (who := _S_HE.match(text)):
        name = only_name(turn.session.thread.last_request)
        return replace(intent, text=name + text[who.end() :], slots={}) if name else intent
    if intent.action not in ("append", "create") or _QUOTES.search(intent.order):
        return replace(intent, slots={"text": detail} | slots) if detail else intent
    if PERSON.fullmatch(detail or text) or _ADDS_A_PERSON.search(intent.order):
        request = turn.text.replace(slots.get("file") or slots.get("to") or "\0", " ")
        if name := only_name(request) or (not focus.from_tool and only_name(focus.text)):
            return replace(intent, slots=slots | {"text": name})
        if not focus.text:
            return replace(intent, slots=slots | {"text": ""})
        detail = detail or text
    if not detail:
        return intent
    if not (focus.text or len(turn.text) > len(intent.text)):
        # With no result to point at, the words are meant as they are.
        return replace(intent, slots={"text": detail} | slots)
    item = None if len(turn.text) > len(intent.text) else item_called(focus.text, detail)
    return replace(intent, slots=slots | ({"text": item} if item else {"detail": detail}))


async def _memory_has_it(turn: Turn, intent: Intent, *, turns_too: bool) -> bool:
    """What the user said outranks a file that merely has a setting of that name."""
    may_be_meant = _PERSONAL.search(intent.order) or (intent.action == "ask" and not turn.focus.text)
    if not may_be_meant or (intent.action == "search" and intent.confidence > 0.9):
        return False
    found = await turn.session.memory.recall(intent.order, asked=False, limit=1)
    if intent.action == "chat":
        # "How do I clean my bike?" is not answered by where the bike is kept.
        return bool(found) and found[0].kind == "fact" and not _ASKS_FOR_ADVICE.search(intent.order)
    return bool(found) and (found[0].kind != "turn" or (turns_too and bool(_OF_OUR_TALK.search(intent.order))))


async def _paper_that_has_it(turn: Turn, intent: Intent, finder: Finder) -> str | None:
    """When the rent is due may be in memory, or else in the lease."""
    order = intent.order[:400]
    is_personal = intent.action == "chat" and _PERSONAL.search(order) and len(subject_of(order)) > 1
    if not (intent.action == "recall" or is_personal) or _ASKS_FOR_ADVICE.search(order) or _OF_OUR_TALK.search(order):
        return None
    found = await turn.session.memory.recall(order, asked=True, limit=1)
    if found and found[0].kind != "turn" and subject_of(order) & keywords(found[0].text):
        return None
    return await asyncio.to_thread(best_for, order, finder.root, finder.names)


async def _a_fact_says_it_all(turn: Turn, intent: Intent) -> bool:
    """A question about the boiler man is not about boiler.log, if what the user once said has all of its words."""
    asked = subject_of(intent.order)
    if written_names(intent.order) or len(asked) < 2:
        return False
    found = await turn.session.memory.recall(intent.order, asked=False, limit=1)
    return bool(found) and found[0].kind != "turn" and asked <= keywords(found[0].text)


async def _open_file_has_it(turn: Turn, intent: Intent, finder: Finder) -> bool:
    focus = turn.focus
    if not focus.file or (intent.action == "search" and intent.confidence > 0.9) or _OF_OUR_TALK.search(intent.order):
        return False
    was_read = focus.seen and focus.seen.path == focus.file
    if was_read and _SOMEONE_IN_IT.search(intent.order):
        return True
    return bool(was_read or focus.changed == focus.file) and await asyncio.to_thread(
        speaks_of, finder.root, focus.file, intent.order
    )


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
