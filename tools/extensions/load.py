"""Everything that the user added. It comes from the config folder, installed packages and settings only."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from functools import partial

from ...core.errors import SaysoError
from ...core.events import Emit, Notice
from ...core.settings import Settings
from ..base import Tool
from ..builtin import builtin_tools
from . import functions, servers, web
from .skills import Skill, read_skill, skill_files


@dataclass
class Extensions:
    tools: dict[str, Tool] = field(default_factory=dict[str, Tool])
    skills: dict[str, Skill] = field(default_factory=dict[str, Skill])
    connections: AsyncExitStack = field(default_factory=AsyncExitStack)

    async def close(self) -> None:
        await self.connections.aclose()


async def load_extensions(settings: Settings, emit: Emit) -> Extensions:
    """A broken one is reported by name and left out."""
    extensions = Extensions()

    def leave_out(what: str, reason: object) -> None:
        emit(Notice(level="warning", message=f"{what} was left out. {reason}"))

    async def attempt(what: str, load: Callable[[], Awaitable[list[Tool]]]) -> list[Tool]:
        try:
            return await load()
        except (SaysoError, OSError) as error:
            leave_out(what, error)
            return []

    for path in await asyncio.to_thread(skill_files):
        try:
            skill = await asyncio.to_thread(read_skill, path)
            extensions.skills[skill.name] = skill
        except SaysoError as error:
            leave_out(f"The skill in {path}", error)

    loading = {"Web search": partial(web.search_tools, settings), "Fetching pages": partial(web.fetch_tools, settings)}
    for source in await asyncio.to_thread(functions.sources):
        loading[f"The tool source {source}"] = partial(functions.load, source)
    for name, server in settings.mcp.items():
        loading[f"The MCP server {name}"] = partial(servers.connect, name, server, extensions.connections)
    try:
        loaded = await asyncio.gather(*(attempt(what, work) for what, work in loading.items()))
    except BaseException:
        await extensions.close()
        raise
    for what, tools in zip(loading, loaded, strict=True):
        for tool in tools:
            if tool.name in extensions.tools or tool.name in builtin_tools():
                leave_out(f"{what}: {tool.name}", "Another tool has that name.")
            else:
                extensions.tools[tool.name] = tool
    return extensions
