"""Summaries, explanations, translations, rewrites and new writing. A long text is taken in parts, never cut."""

import asyncio
import re

from ...core import events as e
from ..budget import parts_of, tokens_in
from ..steps import Step, Stop
from ..turn import Turn
from .cleaning import prose_in
from .passages import named_part
from .talking import speak

MOST_PARTS = 150
_LONG = re.compile(
    r"\b(?:long|detailed|in-depth|full-length|sections?|chapters?|\d{4} words|\d,\d{3} words)\b|长[篇文]|详细|章节|[千万]字",
    re.I,
)


async def transform(turn: Turn, step: Step) -> None:
    text = named_part(turn, step.arguments.get("text") or turn.focus.text, _order(step)).strip()
    if not text:
        raise Stop(turn.phrase("nothing_to_use"))
    condenses = step.tool in ("summarize", "explain")
    limit = await turn.room() * 2 // 3 if condenses else await turn.room() // 4
    if not (await turn.model()).capable:
        limit = min(limit, 2000 if condenses else 500)
    instruction = _instruction(turn, step)
    if condenses:
        while len(parts := await _parts(turn, text, limit)) > 1:
            text = await _notes(turn, parts)
        result = prose_in(await speak(turn, f"{text}\n\n{instruction}", 400))
    else:
        parts = await _parts(turn, text, limit)
        done = [prose_in(await speak(turn, f"{p.strip()}\n\n{instruction}", tokens_in(p) * 3 + 60)) for p in parts]
        result = "\n".join(done)
    _keep(turn, step, result)


def _keep(turn: Turn, step: Step, result: str) -> None:
    if turn.cut_off and step.feeds:
        raise Stop(turn.phrase("content_cut_off"))
    turn.focus.hold(result)


def _order(step: Step) -> str:
    """The request without the text that it quotes, and without where to save it, which would end up in the text."""
    order = step.brief.replace(step.arguments.get("text") or "\0", "")
    if name := step.slots.get("to"):
        saving = r"(?:,? (?:and |then )*(?:save|put|keep|store|write)\w* (?:it|that|them|the \w+))? (?:in|into|to|as|called|named)"
        order = re.sub(
            rf"(?:{saving}|[，,]?\s*(?:保?存|写|放)[到进入为成在]|^在)?\s*{re.escape(name)}(?:\s*[里中])?", "", order
        )
    return order.strip()


def _instruction(turn: Turn, step: Step) -> str:
    order = _order(step)
    if name := step.slots.get("file"):
        order = order.replace(name, "上面的内容" if turn.chinese else "the text above")
    if step.tool == "summarize":
        return f"{order}\nGive only the summary, in a few sentences."
    if step.tool == "explain":
        return f"{order}\nExplain it briefly."
    return f"{order}\nGive only the new text."


async def _parts(turn: Turn, text: str, limit: int) -> list[str]:
    if (least := len(text) // (limit * 8)) <= MOST_PARTS:
        parts = await asyncio.to_thread(lambda: list(parts_of(text, limit)))
        if (least := len(parts)) <= MOST_PARTS:
            return parts
    raise Stop(turn.phrase("too_long", parts=least, limit=MOST_PARTS))


async def _notes(turn: Turn, parts: list[str]) -> str:
    label = turn.phrase("reading_parts")
    notes: list[str] = []
    try:
        for index, part in enumerate(parts):
            turn.emit(e.Progress(label=label, done=index, total=len(parts)))
            size = min(150, tokens_in(part) // 4 + 10)
            notes.append(await turn.write(f"{part}\n\nSummarize the text above in three sentences.", size))
    finally:
        turn.emit(e.Progress(label=label, finished=True))
    return "\n\n".join(notes)


async def compose(turn: Turn, step: Step) -> None:
    order = _order(step)
    if _LONG.search(order):
        _keep(turn, step, await _by_sections(turn, order))
    else:
        _keep(turn, step, prose_in(await speak(turn, f"{order}\nGive only the text itself.", 900)))


async def _by_sections(turn: Turn, order: str) -> str:
    outline = await turn.write(f"{order}\nFirst give only the section headings, at most eight, one a line.", 200)
    lines = prose_in(outline).splitlines()
    headings = list(dict.fromkeys(filter(None, (re.sub(r"^[\W\d]+|[*:：]+$", "", line).strip() for line in lines))))[:8]
    label = turn.phrase("writing_sections")
    sections: list[str] = []
    try:
        for index, heading in enumerate(headings):
            turn.emit(e.Progress(label=label, done=index, total=len(headings)))
            turn.say(f"## {heading}")
            instruction = f"{order}\nIts sections: {'; '.join(headings)}.\nWrite only the body of “{heading}”."
            sections.append(f"## {heading}\n\n{prose_in(await speak(turn, instruction, 900))}")
    finally:
        turn.emit(e.Progress(label=label, finished=True))
    return "\n".join(sections)
