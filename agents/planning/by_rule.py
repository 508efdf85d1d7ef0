"""Turns intents into steps, with no model. What only a model can supply is left for when the step runs."""

from collections.abc import Awaitable, Callable

from ..steps import Step
from ..turn import Turn
from ..understanding.finder import Finder
from ..understanding.intent import Intent
from . import changing, looking, running, talk, writing
from .draft import Draft

# One for each file in agents/examples, but for "same", which has become one of these by now.
PLANS: dict[str, Callable[[Draft, Intent], Awaitable[None]]] = {
    "chat": talk.chat, "recall": talk.recall, "remember": talk.remember, "forget": talk.forget, "persona": talk.persona,
    "list": looking.list_, "read": looking.read, "search": looking.search, "ask": looking.ask,
    "open": looking.open_, "web": looking.web,
    "summarize": writing.transform, "explain": writing.transform, "translate": writing.transform,
    "rewrite": writing.rewrite, "compose": writing.compose, "code": writing.code,
    "create": writing.create, "save": writing.save,
    "append": changing.append, "edit": changing.edit, "move": changing.move, "copy": changing.copy,
    "delete": changing.delete, "mkdir": changing.mkdir, "undo": changing.undo,
    "run": running.run, "test": running.test, "fix": running.fix, "shell": running.shell, "snippet": running.snippet,
}  # fmt: skip


async def plan_by_rule(turn: Turn, finder: Finder, intents: list[Intent]) -> list[Step]:
    """Raises Question when the request lacks something."""
    draft = Draft(turn, finder)
    for intent in intents:
        await PLANS[intent.action](draft, intent)
    for path in draft.files.named_so_far:
        turn.focus.turn_to(path)
    return draft.steps
