"""Tools from MCP servers, through the official SDK."""

import asyncio
import importlib
import re
import tempfile
from contextlib import AsyncExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...core import folders
from ...core.errors import SaysoError
from ...core.keys import api_key
from ...core.settings import McpServer
from ..base import Result, Terms, Tool
from ..confinement.output import Output
from .outside import outside_tool

if TYPE_CHECKING:
    import mcp

START_SECONDS = 30


async def connect(name: str, server: McpServer, connections: AsyncExitStack) -> list[Tool]:
    """Start the server, which runs until `connections` is closed."""
    await asyncio.to_thread(importlib.import_module, "mcp")
    environment = {variable: await asyncio.to_thread(_value, value) for variable, value in server.env.items()}
    listed: asyncio.Future[list[Tool]] = asyncio.get_running_loop().create_future()
    # The SDK must be entered and left in one task.
    holder = asyncio.create_task(_hold(name, server, environment, listed))

    async def stop() -> None:
        holder.cancel()
        await asyncio.wait([holder])

    connections.push_async_callback(stop)
    try:
        return await asyncio.wait_for(listed, START_SECONDS)
    except TimeoutError as error:
        await stop()
        raise SaysoError(f"It did not answer within {START_SECONDS} s.") from error


def _value(setting: str) -> str:
    if not re.fullmatch(r"\$\w+", setting):
        return setting
    if key := api_key(setting[1:]):
        return key
    raise SaysoError(f"{setting[1:]} is neither in the environment nor in the keyring.")


async def _hold(name: str, server: McpServer, environment: dict[str, str], listed: asyncio.Future[list[Tool]]) -> None:
    from mcp import Client, StdioServerParameters, stdio_client

    start = StdioServerParameters(command=server.command, args=server.args, env=environment, cwd=folders.config())
    with tempfile.TemporaryFile("w+", errors="replace") as complaints:
        try:
            async with Client(stdio_client(start, errlog=complaints)) as client:
                page = await client.list_tools()
                offered = list(page.tools)
                while page.next_cursor:
                    page = await client.list_tools(cursor=page.next_cursor)
                    offered += page.tools
                listed.set_result([_tool(name, server, client, tool) for tool in offered])
                await asyncio.Event().wait()
        except Exception as error:
            if not listed.done():
                complaints.seek(0)
                reason = complaints.read(100_000).strip().rpartition("\n")[2][:300] or _reason(error)
                for value in filter(None, environment.values()):
                    reason = reason.replace(value, "…")
                listed.set_exception(SaysoError(f"It did not start: {reason}"))


def _tool(server_name: str, server: McpServer, client: "mcp.Client", offered: "mcp.Tool") -> Tool:
    name = re.sub(r"\W", "_", f"{server_name}_{offered.name}")

    async def call(root: Path, arguments: dict[str, Any], terms: Terms) -> Result:
        try:
            answer = await asyncio.wait_for(client.call_tool(offered.name, arguments), terms.deadline_s)
        except TimeoutError:
            return Result(f"{name} did not answer within {terms.deadline_s:g} s", status="timed_out")
        except Exception as error:
            raise SaysoError(f"The MCP server {server_name} failed: {_reason(error)}.") from error
        parts = [getattr(part, "resource", part) for part in answer.content]
        output = Output(terms.show)
        output.add("\n".join(getattr(part, "text", "[not text]") for part in parts).encode(errors="replace"))
        output.flush(final=True)
        if answer.is_error:
            return Result(f"{name} reported an error", output.text(), "failed")
        return Result(f"Ran {name}", output.text())

    origin = f"the MCP server {server_name}"
    return outside_tool(name, offered.description or "", offered.input_schema, server.roles, origin, call)


def _reason(error: BaseException) -> str:
    causes: tuple[BaseException, ...] = getattr(error, "exceptions", ())
    return _reason(causes[0]) if causes else str(error) or type(error).__name__
