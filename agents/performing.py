"""Carries out a plan, step by step. A step that is denied or fails stops those after it."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from ..core import events as e
from .abilities import commands, content, editing, mending, prose, remembering, talking
from .phrases import as_text, done_phrase
from .project import tally
from .steps import PROSE_ABILITIES, Step, Stop
from .turn import Result, Turn, Unfinished

Ability = Callable[[Turn, Step], Awaitable[None]]

_SHORT_RESULT = 300

ABILITIES: dict[str, Ability] = {
    "reply": talking.reply,
    "answer": talking.answer,
    "quote": talking.quote,
    "write_code": content.show_code,
    "recall": remembering.recall,
    "remember": remembering.remember,
    "forget": remembering.forget,
    "persona": remembering.persona,
    **dict.fromkeys(PROSE_ABILITIES, prose.transform),
    "compose": prose.compose,
}
# These supply the arguments that a step still lacks.
_COMPLETERS: dict[str, Ability] = {
    **dict.fromkeys(("create_file", "write_file", "append_file"), content.fill),
    "edit_file": editing.fill,
    "revise_draft": editing.fill_draft,
    "run_command": commands.fill_command,
    "run_snippet": commands.fill_snippet,
}


async def perform_pending(turn: Turn) -> None:
    while step := next((step for step in turn.steps if step.status == "pending"), None):
        try:
            await _perform(turn, step)
        except Unfinished as stop:
            if step.status == "running":
                # It was the read that this step needed.
                turn.mark(step, "skipped")
                raise
            if step.optional:
                turn.session.thread.project_guide = ""
                continue
            if not (instead := await mending.next_attempt(turn, step, stop)):
                raise
            turn.add(*instead, before=next((later for later in turn.steps if later.status == "pending"), None))


async def _perform(turn: Turn, step: Step) -> None:
    if missing := step.needs - turn.allowed:
        turn.mark(step, "refused")
        raise Stop(turn.phrase("no_role", tool=missing.pop()), "denied")
    if ability := ABILITIES.get(step.tool):
        turn.mark(step, "running")
        await ability(turn, step)
        turn.mark(step, "done")
        turn.results.append(Result(f"{step.tool} done", turn.focus.text if step.tool in PROSE_ABILITIES else ""))
        return
    if complete := _COMPLETERS.get(step.tool):
        turn.mark(step, "running")
        await complete(turn, step)
    outcome = await turn.act(step)
    if step.optional:
        turn.session.thread.project_guide = outcome.text
        turn.focus = replace(turn.session.thread.focus)
    elif step.feeds:
        return
    elif step.tool in turn.session.extensions.tools and 0 < len(outcome.text.strip()) < _SHORT_RESULT:
        # Someone who only listens would otherwise never hear it.
        turn.say(as_text(outcome.text.strip()))
    else:
        turn.say(done_phrase(step.tool, step.arguments, outcome.summary, turn.chinese))
        if step.tool == "run_command" and (result := tally(outcome.text)):
            turn.stream(f" {as_text(result)}")


def settle(turn: Turn, status: e.StepStatus) -> None:
    for step in turn.steps:
        if step.status in ("pending", "running", "waiting"):
            step.status = "skipped" if step.status == "pending" else status
    if turn.steps:
        turn.show_plan()


def project_guide(turn: Turn, steps: list[Step]) -> list[Step]:
    thread = turn.session.thread
    writes = any(step.writes_code or step.tool == "edit_file" or step.mend for step in steps)
    if writes and thread.project_guide is None and (turn.session.root / "AGENTS.md").is_file():
        return [Step("read_file", {"path": "AGENTS.md"}, optional=True)]
    return []
