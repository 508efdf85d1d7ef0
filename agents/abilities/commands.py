"""Shell commands and snippets: taken from an example where one fits exactly, or else written by the model."""

import re
import shlex

from ...core.text import is_chinese
from ..steps import Step, Stop
from ..turn import Turn
from ..understanding.dictated import as_command
from ..understanding.examples import Example
from ..understanding.intent import Intent
from ..understanding.keywords import keywords
from .content import fenced, write_code

_EVERYDAY = keywords(
    "i me my we you have has got here there show tell give see check get can could please many much file files "
    "everything all since what's s me up out now about from"
)
_SAME_REQUEST = 0.72


def known_command(intent: Intent) -> str | None:
    """The command that the user dictated, or the one that the nearest examples agree on."""
    said = intent.slots.get("command", "")
    is_called_a_command = re.search(rf"(?:`|command:? |命令 ?){re.escape(said)}", intent.text)
    if command := as_command(said) or (is_called_a_command and said):
        return command
    fitting = [precedent for precedent in intent.precedents if _fits(precedent[2], intent)]
    if not fitting:
        return None
    votes: dict[str, float] = {}
    for likeness, _, command in fitting[:5]:
        votes[command] = votes.get(command, 0) + likeness**6
    command = max(votes, key=lambda command: votes[command])
    likeness = max(likeness for likeness, _, other in fitting if other == command)
    rest = intent.text.replace(intent.slots.get("file", "\0"), "").replace(intent.slots.get("text", "\0"), "")
    has_other_number = any(n not in command for n in re.findall(r"\d+|\b(?:two|three|four|five)\b|[两三四五]", rest))
    # A small model writes a worse command for a Chinese request than a rough match gives.
    enough = _SAME_REQUEST - 0.15 * is_chinese(intent.text)
    # A word such as "bytes" that only another command's examples have may be the one that matters.
    ours, theirs = (
        keywords(" ".join(request for _, request, other in fitting if (other == command) == same))
        for same in (True, False)
    )
    is_contested = not is_chinese(intent.text) and likeness < 1 and bool(keywords(rest) & (theirs - ours - _EVERYDAY))
    # A word in capitals is a marker to look for, which no example's command holds.
    is_contested |= any(word not in command for word in re.findall(r"\b[A-Z]{4,}\b", rest))
    if likeness < enough or is_contested or has_other_number or votes[command] < 0.5 * sum(votes.values()):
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
    for _, marked, command in sorted(intent.precedents, key=lambda precedent: not _fits(precedent[2], intent)):
        path = intent.slots.get("path", "file.txt")
        example = Example("shell", re.sub(r"\[file:[^\]]*\]", lambda _, path=path: path, marked))
        text = next((example.text[start:end] for slot, start, end in example.spans() if slot == "text"), "")
        found.setdefault(_filled(command, path, text), example.text)
    return [(request, command) for command, request in list(found.items())[2::-1]]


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
