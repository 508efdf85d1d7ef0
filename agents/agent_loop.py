"""The model plans, the steps are performed, and the model looks at the results and goes on."""

from .performing import perform_pending, project_guide, settle
from .planning.by_model import plan_with_model, plannable
from .steps import Step
from .turn import Turn, Unfinished

_MOST_ROUNDS = 8
_MOST_FAILURES = 3


async def work_as_an_agent(turn: Turn, added: list[str]) -> None:
    """Plan, act, look at the results, and go on."""
    capable = (await turn.model()).capable
    if guide := project_guide(turn, [Step("edit_file")] if capable and "edit_file" in turn.allowed else []):
        turn.add(*guide)
        await perform_pending(turn)
    tools, failures = (plannable(turn) if capable else {*added, "reply"}), 0
    for _ in range(_MOST_ROUNDS if capable else 1):
        steps = await plan_with_model(turn, tools, most=5 if capable else 1)
        if not steps:
            break
        turn.add(*steps)
        try:
            await perform_pending(turn)
        except Unfinished as stop:
            failures += 1
            if not capable or stop.status != "failed" or failures > _MOST_FAILURES:
                raise
            settle(turn, "failed")
            continue
        if steps[-1].tool == "reply":
            return
    if not turn.reply:
        turn.add(Step("reply", brief=turn.text))
        await perform_pending(turn)
