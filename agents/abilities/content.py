"""The content of a file that is about to be written."""

import asyncio
import re
from contextlib import aclosing

from ...core import events as e
from ..budget import parts_of
from ..naming import code_language, code_suffix
from ..phrases import as_text
from ..steps import Step, Stop
from ..turn import Turn
from ..understanding.peeking import in_its_form
from .cleaning import FENCE, code_in, in_fence, is_closed, is_looping, parse_error, prose_in
from .definitions import with_a_call
from .passages import named_part
from .printing import words_to_print


async def fill(turn: Turn, step: Step) -> None:
    if "content" in step.arguments:
        return
    language, focus = code_language(step.arguments["path"]), turn.focus
    if step.words:
        content = focus.item = step.words
    elif step.writes_code or (language and "described" in step.slots):
        if "write_code" not in turn.allowed:
            raise Stop(turn.phrase("no_role", tool="write_code"), "denied")
        content = await write_code(turn, step, await _task(turn, step, language), language)
        is_run = language == "python" and any(later.tool == "run_command" and later.mend for later in turn.steps)
        content = focus.code = with_a_call(content) if is_run else content
    elif "described" in step.slots:
        content = prose_in(await turn.write(f"{step.brief}\nGive only the file's text.", 1500))
    elif focus.code and (language or re.search("code|script|代码|脚本", step.brief)) and not focus.from_tool:
        content = focus.code
    else:
        content = named_part(turn, focus.text, step.brief)
        content = content if focus.from_tool else prose_in(content)
    if not content.strip():
        raise Stop(turn.phrase("nothing_to_use"))
    content = content.rstrip("\n")
    if step.tool == "append_file" and not language:
        is_whole = not step.words or bool(re.search(f"[\"'“‘「]{re.escape(content[:50])}", step.brief))
        content = await asyncio.to_thread(
            in_its_form, turn.session.root, step.arguments["path"], content, whole=is_whole
        )
    step.arguments["content"] = content + "\n"


async def _task(turn: Turn, step: Step, language: str) -> str:
    material = await _material(turn, step)
    if not language:
        return f"{material}{step.brief}\nGive only the text of {step.arguments['path']}."
    if not material and (words := words_to_print(step.brief)):
        # Without quotation marks, a small model translates the words or takes them for a specification.
        return f'Give only {language} code that prints "{words}"'
    return f"{material}{step.brief}\nGive only the {language} code."


async def _material(turn: Turn, step: Step) -> str:
    """The real path and the head of the file that was read for this step."""
    earlier = turn.steps[: turn.steps.index(step)]
    if not earlier or (read := earlier[-1]).tool != "read_file" or not read.feeds:
        return ""
    path = read.arguments["path"]
    language = code_language(path)
    # Of data, the first rows show the form.
    limit = await turn.room() // 3 if (await turn.model()).capable else 300
    head = next(parts_of(turn.focus.text, limit if language else limit // 5), "")
    return f"{path}:\n{in_fence(head, language)}\n"


async def show_code(turn: Turn, step: Step) -> None:
    language = code_language(f"x{code_suffix(step.brief)}")
    turn.focus.code = await write_code(turn, step, await _task(turn, step, language), language)
    turn.focus.hold(turn.focus.code)
    turn.say(in_fence(turn.focus.code, language))


async def write_code(turn: Turn, step: Step, instruction: str, language: str) -> str:
    """Code that parses: it is repaired once if it does not."""
    code = await fenced(turn, step, instruction, language)
    if error := parse_error(code, language):
        repair = (
            f"{instruction}\n\n{in_fence(code, language)}\nThat does not parse: {error}. Write it again, correctly."
        )
        code = await fenced(turn, step, repair, language)
        if error := parse_error(code, language):
            raise Stop(turn.phrase("broken_content", why=as_text(error)))
    return code


async def fenced(
    turn: Turn, step: Step, instruction: str, language: str, most: int = 0, fence: str = FENCE, *, alone: bool = False
) -> str:
    """One block of code. Its fence is opened for the model, and the model is stopped where it closes."""
    path, text = str(step.arguments.get("path", "")), ""
    most = most or (3000 if (await turn.model()).capable else 900)
    async with aclosing(
        turn.generate(instruction, most, opening=f"{fence}{language}\n", exact=True, alone=alone)
    ) as pieces:
        async for piece in pieces:
            text += piece
            if is_closed(text, fence):
                break
            if is_looping(text) and text[-60:] not in instruction:
                raise Stop(turn.phrase("content_cut_off"))
            turn.emit(e.Drafting(step=step.id, path=path, delta=piece))
    if turn.cut_off:
        raise Stop(turn.phrase("content_cut_off"))
    return code_in(text, opened=True, fence=fence)
