"""Plans for running things."""

import re

from ..abilities.commands import known_command, similar_requests
from ..phrases import as_code
from ..project import argument, command_to_run, command_to_test
from ..steps import Stop
from ..understanding.finder import is_pronoun
from ..understanding.intent import Intent
from .changing import edit
from .draft import Draft

_FOLDER = re.compile(r"folder|directory|project|文件夹|目录|项目", re.IGNORECASE)
# A longer request to fix something describes the change; a shorter one only points at a failure.
_LONGEST_POINTER = 50


async def run(draft: Draft, intent: Intent) -> None:
    focus = draft.turn.focus
    is_unsaved = not draft.steps and focus.code and focus.code in focus.text and not focus.source
    if is_unsaved and is_pronoun(intent.slots.get("file", "")):
        draft.add("run_snippet", intent, code=focus.code)
        return
    path = await draft.files.file(intent)
    if not (command := command_to_run(draft.finder.root, path)):
        raise Stop(draft.turn.phrase("cannot_run", name=as_code(path)))
    just_written = any(step.writes_code for step in draft.steps)
    draft.add("run_command", intent, command=f"{command} {intent.slots.get('text', '')}".strip()).mend = just_written


async def test(draft: Draft, intent: Intent) -> None:
    finder = draft.finder
    if command := command_to_test(finder.root, finder.names, *finder.exact(intent.slots.get("file", ""))[:1]):
        draft.add("run_command", intent, command=command)
    elif draft.last and draft.last.writes_code:
        # Testing a script that was just written, where there are no tests, is running it.
        await run(draft, intent)
    else:
        raise Stop(draft.turn.phrase("no_tests"))


async def fix(draft: Draft, intent: Intent) -> None:
    root, command = draft.finder.root, None
    if not re.search("test|测试", intent.order, re.IGNORECASE):
        if draft.steps or len(intent.text) > _LONGEST_POINTER:
            return await edit(draft, intent)
        path = await draft.files.named(intent) or draft.finder.current
        command = draft.turn.focus.failed_command or (path and command_to_run(root, path))
    if not (command := command or command_to_test(root, draft.finder.names)):
        return await edit(draft, intent)
    draft.add("run_command", intent, command=command).mend = True


async def shell(draft: Draft, intent: Intent) -> None:
    finder, phrase = draft.finder, intent.slots.get("file", "")
    if _FOLDER.search(phrase):
        intent.slots["path"] = argument(await draft.files.folder(intent))
    elif "command" not in intent.slots:
        found = ([finder.current] if is_pronoun(phrase) else await finder.find(phrase)) if phrase else []
        if found := [*filter(None, found)] or finder.mentioned(intent.order):
            intent.slots["path"] = argument(found[0] if len(found) == 1 else await draft.files.file(intent))
    step = draft.add("run_command", intent)
    if command := known_command(intent):
        step.arguments["command"] = command
    else:
        step.precedents, step.mend = similar_requests(intent), True


async def snippet(draft: Draft, intent: Intent) -> None:
    draft.add("run_snippet", intent).mend = True
