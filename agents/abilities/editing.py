"""Changes to a file. The model rewrites only the region that matters, so every other byte stays."""

import ast
import asyncio
import difflib
import re
import textwrap

from ...tools.paths import inside
from ...tools.textfiles import read_text
from ..budget import parts_of, tokens_in
from ..naming import code_language
from ..phrases import as_code, as_text
from ..steps import Step, Stop
from ..turn import Turn
from . import content
from .cleaning import parse_error
from .literal_edits import literal_edit
from .passages import names_a_part, ranked, span_of_part

_NEW_DEFINITION = re.compile(
    r"\b(?:add|write|create|put|append|needs?)\b(?: \S+){0,4}? (?:function|class|helper|test)\b(?! to (?:return|print))"
    r"|[加写增].{0,30}(?:函数|类)(?![里中的])",
    re.IGNORECASE,
)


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
    is_literal = step.slots and not (language and _NEW_DEFINITION.search(step.brief.partition("\n")[0]))
    after = await asyncio.to_thread(literal_edit, before, step.brief, step.slots) if is_literal else None
    was_sound = not parse_error(before, language)
    if after is None or (was_sound and parse_error(after, language)):
        before = await turn.read(path, before=step)
        after = await _by_model(turn, step, before, step.brief)
        if was_sound and (error := parse_error(after, language)):
            after = await _by_model(turn, step, before, f"{step.brief}\nTake care to avoid this error: {error}")
            if error := parse_error(after, language):
                raise Stop(turn.phrase("broken_content", why=as_text(error)))
    if after == before:
        raise Stop(turn.phrase("no_change", name=as_code(path)))
    return before, after


async def _by_model(turn: Turn, step: Step, text: str, request: str) -> str:
    path = step.arguments["path"]
    language = code_language(path)
    whole = 1500 if (await turn.model()).capable else 250
    if language and _NEW_DEFINITION.search(request.partition("\n")[0]):
        used = "\n".join(m[0] for m in _TOP_LEVEL.finditer(text) if re.search(rf"\b{m[1] or m[2]}\b(?!\.)", request))
        known = text if (await turn.model()).capable and len(text) < whole * 3 else used
        shown = f"```{language}\n{known.rstrip()}\n```\n" if known else ""
        code = await content.fenced(turn, step, f"{shown}{request}\nGive only the new code.", language)
        return _with_definition(text, code, language)
    start, end = await _region(turn, text, request, language, min(whole, await turn.room() // 3))
    region = text[start:end]
    plain = textwrap.dedent(region)
    instruction = (
        f"```{language}\n{plain.rstrip()}\n```\n{request}\nGive the corrected {'code' if language else 'text'}."
    )
    written = await content.fenced(turn, step, instruction, language, tokens_in(region) * 2 + 300)
    indent = region[: len(region) - len(region.lstrip(" \t"))] if plain != region else ""
    return text[:start] + _merged(region, textwrap.indent(written, indent)) + text[end:]


def _definitions(text: str) -> list[tuple[str, int, int]]:
    """Each Python function and class, with its place in the text."""
    if parse_error(text, "python"):
        return []
    starts = [0, *(match.end() for match in re.finditer("\n", text)), len(text)]
    return [
        (
            node.name,
            starts[min([node.lineno, *(d.lineno for d in node.decorator_list)]) - 1],
            starts[node.end_lineno or 0],
        )
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
    ]


async def _region(turn: Turn, text: str, request: str, language: str, limit: int) -> tuple[int, int]:
    order = request.partition("\n")[0]
    if names_a_part(order) and (span := span_of_part(text, order)):
        return span
    definitions = await asyncio.to_thread(_definitions, text) if language == "python" else []
    named = [
        (-len(name), end - start, start, end)
        for name, start, end in definitions
        if re.search(rf"(?<![a-z_]){name.strip('_').replace('_', '[_ ]')}(?![a-z_]|\.py)", request, re.IGNORECASE)
    ]
    if named and tokens_in(text[min(named)[2] : min(named)[3]]) < limit * 3:
        return min(named)[2:]
    parts = await asyncio.to_thread(lambda: list(parts_of(text, limit))) or [""]
    best = (await ranked(turn, parts, request))[0][1] if len(parts) > 1 else 0
    start = sum(map(len, parts[:best]))
    return start, start + len(parts[best])


def _with_definition(text: str, code: str, language: str) -> str:
    if language == "python":
        # Models repeat the file around what they add.
        known = {name for name, _, _ in _definitions(text)}
        new = [code[a:b] for name, a, b in _definitions(code) if name not in known and not code[a].isspace()]
        imports = [line for line in re.findall(r"^(?:import|from) .*\n", code, re.MULTILINE) if line not in text]
        code = "\n\n".join(["".join(imports), *new] if imports else new) if new else code
        if main := re.search(r"^if __name__ ==", text, re.MULTILINE):
            return f"{text[: main.start()]}{code}\n\n{text[main.start() :]}"
    gap = "\n" * max(0, (3 if language == "python" else 2) - (len(text) - len(text.rstrip("\n"))))
    return text + gap * bool(text) + code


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
