"""What to try after a step was denied with a reason, or failed."""

import asyncio
import re
from dataclasses import replace
from pathlib import PurePosixPath

from ..budget import clipped
from ..project import is_test, name_tested_by
from ..steps import Step
from ..turn import Turn, Unfinished
from ..understanding.finder import written_name
from ..understanding.fitting import Past
from ..understanding.peeking import files_defining

MOST_ATTEMPTS = 3
_WRITTEN = {"run_command": "command", "run_snippet": "code", "create_file": "content", "write_file": "content"}
# A reason that asks for one of these cannot be about how to write the denied step.
_OF_ITS_OWN = {"read", "list", "search", "summarize", "delete", "move", "copy", "mkdir", "open", "undo"}
_SURE = 0.8
_REFUSAL = re.compile(
    r"\W*(?:(?:no|nope|nah|thanks|wait|sorry|please|actually)\b\W*)*+"
    r"(?:$|not (?:now|yet|today)|later|never ?mind|cancel|stop|skip|forget it|"
    r"(?:leave|keep) \S+(?: alone| as it is)?\W*$|"
    r"(?:don['’]?t|do not)(?: do)?(?: it| that)?\W*$|I (?:still need|changed my mind)|"
    r"[先暂]时?不|不[用要]?了?\W*$|算了|取消)",
    re.IGNORECASE,
)
_FAULT_OF_ITS_OWN = re.compile(r"^(?:E +)?(?:ModuleNotFound|Name|Syntax|Indentation)Error\b", re.MULTILINE)
# What was checked and what came of it, as pytest, unittest and plain tracebacks put it.
_TELLING_LINE = re.compile(r"^(?:E |>|\w*Error\b| *self\.assert|    assert ).*", re.MULTILINE)
_FRAME = re.compile(r'(?:^ *File "|^)([^\s":]+)(?:", line |:)\d', re.MULTILINE)
_OTHER_NAME = re.compile(
    r"\W*(?:(?:no|sorry|actually)\W+|不[，,]\s*)?(?:(?:(?:call|name) it|I meant?|use|make it|"
    r"(?:save|put) it (?:as|in|to)|"
    r"to|改成|改为|换成|叫|用|我?是?说的?是|应该是)\s*)?\0(?: please)?\W*$|[^\0]*\0 instead\W*$",
    re.IGNORECASE,
)


class Redirected(Exception):
    """A card was denied with a request to do something else."""


async def next_attempt(turn: Turn, step: Step, stop: Unfinished) -> list[Step]:
    """Steps to take in this one's place. None means give up."""
    outcome = stop.outcome
    if outcome.status == "denied" and (reason := outcome.reason.strip()):
        if await _is_another_request(turn, reason):
            raise Redirected(reason)
        return _as_told(step, reason)
    attempts = sum(other.mend and other.status == "failed" for other in turn.steps)
    if outcome.status != "failed" or not step.mend or attempts > MOST_ATTEMPTS:
        return []
    failure = clipped(outcome.text or outcome.summary, 250)
    if step.tool == "run_snippet" or step.precedents:
        if attempts > 1:
            return []
        return [_again(step, f"This failed:\n{step.arguments[_WRITTEN[step.tool]]}\n{failure}\nFind another way.")]
    if "EOFError" in failure or not (path := await asyncio.to_thread(_culprit, turn, step, outcome.text)):
        return []
    essentials = "\n".join(_TELLING_LINE.findall(outcome.text)[:8]) or failure
    fix = Step("edit_file", {"path": path}, f"Fix the bug that causes this failure:\n{clipped(essentials, 250)}")
    return [fix, Step("run_command", dict(step.arguments), step.brief, mend=True)]


async def _is_another_request(turn: Turn, reason: str) -> bool:
    name = written_name(reason)
    if _REFUSAL.match(reason) or (name and _OTHER_NAME.match(reason.replace(name, "\0"))):
        return False
    intents = await turn.session.reader.read(reason, turn.finder(), Past())
    return intents[0].action in _OF_ITS_OWN and intents[0].confidence > _SURE


def _as_told(step: Step, reason: str) -> list[Step]:
    """A reason may refuse, give another name, or say what to write differently."""
    if _REFUSAL.match(reason):
        return []
    if step.tool in ("run_command", "run_snippet"):
        return [_again(step, f"Not this:\n{step.arguments[_WRITTEN[step.tool]]}\nInstead: {reason}")]
    name = written_name(reason)
    key = next((key for key in ("destination", "path", "target") if key in step.arguments), None)
    if name and key and name != step.arguments[key] and _OTHER_NAME.match(reason.replace(name, "\0")):
        if step.tool in ("edit_file", "revise_draft") and not step.saves_result:
            # The change is worked out anew, for the other file's text.
            return [Step(step.tool, {key: name}, step.brief, step.slots)]
        return [replace(_again(step, reason), arguments=step.arguments | {key: name})]
    if step.tool in ("create_file", "write_file", "append_file"):
        draft = f"{clipped(step.arguments['content'], 1000)}\nWrite that again, but: {reason}"
        return [replace(_again(step, draft), slots={"described": reason})]
    if step.tool in ("edit_file", "revise_draft"):
        return [replace(_again(step, f"Also: {reason}"), slots={})]
    # The steps after this one relied on it.
    return []


def _again(step: Step, remark: str) -> Step:
    """The step with what the model wrote for it left out, to be written anew."""
    kept = {"path": step.arguments["path"]} if "path" in step.arguments else {}
    brief = f"{step.brief}\n{remark}"
    return Step(step.tool, kept, brief, step.slots, step.precedents, writes_code=step.writes_code, mend=step.mend)


def _culprit(turn: Turn, step: Step, output: str) -> str | None:
    """The source file that a failure most likely comes from: the last named, or the one that a test calls. Blocks."""
    written = [other.arguments["path"] for other in turn.steps if other.writes_code and other.status == "done"]
    if written:
        return written[-1]
    files = turn.session.names.files
    said = re.findall(r"[\w./-]+\.\w+", f"{step.arguments['command']}\n{clipped(output, 2000)}")
    root = f"{turn.session.root}/"
    named = [path for path in (name.removeprefix(root).removeprefix("./") for name in said) if path in files]
    frames = [name.removeprefix(root) for name in _FRAME.findall(output[-20_000:]) if name.removeprefix(root) in files]
    if frames and _FAULT_OF_ITS_OWN.search(output):
        return frames[-1]
    if sources := [path for path in named if not is_test(path)]:
        return sources[-1]
    for function in re.findall(r"(?<![.\w])(\w+)\(", "\n".join(_TELLING_LINE.findall(output[-20_000:])))[:3]:
        if len(homes := files_defining(function, turn.session.root, turn.session.names)) == 1 and not is_test(homes[0]):
            return homes[0]
    tested = set(map(name_tested_by, named))
    return next((path for path in files if PurePosixPath(path).name in tested and not is_test(path)), None)
