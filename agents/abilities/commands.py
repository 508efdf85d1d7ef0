"""Shell commands and snippets: taken from an example where one fits exactly, or else written by the model."""

import re
import shlex

from ...core.text import is_chinese
from ..steps import Step, Stop
from ..turn import Turn
from ..understanding.dictated import as_command
from ..understanding.examples import Example
from ..understanding.intent import Intent
from .content import fenced, write_code
from .numbers import NUMBER, value_of

_LEAST_CHANCE = 0.1
_CLEAR_LEAD = 1.8
_SAME_REQUEST = 0.38
_SO_MANY_COMMITS = re.compile(
    rf"\b(?:last|latest|most recent) ({NUMBER}) commits\W*$|最[近后新]的? ?({NUMBER}) ?[次个条]提交(?:记录)?\W*$", re.I
)


def known_command(intent: Intent) -> str | None:
    """The command that the user dictated, or the one that the examples point to."""
    said = intent.slots.get("command", "")
    is_called_a_command = re.search(rf"(?:`|command:? |命令 ?){re.escape(said)}", intent.text)
    if command := as_command(said) or (is_called_a_command and said):
        return command
    fitting = [precedent for precedent in intent.precedents if _fits(precedent.command, intent)]
    if not fitting:
        return None
    command, chance, _, likeness = fitting[0]
    rest = intent.text.replace(intent.slots.get("file", "\0"), "").replace(intent.slots.get("text", "\0"), "")
    if (count := _SO_MANY_COMMITS.search(rest)) and re.fullmatch(r"git log(?: --oneline| -\d+)*", command):
        command, rest = f"git log --oneline -{value_of(count[1] or count[2])}", rest.replace(count[0], "")
    # A number, or a marker in capitals, that the example's command does not hold would be dropped.
    particulars = re.findall(r"\d+|\b(?:two|three|four|five|[A-Z]{4,})\b|[两三四五]", rest)
    # A small model writes a worse command for a Chinese request than a rough match gives.
    lead = _CLEAR_LEAD**0.5 if is_chinese(intent.text) else _CLEAR_LEAD
    is_clear = chance > _LEAST_CHANCE and all(chance > lead * other.chance for other in fitting[1:2])
    if not is_clear or likeness < _SAME_REQUEST or any(word not in command for word in particulars):
        return None
    return _filled(command, intent.slots.get("path", ""), intent.slots.get("text", ""))


def _fits(command: str, intent: Intent) -> bool:
    has_path = intent.slots.get("path", ".") != "."
    return ("{file}" in command) == has_path and ("{text}" not in command or "text" in intent.slots)


def _filled(command: str, path: str, text: str) -> str:
    return re.sub(r"\{file\}|\{text\}", lambda slot: path if slot[0] == "{file}" else shlex.quote(text), command)


def similar_requests(intent: Intent) -> list[tuple[str, str]]:
    """A few requests like this one, each with a different command, the nearest last."""
    found: dict[str, str] = {}
    for command, _, marked, _ in sorted(intent.precedents, key=lambda found: not _fits(found.command, intent))[:3]:
        path = intent.slots.get("path", "file.txt")
        example = Example("shell", re.sub(r"\[file:[^\]]*\]", lambda _, path=path: path, marked))
        text = next((example.text[start:end] for slot, start, end in example.spans() if slot == "text"), "")
        found.setdefault(_filled(command, path, text), example.text)
    return [(request, command) for command, request in reversed(found.items())]


async def fill_command(turn: Turn, step: Step) -> None:
    if "command" in step.arguments:
        return
    request = step.brief.replace(step.slots.get("file", "\0"), step.slots.get("path", ""))
    examples = "".join(f"{example} => {command}\n" for example, command in step.precedents)
    instruction = f"{examples}\nGive one shell command for this: {request}".lstrip()
    lines = (await fenced(turn, step, instruction, "bash", most=200)).strip().splitlines()
    command = "\n".join(
        line.removeprefix("$ ").removeprefix("!" * step.brief.startswith("!"))
        for line in lines
        if not line.startswith("#")
    ).strip()
    if not command:
        raise Stop(turn.phrase("no_answer"))
    step.arguments["command"] = command


async def fill_snippet(turn: Turn, step: Step) -> None:
    if "code" not in step.arguments:
        instruction = f"{step.brief}\nGive only python code that prints the result."
        step.arguments["code"] = await write_code(turn, step, instruction, "python")
