"""One request, from its words to its last sentence."""

import asyncio
import re

from ..core import events as e
from ..core.errors import SaysoError
from ..core.text import is_chinese
from .abilities.at_once import reply_at_once
from .abilities.mending import Redirected
from .agent_loop import work_as_an_agent
from .performing import perform_pending, project_guide, settle
from .planning.by_model import plannable
from .planning.by_rule import plan_by_rule
from .planning.follow_ups import in_context
from .planning.relevance import most_relevant
from .steps import Step, Stop
from .thread import Question
from .turn import Turn
from .understanding.finder import Finder, written_name
from .understanding.intent import Intent
from .understanding.situation import WRITING

_SURE = 0.8
_LIKELY = 0.4
_TELLS_AT_LENGTH = ("chat", "recall", "remember", "forget", "persona", "compose", "rewrite", "ask", "code", "edit")
_LONGEST_PLAIN_REQUEST = 200
# When one of these is sure, an added tool or skill must be named to take its place.
_PLAIN_ACTIONS = {"read", "list", "search", "delete", "move", "copy", "mkdir", "run", "test", "undo", "save", "edit"}
_USUAL_TOOLS = {
    **{action: f"{action}_file" for action in ("delete", "move", "copy")},
    **dict.fromkeys(("run", "test", "fix", "shell"), "run_command"),
}
# The examples cover these, so they are planned like the built-in tools.
_WEB_TOOLS = ("web_search", "fetch_page")
_ANOTHER_STEP = re.compile(
    r"(?<=\w{3}[,. ]) ?\b(?:and(?: then)?|then(?= )|if|unless|until|each|every)\b|然后|并|如果|直到|每个", re.I
)


async def answer(turn: Turn, steps: list[Step] | None = None) -> e.TurnStatus:
    """Plans, unless it is given the steps, and performs."""
    try:
        await _work(turn, steps)
    except Redirected as other:
        settle(turn, "skipped")
        turn.text, turn.chinese, turn.session.thread.question = str(other), is_chinese(str(other)), None
        return await answer(turn)
    except Question as question:
        turn.question = question
        turn.say(question.message)
    except Stop as stop:
        settle(turn, "failed")
        turn.say(stop.message)
        if stop.status != "denied":
            await _offer_to_roll_back(turn)
        return stop.status
    except BaseException as error:
        settle(turn, "interrupted" if isinstance(error, asyncio.CancelledError) else "failed")
        raise
    return "done"


async def _work(turn: Turn, steps: list[Step] | None) -> None:
    if steps is None and not turn.guidance and reply_at_once(turn, turn.text):
        turn.intents, steps = [Intent("chat", turn.text)], [Step("reply", brief=turn.text)]
    if steps is None:
        with turn.timing("understand"):
            await turn.session.list_names(only_if_quick=True)
            finder = turn.finder()
            intents = await turn.session.reader.read(
                turn.text, finder, turn.session.thread.past._replace(barred=_barred(turn))
            )
            turn.intents = intents = await in_context(turn, intents, finder)
            added = await _bring_in_extensions(turn, intents)
            if turn.guidance and intents[0].action in ("append", "create") and not written_name(intents[0].order):
                # A skill tells the model how to write; words copied into a file would pass it by.
                intents = [Intent("compose", turn.text)]
        if pasted := intents[-1].slots.get("pasted"):
            turn.focus.hold(pasted)
        if added or await _needs_the_model(turn, intents):
            _check_role(turn, _usual_steps([intent for intent in intents if intent.confidence > 0.5 and not added]))
            return await work_as_an_agent(turn, added, _wishes(turn, intents))
        with turn.timing("understand"):
            steps = await _draft(turn, finder, intents)
    _check_role(turn, steps)
    turn.add(*project_guide(turn, steps), *steps)
    await perform_pending(turn)


async def _draft(turn: Turn, finder: Finder, intents: list[Intent]) -> list[Step]:
    try:
        return await plan_by_rule(turn, finder, intents)
    except (Question, Stop) as stop:
        # There is no use in asking which file, if this role could do nothing with it.
        _check_role(turn, _usual_steps(intents))
        if isinstance(stop, Question):
            stop.request = intents
        raise


def _barred(turn: Turn) -> set[str]:
    needs = _USUAL_TOOLS | {"code": "write_code", "snippet": "run_snippet", "edit": "edit_file"}
    # Text that is not yet saved can be edited in any role.
    if turn.session.thread.situation.action in WRITING or "revise_draft" in turn.allowed:
        del needs["edit"]
    return {action for action, tool in needs.items() if tool not in turn.allowed}


def _usual_steps(intents: list[Intent]) -> list[Step]:
    return [Step(_USUAL_TOOLS[intent.action]) for intent in intents if intent.action in _USUAL_TOOLS]


def _check_role(turn: Turn, steps: list[Step]) -> None:
    """Refuses the whole request before any of it is done."""
    session = turn.session
    needs = {need for step in steps for need in step.needs}
    if session.settings.read_only and any(session.tools[n].changes for n in needs if n in session.tools):
        raise Stop(turn.phrase("read_only"), "denied")
    if missing := needs - turn.allowed:
        able = [role for role in session.roles.values() if missing <= session.allowed(role)]
        if not able:
            raise Stop(turn.phrase("no_role", tool=", ".join(sorted(missing))), "denied")
        role = max(able, key=lambda role: len(needs & session.allowed(role)))
        turn.emit(e.RoleNeeded(role=role.name, text=turn.text))
        raise Stop(turn.phrase("needs_role", role=role.name), "denied")


async def _bring_in_extensions(turn: Turn, intents: list[Intent]) -> list[str]:
    """Adds the skill that the request calls for, and returns the added tools that it may be about."""
    session = turn.session
    await session.extended()
    skills = session.extensions.skills
    is_plain = all(intent.confidence > _SURE and intent.action in _PLAIN_ACTIONS for intent in intents)
    if not turn.guidance:
        descriptions = {name: skill.description for name, skill in skills.items()}
        for name in (await most_relevant(turn, descriptions, named_only=is_plain))[:1]:
            turn.guidance = skills[name].body
            turn.emit(e.Notice(message=f"Using the skill {name}."))
    own = {name: tool.description for name, tool in session.extensions.tools.items() if name not in _WEB_TOOLS}
    usable = plannable(turn)
    _check_role(turn, [Step(name) for name in own.keys() - usable if "_" in name and name in turn.text])
    offered = {name: description for name, description in own.items() if name in usable}
    return await most_relevant(turn, offered, named_only=is_plain or bool(turn.guidance))


def _wishes(turn: Turn, intents: list[Intent]) -> int:
    """How many things the request may ask for. An "and" inside an argument or a description joins no steps."""
    order = turn.text.partition("\n")[0]
    for intent in intents:
        if intent.action in _TELLS_AT_LENGTH and intent.confidence > _SURE:
            order = order.replace(intent.order, " ")
    is_long = len(order) > _LONGEST_PLAIN_REQUEST
    for words in filter(None, (words for intent in intents for words in intent.slots.values())):
        order = order.replace(words, " ")
    return max(len(intents), 1 + len(_ANOTHER_STEP.findall(order))) + is_long


async def _needs_the_model(turn: Turn, intents: list[Intent]) -> bool:
    """A small model chooses worse than the classifier does. A capable one takes over where that is in real doubt."""
    is_likely = all(intent.confidence > _LIKELY and intent.action != "fix" for intent in intents)
    if is_likely and _wishes(turn, intents) == len(intents):
        return False
    try:
        return (await turn.model()).capable
    except SaysoError:
        return False


async def _offer_to_roll_back(turn: Turn) -> None:
    # What a lone command changed is its own affair, such as a test run's caches.
    if not turn.changes or not any(step.status == "done" and step.tool != "read_file" for step in turn.steps):
        return
    if turn.steps[-1].tool in ("run_command", "run_snippet") and turn.steps[-1].status != "skipped":
        # Every step was taken, and a test that fails is no reason to lose the work.
        turn.say(turn.phrase("can_roll_back", count=turn.changes))
        return
    turn.say(turn.phrase("roll_back"))
    turn.add(Step("undo", {"count": turn.changes}))
    try:
        await perform_pending(turn)
    except Stop as stop:
        turn.say(stop.message)
