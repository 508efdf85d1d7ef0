"""The model plans, the steps are performed, and the model looks at the results and goes on."""

from .naming import code_language
from .performing import ABILITIES, perform_pending, project_guide, settle
from .planning.by_model import plan_with_model, plannable
from .steps import Step, Stop
from .turn import Exhausted, Result, Turn, Unfinished

_MOST_ROUNDS = 8
_MOST_FAILURES = 3
# A model that is offered these tools finds a use for them.
_ONLY_IF_ASKED = {"open_item": "open"} | {name: name for name in ("undo", "remember", "explain", "summarize")}
_LEADS_ON = ("list_files", "read_file", "search_files", "run_command", "run_snippet", "make_folder", "recall")


async def work_as_an_agent(turn: Turn, added: list[str], wishes: int) -> None:
    """Plan, act, look at the results, and go on. `wishes` is how many things the request may ask for."""
    capable = (await turn.model()).capable
    if guide := project_guide(turn, [Step("edit_file")] if capable and "edit_file" in turn.allowed else []):
        turn.add(*guide)
        await perform_pending(turn)
    if pasted := turn.text.partition("\n")[2].strip():
        turn.focus.hold(pasted)
    if capable:
        await _go_round(turn, wishes)
    else:
        turn.add(*await plan_with_model(turn, {*added, "reply"}, most=1))
        await perform_pending(turn)
    # "Read a.py" answers no question about it.
    if not turn.reply or (capable and not turn.changes and turn.steps[-1].tool not in ABILITIES):
        turn.add(Step("reply", brief=turn.text))
        await perform_pending(turn)


async def _go_round(turn: Turn, wishes: int) -> None:
    failures = 0
    done: set[str] = set()
    asked = {intent.action for intent in turn.intents}
    # One thing, with nothing to try out or put right: the model has only to choose how.
    is_simple = wishes == 1 and "fix" not in asked
    tools = plannable(turn) - {tool for tool, action in _ONLY_IF_ASKED.items() if wishes == 1 and action not in asked}
    for _ in range(_MOST_ROUNDS):
        steps = await plan_with_model(turn, tools, most=3 if is_simple else 5)
        if is_simple:
            steps = _up_to_the_edit(turn, steps)
        planned, changes = {repr((step.tool, step.arguments, step.brief)) for step in steps}, turn.changes
        if planned <= done:
            # Nothing has changed since, so the results would be the same.
            return
        turn.add(*steps)
        try:
            await perform_pending(turn)
        except Stop as stop:
            failures += 1
            if isinstance(stop, Exhausted) or stop.status != "failed" or failures > _MOST_FAILURES:
                raise
            if not isinstance(stop, Unfinished):
                turn.results.append(Result(f"failed: {stop.message}"))
            settle(turn, "failed")
            done.clear()
            continue
        if steps[-1].tool == "reply" or (is_simple and turn.changes > changes and steps[-1].tool not in _LEADS_ON):
            return
        if _is_an_end(steps[-1]) and sum(map(_is_an_end, turn.steps)) >= wishes:
            return
        done = planned | (done if turn.changes == changes else set())
    raise Exhausted(turn.phrase("too_many_steps", count=len(turn.steps)))


def _up_to_the_edit(turn: Turn, steps: list[Step]) -> list[Step]:
    """An edit goes by the user's own words, since the model described it before it had seen the file."""
    for at, step in enumerate(steps):
        if step.tool in ("edit_file", "revise_draft"):
            step.brief, step.slots = turn.text, {}
            return steps[: at + 1]
    return steps


def _is_an_end(step: Step) -> bool:
    """Whether it leaves nothing to look at or to try out. Asked to go on from there, a model invents more work."""
    is_built_in = step.tool in ABILITIES or step.tool.endswith(("_file", "_draft"))
    return is_built_in and step.tool not in _LEADS_ON and not code_language(step.arguments.get("path", ""))
