"""The process in which the user's functions are described or called: `host SOURCE REQUEST_FILE`."""

import asyncio
import inspect
import json
import os
import pkgutil
import runpy
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from ..base import arguments_of

_MODULE = "sayso_user_tool"


def main(source: str, request: dict[str, Any]) -> None:
    functions = {function.__name__: function for function in _functions(source)}
    if "describe" in request:
        Path(request["describe"]).write_text(json.dumps([_describe(function) for function in functions.values()]))
        return
    function = functions[request["name"]]
    arguments = arguments_of(function).model_validate(request["arguments"])
    os.chdir(request["folder"])
    answer = function(**dict(arguments))
    if inspect.iscoroutine(answer):
        answer = asyncio.run(answer)
    if answer is not None:
        print(answer if isinstance(answer, str) else to_json(answer, fallback=str).decode())


def _functions(source: str) -> list[Callable[..., Any]]:
    if not os.path.isabs(source):
        return [pkgutil.resolve_name(source)]
    sys.path.append(os.path.dirname(source))
    defined = runpy.run_path(source, run_name=_MODULE).values()
    own = [value for value in defined if inspect.isfunction(value) and value.__module__ == _MODULE]
    return [function for function in own if not function.__name__.startswith("_")] or sys.exit("It has no function.")


def _describe(function: Callable[..., Any]) -> dict[str, Any]:
    name = function.__name__
    if not (description := inspect.getdoc(function)):
        sys.exit(f"{name} needs a docstring, or a leading underscore if it is not a tool.")
    for parameter in inspect.signature(function).parameters.values():
        if parameter.annotation is parameter.empty:
            sys.exit(f"{name}: {parameter.name} needs a type.")
    try:
        schema = arguments_of(function).model_json_schema()
    except RuntimeError:
        sys.exit(f"{name} takes a type that JSON cannot express.")
    roles = function.__globals__.get("ROLES")
    if not isinstance(roles, list | tuple | None):
        sys.exit("ROLES must be a list of names.")
    return {"name": name, "description": description, "schema": schema, "roles": roles}


def _report(error: Exception) -> None:
    """The traceback without our own frames. Its last line becomes the summary."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if frame.filename not in (__file__, "<frozen runpy>")]
    sys.exit("".join(report.format()).rstrip() + (f" (line {error.lineno})" if isinstance(error, SyntaxError) else ""))


if __name__ == "__main__":
    try:
        main(sys.argv[1], json.loads(Path(sys.argv[2]).read_bytes()))
    except Exception as error:
        _report(error)
