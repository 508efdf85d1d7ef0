"""The model chooses steps, under a schema that allows only this role's tools."""

import json
import re
from collections.abc import Collection
from typing import Any, cast

import jsonschema

from ..abilities.literal_edits import DESCRIPTION
from ..abilities.passages import new_results
from ..abilities.remembering import fact_in
from ..budget import clipped
from ..models import base
from ..naming import code_language
from ..steps import PROSE_ABILITIES, Step
from ..turn import GO_ON, Turn

_PLAIN = {"type": "string"}
# Content is never written inside JSON: these steps say what is wanted, and it is written when they run.
_DESCRIBED = {
    "create_file": "make a new file. `content` describes what to write; leave it empty to save the last result",
    "write_file": "overwrite a file. `content` as for create_file",
    "append_file": "add to a file's end. `content` as for create_file",
    "edit_file": "change part of a file. `change` describes the change exactly",
    "revise_draft": "change a file made in this conversation. `change` describes the change",
}
_ABILITIES = {
    "reply": "answer the user, from the results so far",
    "remember": "keep what the user asked to have remembered",
    "recall": "answer from what is remembered of earlier conversations",
    **{name: f"{name} the last result, as `how` says" for name in PROSE_ABILITIES if name != "compose"},
    "compose": "write new prose, as `how` says",
}
_MUST_EXIST = {"read_file", "edit_file", "revise_draft"}
_LISTED_FILES = 60
# The whole of a long paste is the last result, where the steps that work on it find it.
_REQUEST_TOKENS = 600


async def plan_with_model(turn: Turn, tools: Collection[str], most: int) -> list[Step]:
    """The next steps. None means that the work is done; a reply that does not parse becomes conversation."""
    schemas = {name: _arguments(turn, name) for name in sorted(tools)}
    choices = [_object({"tool": {"const": name}, "arguments": schema}) for name, schema in schemas.items()]
    schema = _object({"steps": {"type": "array", "items": {"anyOf": choices}, "maxItems": most}})
    instruction = "\n\n".join(await new_results(turn)) + GO_ON if turn.scratch else _briefing(turn, schemas)
    answer = await turn.write(instruction, 150 * most, schema=schema)
    turn.scratch += [base.Turn("user", instruction), base.Turn("assistant", answer)]
    try:
        plan = json.loads(answer)
        jsonschema.validate(plan, schema)
    except (ValueError, jsonschema.ValidationError):
        return [Step("reply", brief=turn.text)]
    return [_step(turn, step["tool"], step["arguments"]) for step in plan["steps"]]


def plannable(turn: Turn) -> set[str]:
    tools, read_only = turn.session.tools, turn.session.settings.read_only
    usable = {name for name, tool in tools.items() if not (read_only and tool.changes)} | _ABILITIES.keys()
    return usable & (turn.allowed | {"reply"})


def _briefing(turn: Turn, schemas: dict[str, dict[str, Any]]) -> str:
    lines = [f"- {name}({', '.join(s.get('properties', ()))}): {_purpose(turn, name)}" for name, s in schemas.items()]
    files = clipped(", ".join(turn.session.names.files[:_LISTED_FILES]), 400)
    return (
        "Tools:\n" + "\n".join(lines) + f"\nFiles: {files}\n"
        + (f"The file last worked on: {turn.focus.file}\n" if turn.focus.file else "")
        + 'Plan the fewest steps that do the request, as JSON: {"steps": [{"tool": …, "arguments": …}]}. '
        "You will see their results and can go on. A question, or talk about an action, needs only reply.\n"
        f"Request: {clipped(turn.text, _REQUEST_TOKENS)}"
    )  # fmt: skip


def _purpose(turn: Turn, name: str) -> str:
    return _DESCRIBED.get(name) or _ABILITIES.get(name) or clipped(turn.session.tools[name].description, 60)


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _arguments(turn: Turn, name: str) -> dict[str, Any]:
    if name == "remember":
        return _object({"words": _PLAIN})
    if name in _ABILITIES:
        return _object({"how": _PLAIN} if name in PROSE_ABILITIES else {})
    if name in _DESCRIBED:
        return _object({"path": _PLAIN, "change" if name in _MUST_EXIST else "content": _PLAIN})
    return cast(dict[str, Any], _inlined(turn.session.tools[name].schema, turn.session.tools[name].schema))


def _inlined(part: Any, whole: dict[str, Any], depth: int = 0) -> Any:
    """A tool's schema becomes part of a larger one, where its references would lead nowhere."""
    if isinstance(part, list):
        return [_inlined(item, whole, depth) for item in cast(list[Any], part)]
    if not isinstance(part, dict):
        return part
    fields = cast(dict[str, Any], part)
    if isinstance(reference := fields.get("$ref"), str):
        target: Any = whole.get("$defs", {}).get(reference.rpartition("/")[2], {}) if depth < 4 else {}
        return _inlined(target, whole, depth + 1)
    return {key: _inlined(value, whole, depth) for key, value in fields.items() if key != "$defs"}


def _step(turn: Turn, tool: str, arguments: dict[str, Any]) -> Step:
    if tool == "remember":
        # Memory takes no card, so it is given only the user's own words.
        words = arguments["words"].strip()
        return Step(tool, {"text": fact_in(words if words and words in turn.text else turn.text, "")}, turn.text)
    if tool in PROSE_ABILITIES and tool != "compose":
        return Step(tool, brief=arguments["how"] or turn.text.partition("\n")[0])
    if tool in _ABILITIES:
        return Step(tool, brief=arguments.get("how") or turn.text)
    # A file that is added to may be meant to be new, in a folder that the request has.
    if tool in _MUST_EXIST or (tool == "append_file" and arguments["path"].rpartition("/")[0] not in turn.text):
        arguments = arguments | {"path": _real_path(turn, arguments["path"], is_path=True)}
    if tool in _DESCRIBED:
        wanted = arguments.get("change") or arguments.get("content", "")
        if "content" in arguments and _is_dictated(wanted, arguments["path"], turn.text):
            return Step(tool, {"path": arguments["path"], "content": wanted.rstrip("\n") + "\n"}, turn.text)
        return Step(tool, {"path": arguments["path"]}, wanted or turn.text, {"described": wanted} if wanted else {})
    if tool in turn.session.extensions.tools:
        arguments = {name: _real_path(turn, value) for name, value in arguments.items()}
    return Step(tool, arguments, turn.text)


def _real_path(turn: Turn, value: Any, *, is_path: bool = False) -> Any:
    """A model makes up a folder for the file that it means. What may be no path must be in the request."""
    files = turn.session.names.files
    if not isinstance(value, str) or value in files or value in turn.text.split():
        return value
    name = value.rpartition("/")[2]
    found = [path for path in files if path.rpartition("/")[2] == name]
    return found[0] if len(found) == 1 and (is_path or name in turn.text) and not re.search(r"\s|://", value) else value


def _is_dictated(content: str, path: str, request: str) -> bool:
    """Whether these are the very words to write, rather than what to write about."""
    before, found, _ = request.partition(content or "\0")
    is_quoted = before.endswith(tuple("\"'“‘`\n"))
    return bool(found) and (is_quoted or bool(before and not code_language(path) and not DESCRIPTION.match(content)))
