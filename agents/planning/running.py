"""Plans for running things."""

import re

from ..abilities.commands import known_command, similar_requests
from ..abilities.counting import asks_for_a_size
from ..abilities.passages import names_a_part
from ..naming import code_language
from ..phrases import as_code
from ..project import argument, command_to_run, command_to_test, is_test, test_of
from ..steps import Stop
from ..understanding.finder import FOLDER_WORD, is_pronoun, written_name
from ..understanding.intent import Intent
from ..understanding.pointing import OTHER
from ..understanding.wording import is_question
from .changing import edit
from .draft import Draft
from .looking import ask, read

_THE_PROGRAM = re.compile(r"^(?:the|my|this|that) (?:app|program|project|script|code)$|^(?:这个)?(?:程序|项目|脚本)$")
_MESSAGE = re.compile(
    r"(?:\b(?:message(?: is| saying| to| of)?|call it|say(?:ing)?)[:,]? "
    r"|(?:(?:备注|信息|说明)[写是为]?|就[说写叫])[:：]?)(.+)",
    re.I,
)
_ONCE_MORE = re.compile(r"\b(?:them|again|once more|re-?run)\b|再|重新", re.IGNORECASE)
# A longer request to fix something describes the change; a shorter one only points at a failure.
_LONGEST_POINTER = 50


async def run(draft: Draft, intent: Intent) -> None:
    focus = draft.turn.focus
    is_unsaved = not draft.steps and focus.code and focus.code in focus.text and not focus.source
    if is_unsaved and is_pronoun(intent.slots.get("file", "")):
        draft.add("run_snippet", intent, code=focus.code)
        return
    tests = command_to_test(draft.finder.root, draft.finder.names)
    if focus.command == tests and is_pronoun(intent.slots.get("file", "")) and _ONCE_MORE.search(intent.order):
        draft.add("run_command", intent, command=tests)
        return
    if program := _program(draft, intent):
        intent.slots["file"] = program
    path = await draft.files.file(intent)
    if not (command := command_to_run(draft.finder.root, path)):
        raise Stop(draft.turn.phrase("cannot_run", name=as_code(path)))
    just_written = any(step.writes_code for step in draft.steps)
    draft.add("run_command", intent, command=f"{command} {intent.slots.get('text', '')}".strip()).mend = just_written


def _program(draft: Draft, intent: Intent) -> str | None:
    """A loose name means a file that can be run, even if another's name is closer."""
    phrase = intent.slots.get("file", "")
    if is_pronoun(phrase) or written_name(phrase) or draft.steps or OTHER.search(phrase):
        return None
    programs = [path for path in draft.finder.names.files[:2000] if code_language(path) and not is_test(path)]
    if _THE_PROGRAM.search(phrase) and draft.finder.current in programs and not draft.finder.mentioned(phrase):
        return draft.finder.current
    found = draft.finder.by_words(phrase, among=programs) if programs else []
    if len(found) != 1 and _THE_PROGRAM.search(phrase):
        found = [path for path in programs if re.fullmatch(r"(?:main|app|index|__main__)\.\w+", path)]
    return found[0] if len(found) == 1 else None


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
        focus, has_tests = draft.turn.focus, test_of(path, draft.finder.names)
        command = focus.command if focus.command_failed else not has_tests and path and command_to_run(root, path)
    if not (command := command or command_to_test(root, draft.finder.names)):
        return await edit(draft, intent)
    draft.add("run_command", intent, command=command).mend = True


async def shell(draft: Draft, intent: Intent) -> None:
    finder, phrase = draft.finder, intent.slots.get("file", "")
    if names_a_part(intent.order) and "command" not in intent.slots and finder.mentioned(intent.order):
        return await read(draft, intent)
    if FOLDER_WORD.search(phrase) or re.search("project|项目", phrase):
        intent.slots["path"] = argument(await draft.files.folder(intent))
    elif "command" not in intent.slots and not _is_a_commit(intent):
        found = ([finder.current] if is_pronoun(phrase) else await finder.find(phrase)) if phrase else []
        if found := [*filter(None, found)] or finder.mentioned(intent.order):
            intent.slots["path"] = argument(found[0] if len(found) == 1 else await draft.files.file(intent))
    if _is_a_commit(intent):
        intent.slots["text"] = _commit_message(intent, finder.current if draft.steps else draft.turn.focus.changed)
    command = known_command(intent)
    has_a_source = intent.slots.get("path") or (draft.has_result and is_question(intent.order))
    if (not command or asks_for_a_size(intent.order)) and "run_command" not in draft.turn.allowed and has_a_source:
        # A role with no shell can still read the file and answer.
        return await ask(draft, intent)
    step = draft.add("run_command", intent)
    if command:
        step.arguments["command"] = command
    else:
        step.precedents, step.mend = similar_requests(intent), True


def _commit_message(intent: Intent, last_file: str) -> str:
    marked = _MESSAGE.search(intent.order)
    said = marked[1].strip("\"'“”‘’ .。") if marked else intent.slots.get("text", "")
    return said if not is_pronoun(said) else f"Update {last_file}" if last_file else "Save work in progress"


def _is_a_commit(intent: Intent) -> bool:
    return any("git commit" in precedent.command for precedent in intent.precedents[:1])


async def snippet(draft: Draft, intent: Intent) -> None:
    draft.add("run_snippet", intent).mend = True
