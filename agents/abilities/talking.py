"""Replies: to talk, and to questions about a text."""

import asyncio
import re
from collections.abc import Callable
from contextlib import aclosing
from datetime import datetime
from typing import Any

from ...core import events as e
from ..budget import clipped
from ..phrases import as_text
from ..steps import Step, Stop
from ..turn import Turn
from ..understanding.keywords import keywords, subject_of
from ..understanding.wording import asked_after
from ..understanding.words import SETTINGS_SUFFIXES
from .at_once import reply_at_once
from .cleaning import code_in, is_looping
from .looking_up import looked_up
from .numbers import in_digits
from .passages import bearing_on, named_part, new_results, ranked

# With nothing done, a reply that opens like this claims something that did not happen.
_CLAIM = re.compile(
    r"\W*(?:(?:sure|ok|okay|done|alright|all right)\W+)?(?:"
    r"(?:I(?:['’]ve| have)? (?:just |now |successfully )?|(?:the )?file \S* ?(?:has been|was) |)"
    r"(?:created|deleted|removed|saved|renamed|moved|copied|appended|edited|updated|executed|added to|undid)\b"
    r"|(?:Read|Wrote|Revised|Listed|Modified|Changed|Fixed) `?[\w/-]+\.[a-z]"
    r"|Ran `|I['’]ll remember:|记住了："
    r"|(?:好的\W*)?(?:我|文件)?已经?(?:成功|为[你您]|帮[你您])?(?:创建|删除|保存|移动|复制|修改|添加|运行|读取|撤销))",
    re.IGNORECASE,
)
_MAY_BECOME_A_CLAIM = re.compile(
    r"\W*(?:sure|ok|done|al|I\b|the\b(?: file|\s*$)|file|Added|Read|Wrote|Revised|Ran|Listed"
    r"|Modified|Changed|Fixed|好|我|文件|已|$)",
    re.IGNORECASE,
)
_PARAGRAPH_END = re.compile(r"(?<=.{100})[.。!！]\n\n")
_GOES_ON = re.compile(r"```|[:：]\n|^\s*(?:\d+\.|[-*]) ", re.MULTILINE)
_WANTS_MORE = re.compile(r"\b(?:more|detail|steps?|list|example|compare)|详细|步骤|例", re.IGNORECASE)
_POINTS_BACK = re.compile(r"\b(?:it|that|this|those|them|why|output|error|result)\b|[这那它]|为什么|结果|输出", re.I)
_ASKS_THE_TIME = re.compile(r"\btime\b.*\b(?:now|is it)\b|\b(?:how long|hours?) (?:until|till)\b|现在|几点", re.I)
_BEARS_ON_IT = 0.2
_NOT_THERE = re.compile(
    r"n(?:o|')t (?:\w+ )?(?:mention|specif|provid|stat[ei]|say|contain)|no (?:\w+ )?(?:information|mention)"
)
_SENTENCE_END = re.compile(r"(?<=\w\w)[.!?]\s|[\n。]")
_ABOUT_THE_PAST = re.compile(r"\b(?:did|have) you\b|\bwhat happened\b|刚才|了吗|了什么", re.IGNORECASE)


class _Unsound(Exception):
    """The answer's first sentence did not pass its check."""


async def speak(
    turn: Turn,
    instruction: str,
    max_tokens: int,
    *,
    guard: bool = False,
    short: bool = False,
    check: Callable[[str], bool] | None = None,
    **options: Any,
) -> str:
    """Stream the model's answer into the reply, and return it. A `short` one ends with its first whole paragraph.
    Its first sentence waits for any `check`."""

    def show() -> None:
        if check and not shown and not check(said):
            raise _Unsound
        (turn.stream if shown else turn.say)(said[shown:])

    said, shown = "", 0
    async with aclosing(turn.generate(instruction, max_tokens, **options)) as pieces:
        async for piece in pieces:
            said = (said + piece).lstrip()
            if short and (end := _PARAGRAPH_END.search(said)) and not _GOES_ON.search(said[: end.end()]):
                said = said[: max(end.start() + 1, shown)]
                break
            if guard and not shown:
                if _CLAIM.match(said):
                    raise Stop(turn.phrase("nothing_done"), "done")
                if _MAY_BECOME_A_CLAIM.match(said) and len(said.encode()) < 28:
                    continue
            if check and not shown and not _SENTENCE_END.search(said):
                continue
            if said:
                show()
            shown = len(said)
            if is_looping(said):
                break
    if not said.strip():
        raise Stop(turn.phrase("no_answer"))
    show()
    if turn.cut_off:
        turn.say(turn.phrase("cut_off"))
    return said.strip()


async def reply(turn: Turn, step: Step) -> None:
    if sentence := not turn.guidance and reply_at_once(turn, step.brief):
        return turn.say(sentence)
    context, focus = await from_memory(turn, step.brief), turn.focus
    if turn.scratch:
        context += await new_results(turn)
    elif _ASKS_THE_TIME.search(step.brief):
        context.append(f"(The time is {datetime.now():%H:%M}.)")
    elif focus.from_tool and (len(turn.steps) > 1 or _is_follow_up(step.brief, focus.text)):
        context.append(clipped(focus.text, await reading_limit(turn)))
    # A small model pads its answers, and the next request would wait behind the padding.
    short = not (await turn.model()).capable and not _WANTS_MORE.search(step.brief)
    guard = not _has_acted(turn) and not _ABOUT_THE_PAST.search(step.brief)
    said = await speak(
        turn, "\n\n".join([*context, step.brief]) + turn.phrase("ask_language"), 700, guard=guard, short=short
    )
    focus.hold(said)
    focus.code = code_in(said) if "```" in said else focus.code


async def from_memory(turn: Turn, request: str) -> list[str]:
    """Notes for the prompt, on what is remembered that bears on a request."""
    with turn.timing("recall"):
        memories = await turn.session.memory.recall(request, asked=False, limit=3)
    if memories:
        turn.emit(e.Recalled(memories=memories))
    return [f"(From memory, {memory.created:%Y-%m-%d}: {memory.text})" for memory in memories]


def _has_acted(turn: Turn) -> bool:
    """Whether anything was changed, run or remembered."""
    taken = {step.tool for step in turn.steps if step.status in ("done", "failed")}
    return bool(
        turn.changes
        or taken & {"run_command", "run_snippet", "undo", "remember", "forget", *turn.session.extensions.tools}
    )


def _is_follow_up(request: str, result: str) -> bool:
    return bool(_POINTS_BACK.search(request)) or len(keywords(request) & keywords(result[:5000])) > 1


async def reading_limit(turn: Turn) -> int:
    room = await turn.room() // 2
    return room if (await turn.model()).capable else min(room, 500)


async def answer(turn: Turn, step: Step) -> None:
    """A question about the last result."""
    text = named_part(turn, step.slots.get("pasted") or turn.focus.text, step.brief)
    question = step.brief.replace(step.slots.get("file") or "\0", " it ")
    turn.focus.item = asked_after(question) or turn.focus.item
    is_settings = turn.focus.source.rpartition(".")[2] in SETTINGS_SUFFIXES
    if found := await asyncio.to_thread(looked_up, text, question, chinese=turn.chinese, is_settings=is_settings):
        turn.focus.hold(found.result)
        return turn.say(found.sentence)
    is_capable = (await turn.model()).capable
    if turn.chinese and not is_capable:
        # A small model garbles Chinese; the text's own words are the better answer.
        return await _quote_the_answer(turn, text, step.brief)
    passages = await bearing_on(turn, text, step.brief, await reading_limit(turn))
    instruction = f"{passages.strip()}\n\n{turn.phrase('ask_from_text')}{step.brief}"

    def is_sound(sentence: str) -> bool:
        """A small model makes up figures, and overlooks a line that has the question's own words."""
        figures = {number.lstrip("0") for number in re.findall(r"\d+", sentence.replace(",", ""))}
        overlooks = _NOT_THERE.search(sentence) and subject_of(question) & keywords(passages)
        return figures - {""} <= _figures(instruction) and not overlooks

    try:
        turn.focus.hold(await speak(turn, instruction, 300, check=None if is_capable else is_sound))
    except _Unsound:
        return await _quote_the_answer(turn, text, step.brief)
    if passages != text:
        turn.say(turn.phrase("from_passages"))


async def _quote_the_answer(turn: Turn, text: str, question: str) -> None:
    lines = re.findall(r"(?m)^(?!#+ ).*\S.*", text)
    best = await ranked(turn, lines, question)
    if not best or best[0][0] < _BEARS_ON_IT:
        raise Stop(turn.phrase("not_in_it"), "done")
    close = sorted(index for score, index in best[:3] if score > best[0][0] * 0.75)
    quoted = [clipped(lines[index], 200) for index in close]
    turn.focus.hold("\n".join(quoted))
    turn.say(_quoted("\n\n".join(quoted)))


def _figures(text: str) -> set[str]:
    """With 03 as 3, and 1,200 both whole and in parts, since it may be two cells of a row."""
    numbers = re.findall(r"\d+", f"{in_digits(text)} {text} {text.replace(',', '')}")
    return {number.lstrip("0") for number in numbers}


async def quote(turn: Turn, step: Step) -> None:
    part = named_part(turn, turn.focus.text, step.brief)
    turn.focus.hold(part, from_tool=True)
    turn.say(_quoted(clipped(part, 4000)))


def _quoted(text: str) -> str:
    return "\n".join(f"> {as_text(line)}  " for line in text.splitlines()).rstrip()
