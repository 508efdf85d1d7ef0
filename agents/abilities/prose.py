"""Summaries, explanations, translations, rewrites and new writing. A long text is taken in parts, never cut."""

import asyncio
import re

from ...core import events as e
from ...core.text import is_chinese
from ..budget import clipped, parts_of, tokens_in
from ..phrases import phrase
from ..steps import Step, Stop
from ..turn import Turn
from .cleaning import prose_in
from .literal_edits import literal_edit
from .passages import bearing_on, named_part
from .sentences import adds_a_point, dictated_point, with_point, with_sentence
from .talking import from_memory, reading_limit, speak

MOST_PARTS = 150
_LONG = re.compile(
    r"^(?!.*(?:\b(?:short|brief|quick)\b|简短)).*?(?:\b(?:long|detailed|in-depth|full-length),?(?: \w+){0,2}? "
    r"(?:essay|article|report|story|guide|document|post|tutorial|paper|proposal|plan|manual|review|piece)\b"
    r"|\b(?:sections|chapters|\d,?\d{3}[ -]words?)\b|长[篇文]|详细的|章节|[千万]字)",
    re.IGNORECASE,
)
_SHORTER = re.compile(r"\b(?:short(?:er|en)|concise|trim|condense|briefer)\b", re.IGNORECASE)
_A_LENGTH = re.compile(r"\b(?:word|sentence|line|paragraph|half|bit|little|slightly)", re.IGNORECASE)
# Drawn from a text as a summary is.
_NO_SUMMARY = re.compile(r"\b(?:titles?|headlines?|questions|keywords|tags)\b|标题|关键词", re.IGNORECASE)
_OWN = re.compile(r"\b(?:my|our)\b|我们?的", re.IGNORECASE)
_SAVING = (
    r"(?:,? (?:and |then )*(?:save|put|keep|store|write)\w* (?:it|that|them|the \w+))? (?:in|into|to|as|called|named)"
    r"|[，,]?\s*(?:保?存|写|放)[到进入为成在]|^在"
)
# What a later request may call the result, beside the words that asked for it.
_CALLED = {"summarize": "summary 总结 摘要", "translate": "translation 翻译 译文", "explain": "explanation 解释"}
_LANGUAGES = {
    "English": "英[文语]", "Chinese": "中文|汉语|Mandarin", "Japanese": "日[文语]", "Korean": "韩[文语]",
    "French": "法[文语]", "German": "德[文语]", "Spanish": "西班牙[文语]", "Russian": "俄[文语]",
    "Portuguese": "葡萄牙[文语]", "Italian": "意大利[文语]", "Dutch": "荷兰[文语]",
    "Arabic": "阿拉伯[文语]", "Hindi": "印地[文语]", "Vietnamese": "越南[文语]", "Thai": "泰[文语]",
}  # fmt: skip


async def transform(turn: Turn, step: Step) -> None:
    whole = (step.arguments.get("text") or turn.focus.text).strip()
    if step.tool in ("rewrite", "compose") and whole and (edited := await _amended(turn, step, whole)):
        turn.say(edited)
        return _keep(turn, step, f"{edited}\n")
    text = named_part(turn, step.arguments.get("text") or turn.focus.text, _order(step)).strip()
    if not text:
        raise Stop(turn.phrase("nothing_to_use"))
    condenses = step.tool in ("summarize", "explain")
    limit = await turn.room() * 2 // 3 if condenses else await turn.room() // 4
    if not (await turn.model()).capable:
        limit = min(limit, 2000 if condenses else 500)
    if condenses:
        while len(parts := await _parts(turn, text, limit)) > 1:
            text = await _notes(turn, parts)
        opening = "总结：" if turn.chinese and step.tool == "summarize" else ""
        # Asked for a summary in Chinese, a small model goes on to translate the whole.
        short = bool(opening) and not (await turn.model()).capable
        result = prose_in(await speak(turn, _instruction(turn, step, text), 400, short=short, opening=opening))
    else:
        done: list[str] = []
        # A small model may translate an earlier reply instead.
        alone = step.tool == "translate" and not (await turn.model()).capable
        for part in await _parts(turn, text, limit):
            instruction = _instruction(turn, step, part)
            done.append(prose_in(await speak(turn, instruction, tokens_in(part) * 4 + 60, alone=alone)))
        result = "\n".join(done)
        # A small model may copy the text, or its own last reply.
        if step.tool != "translate" and result.split() in (text.split(), turn.session.thread.last_reply.split()):
            raise Stop(turn.phrase("same_text"))
        if "in_place" in step.slots:
            result = whole.replace(text, result.strip(), 1) + "\n"
    _keep(turn, step, result)


async def _amended(turn: Turn, step: Step, text: str) -> str | None:
    """The text after a change that need not have the model write it all again."""
    if "in_place" in step.slots and (edited := await asyncio.to_thread(literal_edit, text, step.brief, step.slots)):
        return edited
    order = _order(step)
    point = dictated_point(order)
    if not (point or adds_a_point(order)) or (await turn.model()).capable:
        return None
    if point:
        return with_sentence(text, point)
    shown = "" if turn.session.thread.ends_with(text) else f"{clipped(text, 300)}\n\n"
    edited = with_point(text, prose_in(await turn.write(f"{shown}{order}\nGive only the one sentence to add.", 80)))
    return edited if edited != text and not turn.cut_off else None


def _keep(turn: Turn, step: Step, result: str) -> None:
    if turn.cut_off and step.feeds:
        raise Stop(turn.phrase("content_cut_off"))
    turn.focus.keep_writing(f"{_CALLED.get(step.tool, '')} {_order(step)}", result)


def _order(step: Step) -> str:
    """The request without the text that it quotes, and without where to save it, which would end up in the text."""
    order = step.brief.replace(step.arguments.get("text") or "\0", "")
    if name := step.slots.get("to"):
        order = re.sub(rf"(?:{_SAVING})?\s*{re.escape(name)}(?:\s*[里中])?", "", order)
    return order.strip()


def _instruction(turn: Turn, step: Step, text: str) -> str:
    order = _order(step).replace(step.slots.get("file", "\0"), turn.phrase("the_text"))
    if step.tool in ("rewrite", "compose"):
        # The text keeps its language, whichever the request is in.
        closing = phrase("ask_rewrite", is_chinese(text))
        sentences = len(re.findall(r"\w[.!?](?:\s|$)", text))
        if _SHORTER.search(order) and not _A_LENGTH.search(order) and sentences > 2:
            # With no figure to meet, a small model copies the text.
            return f"{order} Rewrite this text to be more concise, in {sentences // 2} short sentences:\n\n{text}"
        if not turn.steps.index(step) and turn.session.thread.ends_with(text):
            return f"{order}\n{closing}"
        if "text" in step.arguments and "\n" not in text:
            return f'{order} "{text}"\nGive only the whole new text.'
        return f"{text.strip()}\n\n{order}\n{closing}"
    if step.tool == "summarize" and _NO_SUMMARY.search(order):
        return f"{text.strip()}\n\n{order}"
    if step.tool != "translate":
        return f"{text.strip()}\n\n{order}\n{turn.phrase(f'ask_{step.tool}')}"
    named = [(m.start(), name) for name, more in _LANGUAGES.items() for m in re.finditer(f"{name}|{more}", order, re.I)]
    other = re.search(r"(?:\b(?:in|into|to) |\ban? (?=\w+ (?:version|translation|copy|one)))([A-Z][a-z]+)", order)
    language = max(named)[1] if named else other[1] if other else "English" if is_chinese(text) else "Chinese"
    lead = (
        "把下面的文字翻译成中文："
        if language == "Chinese"
        else f"Translate into {language}. Give only the translation:"
    )
    return f"{lead}\n\n{text.strip()}"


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
    if "in_place" in step.slots:
        return await transform(turn, step)
    order = _order(step)
    if _LONG.search(order):
        _keep(turn, step, await _by_sections(turn, order))
    else:
        notes = await from_memory(turn, order) if _OWN.search(order) else []
        if (await turn.model()).capable:
            # Or it signs a letter with its own name. A small model would write this into the letter.
            notes.append("(You are drafting this for the user to send as their own.)")
        if step.slots.get("material"):
            notes.append(await bearing_on(turn, turn.focus.text, order, await reading_limit(turn)) + "\n")
        _keep(turn, step, prose_in(await speak(turn, "\n".join([*notes, order, turn.phrase("ask_compose")]), 900)))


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
