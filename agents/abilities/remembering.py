"""Remembering, forgetting and recalling, as the user asks."""

import re
from datetime import datetime

from ...core import events as e
from ..phrases import as_text
from ..steps import Step
from ..thread import Focus, Thread
from ..turn import Turn
from .talking import reply, speak

_TO_DO = re.compile(r"remind|to-? ?do|don't let me forget|\bI (?:need|have) to\b|提醒|待办|别忘", re.IGNORECASE)
_RULE = re.compile(
    r"\b(?:always|never|from now on|prefer|in future)\b|以后|今后|总是|永远|一律|从现在"
    r"|^(?:please )?(?:don't|do not|use|keep your|answer|reply)\b(?! (?:let me )?forget)",
    re.IGNORECASE,
)
_CUE = re.compile(
    r"^(?:please |请)?(?:remember|note|keep in mind|记住|记一下|记下)(?: that|[:：,，])?\s*", re.IGNORECASE
)
_AMENDS = re.compile(r"scratch that|actually|correction|\bno\b|sorry|不对|错了", re.IGNORECASE)
_ABOUT_IT = re.compile(r"\b(?:it|make that)\b|^\W*(?:不对|错了)\W*(?:是|改)", re.IGNORECASE)
_PERSONA_QUESTIONS = {
    "user": r"call me|my name|who am I|叫我|称呼我|我叫什么|我的名字",
    "name": r"your name|you called|你叫|你的名字",
}


def fact_in(request: str, marked: str) -> str:
    """What to keep of a request. A fragment is worse than a few words too many."""
    whole = _CUE.sub("", request.strip())
    return (
        marked
        if len(marked) > len(whole) / 2 or (whole.rstrip(".。!！").endswith(marked or "\0") and not _has_slip(whole))
        else whole
    )


def _has_slip(text: str) -> bool:
    return bool(re.search(r"I mean|sorry|\bno\b|不对", text))


async def remember(turn: Turn, step: Step) -> None:
    await turn.confirmed.wait()
    text, last = step.arguments["text"], turn.focus.fact
    if last and _AMENDS.search(step.brief) and _ABOUT_IT.search(step.brief):
        # "Actually it's in July" means nothing without the fact that it amends.
        await turn.session.memory.erase([last])
        text = f"{last.text} → {text}"
    kind = "todo" if _TO_DO.search(step.brief) else "preference" if _RULE.search(step.brief) else "fact"
    turn.focus.fact, old = await turn.session.memory.remember(text, kind)
    turn.say(turn.phrase("corrected", old=as_text(old.text)) if old else turn.phrase("remembered"))


async def forget(turn: Turn, step: Step) -> None:
    await turn.confirmed.wait()
    session = turn.session
    if not await session.memory.forget(step.arguments["about"]):
        turn.say(turn.phrase("nothing_to_forget"))
        return
    # The model's view of the conversation still holds the text.
    conversations = session.memory.conversations
    session.thread = Thread.resumed(session.memory.history.page(conversations.id).events, conversations.summary)
    turn.focus = Focus()
    turn.say(turn.phrase("forgot"))


async def persona(turn: Turn, step: Step) -> None:
    await turn.confirmed.wait()
    for key, value in step.arguments.items():
        turn.session.memory.set_persona(key, value)
        turn.say(turn.phrase(f"persona_{key}", value=as_text(value)))


async def recall(turn: Turn, step: Step) -> None:
    memory = turn.session.memory
    for key, value in memory.persona().items():
        if key in _PERSONA_QUESTIONS and re.search(_PERSONA_QUESTIONS[key], step.brief, re.IGNORECASE):
            turn.say(turn.phrase(f"persona_{key}", value=as_text(value)))
            return None
    with turn.timing("recall"):
        memories = await memory.recall(step.brief, asked=True, limit=3)
    if not memories:
        # The answer may be in this conversation, whose latest turns are not recalled.
        return await reply(turn, step) if turn.session.thread.exchanges else turn.say(turn.phrase("nothing_recalled"))
    turn.emit(e.Recalled(memories=memories))
    if (await turn.model()).capable:
        notes = "\n".join(f"- {memory.created:%Y-%m-%d}: {memory.text}" for memory in memories)
        await speak(turn, f"From your memory of this user:\n{notes}\n\n{step.brief}", 400)
        return None
    # A small model mixes memories up. Their own words are right, and come at once.
    for entry in memories:
        key = "earlier" if entry.kind == "turn" else "you_said"
        turn.say(turn.phrase(key, date=_day(entry.created, turn.chinese), text=as_text(entry.text)))


def _day(moment: datetime, chinese: bool) -> str:
    year = moment.year != datetime.now().year
    if chinese:
        return f"{f'{moment.year}年' if year else ''}{moment.month}月{moment.day}日"
    return f"{moment.day} {moment:%B}{f' {moment.year}' if year else ''}"
