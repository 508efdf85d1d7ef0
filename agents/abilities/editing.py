"""Changes to a file. The model rewrites only the region that matters, so every other byte stays."""

import asyncio
import difflib
import re
import textwrap
from functools import partial

from ...core.text import is_chinese
from ...tools.paths import inside
from ...tools.textfiles import read_text
from ..budget import parts_of, tokens_in
from ..naming import code_language
from ..phrases import as_code, as_text
from ..project import is_test
from ..steps import Step, Stop
from ..turn import Turn
from ..understanding.items import entries, singled_out
from ..understanding.peeking import files_defining
from . import content
from .cleaning import fence_for, in_fence, parse_error, unwrapped
from .definitions import named_definition, with_definition
from .literal_edits import REMOVAL, bare_order, literal_edit, trusted
from .new_tests import first_test, with_test
from .passages import names_a_part, ranked, span_of_part

_NEW_DEFINITION = re.compile(
    r"\b(?:add|write|create|put|append|needs?|give \S+ an?|(?:like|want) an?)\b(?: \S+){0,4}?"
    r" (?:function|class|helper|test)\b(?! to (?:return|print))"
    r"|[加写增].{0,30}(?:函数|类)(?![里中的])|[加写补].{0,6}测试",
    re.IGNORECASE,
)
_ADDS = re.compile(r"\b(?:add|write|create|append)\b|[加写增]", re.IGNORECASE)
_SHRINKS = re.compile(
    rf"{REMOVAL.pattern}|\b(?:short|simpl|trim|condens|concise|brief|summar|dedup|duplicate|refactor|rewrit|translat|"
    r"only|replace|merge)|[简短缩]|重[写构复]|翻译|只[保留]|替换|合并",
    re.IGNORECASE,
)
_OF_THE_WHOLE = re.compile(
    r"\b(?:all|every|each|add|insert|move|swap|above|below|before|after|order|sort)\b|[都每全加插移排]", re.I
)
_THAT_ENTRY = re.compile(
    r"(?:that|this|its|their|the) (?:row|line|entry|one|item)|it|[那这]一?[行条项个]", re.IGNORECASE
)
_ALIKE, _CLEAR_LEAD = 0.5, 0.12
_TOP_LEVEL = re.compile(r"^(?:(?:def|class|function|const) (\w+)|(\w+) *=).*", re.MULTILINE)


async def fill(turn: Turn, step: Step) -> None:
    if "old" not in step.arguments:
        before, after = await _edited(turn, step)
        step.arguments["old"], step.arguments["new"] = _replacement(before, after)


async def fill_draft(turn: Turn, step: Step) -> None:
    if step.saves_result or step.writes_code:
        await content.fill(turn, step)
    elif "content" not in step.arguments:
        step.arguments["content"] = (await _edited(turn, step))[1]


async def _edited(turn: Turn, step: Step) -> tuple[str, str]:
    path = step.arguments["path"]
    language = code_language(path)
    before = await asyncio.to_thread(lambda: read_text(inside(turn.session.root, path)))
    order, _, remarks = step.brief.partition("\n")
    slots = trusted(step.slots, order)
    # Without slots, the lines after the first are a failure or the user's objection, which only the model can weigh.
    is_literal = (slots or not remarks) and not (language and _NEW_DEFINITION.search(order))
    after = await asyncio.to_thread(literal_edit, before, step.brief, slots, language) if is_literal else None
    order = bare_order(order, slots)
    if after is None and not _ADDS.search(order) and not await asyncio.to_thread(span_of_part, before, order):
        raise Stop(turn.phrase("no_such_part"))
    if after is None and slots.keys() - {"file"} == {"old"} and not language and REMOVAL.search(order):
        after = await _without_entry(turn, before, slots["old"], order, path)
    if after is None or await _new_error(before, after, language):
        before = await turn.read(path, before=step)
        after = await _by_model(turn, step, before, step.brief)
        if error := await _new_error(before, after, language):
            after = await _by_model(turn, step, before, f"{step.brief}\nTake care to avoid this error: {error}")
            if error := await _new_error(before, after, language):
                raise Stop(turn.phrase("broken_content", why=as_text(error)))
    # A small model may write the request itself into the file.
    has_echoed = "new" in slots and (old := slots.get("old")) and old in after and old not in before
    if after == before or has_echoed:
        raise Stop(turn.phrase("no_change", name=as_code(path)))
    return before, after


async def _without_entry(turn: Turn, text: str, words: str, order: str, path: str) -> str | None:
    """For words that are not on the list as they were said. None if the text is no list."""
    if not (listed := await asyncio.to_thread(entries, text)):
        return None
    if _THAT_ENTRY.fullmatch(words) and (line := await asyncio.to_thread(singled_out, text, order)):
        return text[: line[0]] + text[line[1] + 1 :]
    if is_chinese(words) != is_chinese(text) and len(listed) > 1:
        (best, index), (next_best, _), *_ = await ranked(turn, list(listed.values()), words)
        if best > _ALIKE and best > next_best + _CLEAR_LEAD:
            gone = list(listed)[index]
            return "\n".join(line for at, line in enumerate(text.split("\n")) if at != gone)
    raise Stop(turn.phrase("not_on_it", name=as_code(path)), "done")


async def _new_error(before: str, after: str, language: str) -> str | None:
    error = await asyncio.to_thread(parse_error, after, language)
    return error if error and not await asyncio.to_thread(parse_error, before, language) else None


async def _by_model(turn: Turn, step: Step, text: str, request: str) -> str:
    path = step.arguments["path"]
    language = code_language(path)
    whole = 1500 if (await turn.model()).capable else 250
    if language and _NEW_DEFINITION.search(request.partition("\n")[0]):
        return await _with_new_definition(turn, step, text, request, whole)
    start, end = await _region(turn, text, request, language, min(whole, await turn.room() // 3))
    region = text[start:end]
    plain = textwrap.dedent(region)
    instruction = f"{in_fence(plain, language)}\n{request}\nGive the corrected {'code' if language else 'text'}."

    async def attempt(reminder: str = "", *, alone: bool = False) -> str:
        most, fence = tokens_in(region) * 2 + 300, fence_for(plain)
        return unwrapped(
            await content.fenced(turn, step, instruction + reminder, language, most, fence, alone=alone), plain
        )

    written = await attempt()
    if written.split() == plain.split() and turn.session.thread.exchanges:
        # Late in a conversation, a small model may only copy.
        written = await attempt(alone=True)
    if not _SHRINKS.search(request) and _loses_much(plain, written):
        written = await attempt(" Give all of it, with the lines that do not change.")
        if _loses_much(plain, written):
            raise Stop(turn.phrase("no_change", name=as_code(path)))
    indent = region[: len(region) - len(region.lstrip(" \t"))] if plain != region else ""
    return text[:start] + _merged(region, textwrap.indent(written, indent)) + text[end:]


async def _with_new_definition(turn: Turn, step: Step, text: str, request: str, room: int) -> str:
    path = step.arguments["path"]
    language = code_language(path)
    if (await turn.model()).capable and len(text) < room * 3:
        known = text
    elif is_test(path):
        known = first_test(text)
    else:
        known = "\n".join(m[0] for m in _TOP_LEVEL.finditer(text) if re.search(rf"\b{m[1] or m[2]}\b(?!\.)", request))
    shown = f"{in_fence(known, language)}\n" if known else ""
    wanted = "one new test, in the same style" if is_test(path) else "the new code"
    code = await content.fenced(turn, step, f"{shown}{request}\nGive only {wanted}.", language)
    if is_test(path):
        homes = partial(files_defining, root=turn.session.root, names=turn.session.names)
        return await asyncio.to_thread(with_test, text, code, homes)
    return await asyncio.to_thread(with_definition, text, code, language)


def _loses_much(before: str, after: str) -> bool:
    """Models answer with only the part that they changed, which would delete the rest."""
    lines_lost = before.strip().count("\n") - after.strip().count("\n")
    return len(after) < len(before) * 2 / 3 and (lines_lost > 2 or len(before) - len(after) > 200)


async def _region(turn: Turn, text: str, request: str, language: str, limit: int) -> tuple[int, int]:
    order = request.partition("\n")[0]
    if names_a_part(order) and (span := await asyncio.to_thread(span_of_part, text, order)):
        return span
    named = await asyncio.to_thread(named_definition, text, request) if language == "python" else None
    if named and tokens_in(text[named[0] : named[1]]) < limit * 3:
        return named
    if not language and not _OF_THE_WHOLE.search(order) and (line := await asyncio.to_thread(singled_out, text, order)):
        return line
    parts = await asyncio.to_thread(lambda: list(parts_of(text, limit))) or [""]
    best = (await ranked(turn, parts, request))[0][1] if len(parts) > 1 else 0
    start = sum(map(len, parts[:best]))
    return start, start + len(parts[best])


def _merged(before: str, after: str) -> str:
    """`after`, but with the old spacing wherever spacing is all that differs."""
    lead, tail = before[: len(before) - len(before.lstrip("\n"))], before[len(before.rstrip()) :]
    old, new = before.strip("\n").rstrip().split("\n"), after.strip("\n").rstrip().split("\n")
    lines: list[str] = []
    matcher = difflib.SequenceMatcher(None, [*map(str.rstrip, old)], [*map(str.rstrip, new)], autojunk=False)
    for change, a, b, c, d in matcher.get_opcodes():
        lines += old[a:b] if change == "equal" or not "".join(old[a:b] + new[c:d]).strip() else new[c:d]
    return lead + "\n".join(lines) + tail


def _replacement(before: str, after: str) -> tuple[str, str]:
    """The fewest whole lines that occur once and hold every difference, and what they become."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    shortest = min(len(old), len(new))
    head = next((n for n in range(shortest) if old[n] != new[n]), shortest)
    tail = next((n for n in range(shortest - head) if old[-1 - n] != new[-1 - n]), shortest - head)
    step = 1
    while True:
        piece = "".join(old[head : len(old) - tail])
        if (head == 0 and tail == 0) or (piece and before.find(piece) == before.rfind(piece)):
            return piece, "".join(new[head : len(new) - tail])
        head, tail, step = max(head - step, 0), max(tail - step, 0), step * 2
