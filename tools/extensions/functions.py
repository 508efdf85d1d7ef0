"""Tools that are Python functions. Each call has its own process, so it can print, crash or be stopped."""

import json
import os
import sys
import tempfile
from dataclasses import replace
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from ...core import folders
from ...core.errors import SaysoError
from ..base import Result, Terms, Tool
from ..confinement.environment import unconfined_environment
from ..confinement.process import Launch, run
from .outside import ROLES, outside_tool

LOAD_SECONDS = 20


def sources() -> list[str]:
    """The path of each file in the tools folder, and the `module:function` of each entry point."""
    files = [str(path) for path in sorted(folders.config().glob("tools/[!_.]*.py"))]
    return [*files, *sorted({point.value for point in entry_points(group="sayso.tools")})]


async def load(source: str) -> list[Tool]:
    with tempfile.NamedTemporaryFile() as answer:
        result = await _host(source, {"describe": answer.name}, Terms(lambda _: None, LOAD_SECONDS))
        described = answer.read()
    if result.status != "done" or not described:
        raise SaysoError(result.summary)
    return [_tool(source, **description) for description in json.loads(described)]


def _tool(source: str, name: str, description: str, schema: dict[str, Any], roles: list[str] | None) -> Tool:
    async def call(root: Path, arguments: dict[str, Any], terms: Terms) -> Result:
        result = await _host(source, {"name": name, "folder": str(root), "arguments": arguments}, terms)
        return replace(result, summary=f"Ran {name}") if result.status == "done" else result

    return outside_tool(name, description, schema, ROLES if roles is None else roles, source, call)


async def _host(source: str, request: dict[str, Any], terms: Terms) -> Result:
    # A file, because other accounts can read a command line.
    with tempfile.NamedTemporaryFile("w") as file:
        json.dump(request, file)
        file.flush()
        program = [sys.executable, "-P", "-m", f"{__package__}.host", source, file.name]
        # This is the user's own code, not the model's, so it gets their keys.
        environment = dict(os.environ) | unconfined_environment()
        result = await run(Launch(program, Path("/"), environment), terms)
    if result.status == "failed" and result.text.strip():
        return replace(result, summary=result.text.strip().rpartition("\n")[2][:300])
    return result
