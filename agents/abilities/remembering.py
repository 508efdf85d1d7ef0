"""Remembering, forgetting and recalling, as the user asks."""

import re
from datetime import datetime
from itertools import groupby

from ...core import events as e
from ...memory.periods import find_period
from ..budget import clipped
from ..phrases import as_text
from ..steps import Step
from ..thread import Focus
from ..turn import Turn
from ..understanding.keywords import keywords
from .amending import amended, amends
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
_LEAD_IN = re.compile(
    r"|.*(?:remember|forget|note|mind|know|record|way|remind me|add|put"
    r"|记住|记下|记一下|提醒我|别忘了|对了|把)(?: that| to)?\W*",
    re.IGNORECASE | re.DOTALL,
)
_TRAILER = re.compile(
    r"\W*(?:please|for me|okay|remember that|记住"
    r"|(?:to|on) my .{0,12}(?:to-? ?dos?|reminders?)(?: list)?|加到待办\w*)?\W*"
)
_JUST_NOW = re.compile(r"\b(?:just|rule|said|say|ask|asked)\b|刚", re.IGNORECASE)
_PERSONA_QUESTIONS = {
    "user": r"call me|(?:I|to) be called|my name|who am I|叫我|称呼我|我叫什么|我的名字",
    "name": r"your name|you called|你叫|你的名字",
}


def fact_in(request: str, marked: str) -> str:
    """What to keep of a request. A few words too many are better than a fragment."""
    whole = _CUE.sub("", request.strip())
    before, found, after = whole.partition(marked or "\0")
    is_whole_fact = found and _LEAD_IN.fullmatch(before) and _TRAILER.fullmatch(after)
    return marked if is_whole_fact else whole


async def remember(turn: Turn, step: Step) -> None:
    await turn.confirmed.wait()
    text, last = step.arguments["text"], turn.focus.fact
    is_amended = last and amends(last.text, step.brief)
    if last and is_amended:
        await turn.session.memory.erase([last])
        text = amended(last.text, step.brief, text)
    is_to_do = step.arguments.get("kind") == "todo" or _TO_DO.search(step.brief)
    kind = "todo" if is_to_do else "preference" if _RULE.search(step.brief) else "fact"
    kind = last.kind if last and is_amended and last.kind in ("todo", "preference") else kind
    turn.focus.fact, old = await turn.session.memory.remember(text, kind)
    turn.say(turn.phrase(f"kept_{kind}", text=as_text(clipped(turn.focus.fact.text, 80))))
    if old:
        turn.say(turn.phrase("corrected", old=as_text(old.text)))


async def forget(turn: Turn, step: Step) -> None:
    await turn.confirmed.wait()
    session = turn.session
    try:
        forgotten = await session.memory.forget(step.arguments["about"])
    except BaseException:
        # The rows may be gone all the same.
        session.reread_conversation()
        raise
    if not forgotten:
        return turn.say(turn.phrase("nothing_to_forget"))
    session.reread_conversation()
    turn.focus = Focus()
    if not step.feeds:
        turn.say(turn.phrase("forgot", what=" ".join(_told(turn, memory) for memory in forgotten[:3])))


async def persona(turn: Turn, step: Step) -> None:
    await turn.confirmed.wait()
    for key, value in step.arguments.items():
        turn.session.memory.set_persona(key, value)
        turn.say(turn.phrase(f"persona_{key}", value=as_text(value)))


async def recall(turn: Turn, step: Step) -> None:
    memory = turn.session.memory
    for key, value in memory.persona().items():
        if key in _PERSONA_QUESTIONS and re.search(_PERSONA_QUESTIONS[key], step.brief, re.IGNORECASE):
            return turn.say(turn.phrase(f"persona_{key}", value=as_text(value)))
    with turn.timing("recall"):
        memories = await memory.recall(step.brief, asked=True, limit=3)
    if memories and memories[0].kind != "turn":
        # Beside what the user asked to have kept, old requests with the same words are only noise.
        memories = [memory for memory in memories if memory.kind != "turn"]
    # "Add it to my notes" is now about this answer, if there is one.
    turn.focus.item = ""
    if turn.focus.fact and [turn.focus.fact.id] != [memory.id for memory in memories[:1]]:
        turn.focus.fact = None
    if not memories:
        # The answer may be in this conversation's latest turns, which are not recalled. Otherwise it would be made up.
        said = keywords(" ".join(map(" ".join, turn.session.thread.exchanges)))
        is_elsewhere = find_period(step.brief, datetime.now()) or _TO_DO.search(step.brief)
        if said and not is_elsewhere and (keywords(step.brief) & said or _JUST_NOW.search(step.brief)):
            return await reply(turn, step)
        return turn.say(turn.phrase("nothing_recalled"))
    turn.emit(e.Recalled(memories=memories))
    if (await turn.model()).capable:
        notes = "\n".join(f"- {memory.created:%Y-%m-%d}: {memory.text}" for memory in memories)
        turn.focus.hold(await speak(turn, f"From your memory of this user:\n{notes}\n\n{step.brief}", 400))
    else:
        _quote(turn, memories)
        turn.focus.hold(memories[0].text)


def _quote(turn: Turn, memories: list[e.MemoryEntry]) -> None:
    """A small model mixes memories up. Their own words are right, and come at once."""
    for day, group in groupby(memories, lambda memory: _day(memory.created, turn.chinese)):
        texts = [_told(turn, memory) for memory in group]
        text = texts[0] if len(texts) == 1 else "\n" + "".join(f"\n- {text}" for text in texts)
        turn.say(turn.phrase("you_said", date=day, text=text))


def _told(turn: Turn, memory: e.MemoryEntry) -> str:
    request, _, done = " ".join(memory.text.split()).partition(" — Did: ")
    said = f"“{as_text(request.partition(' — Replied: ')[0])}”"
    steps = as_text(done.partition(" — Replied: ")[0]).replace("; ", " → ")
    return f"{said} {turn.phrase('what_was_done', steps=steps)}" if steps else said


def _day(moment: datetime, chinese: bool) -> str:
    year = moment.year != datetime.now().year
    if chinese:
        return f"{f'{moment.year}年' if year else ''}{moment.month}月{moment.day}日"
    return f"{moment.day} {moment:%B}{f' {moment.year}' if year else ''}"
