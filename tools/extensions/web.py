"""Searching the web and fetching a page. Preparing sends nothing, not even a name look-up."""

import asyncio
import json
from dataclasses import replace
from urllib.parse import urlencode

from pydantic import BaseModel, ConfigDict, ValidationError

from ...core.errors import SaysoError
from ...core.keys import api_key
from ...core.settings import Settings
from ..base import Action, Context, Result, Terms, Tool, tool
from ..wording import counted
from .outside import ROLES

TAVILY = "https://api.tavily.com/search"
MAX_RESULTS = 5
_ROLES = (*ROLES, "writer")


class _Hit(BaseModel):
    model_config = ConfigDict(defer_build=True)

    url: str
    title: str = ""
    content: str | None = None


class _Hits(BaseModel):
    """SearXNG and Tavily answer in the same shape."""

    model_config = ConfigDict(defer_build=True)

    results: list[_Hit]


async def fetch_tools(settings: Settings) -> list[Tool]:
    return [] if settings.web == "off" else [replace(fetch_page, roles=_ROLES)]


async def search_tools(settings: Settings) -> list[Tool]:
    if settings.web in ("off", "fetch"):
        return []
    await asyncio.to_thread(_service, settings)
    return [replace(web_search, roles=_ROLES)]


@tool(changes=False)
def fetch_page(context: Context, url: str) -> Action:
    """Fetch a web page as text."""
    from . import pages, transfer

    if context.settings.web == "off":
        raise SaysoError("The web is switched off.", "Set `web` in the settings.")
    address = transfer.parse(url.strip() if "://" in url else f"https://{url.strip()}")

    async def perform(terms: Terms) -> Result:
        reply = await transfer.follow(address)
        text = await asyncio.to_thread(pages.as_text, reply.body, reply.kind)
        terms.show(text)
        return Result(f"Fetched {reply.address}", text)

    note = f"This address goes to {address.host}, with no cookies. It may redirect, but only to public addresses."
    return Action(
        "Fetch a page", f"GET {address}", "text", confined=False, perform=perform, notes=(note,), editable="url"
    )


@tool(changes=False)
def web_search(context: Context, query: str) -> Action:
    """Search the web."""
    from . import transfer

    if not query.strip():
        raise SaysoError("There is nothing to search for.")
    server, key = _service(context.settings)
    if key:
        address = transfer.parse(server)
        body = json.dumps({"query": query, "max_results": MAX_RESULTS}, ensure_ascii=False)
        headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        preview, note = f"POST {address}\n{body}", f"This and your Tavily key go to {address.host}."
    else:
        address, body, headers = transfer.parse(f"{server}?{urlencode({'q': query, 'format': 'json'})}"), None, {}
        preview = f"{query}\n\nGET {address.copy_with(userinfo=b'')}"
        note = f"This goes to {address.host}, which passes it to its search engines."

    async def perform(terms: Terms) -> Result:
        reply = await transfer.send(address, body, headers)
        try:
            hits = _Hits.model_validate_json(reply.body).results[:MAX_RESULTS]
        except ValidationError as error:
            raise SaysoError(f"{address.host} did not answer with search results.", "Check its address.") from error
        text = "\n\n".join(f"{hit.title}\n{hit.url}\n{(hit.content or '')[:500]}".strip() for hit in hits)
        terms.show(text)
        return Result(f"Found {counted(len(hits), 'result')}", text)

    return Action("Search the web", preview, "text", confined=False, perform=perform, notes=(note,), editable="query")


def _service(settings: Settings) -> tuple[str, str | None]:
    """Where searches go, and the key for it. Blocks."""
    if settings.web == "tavily":
        if key := api_key("TAVILY_API_KEY"):
            return TAVILY, key
        raise SaysoError("Tavily needs a key.", "Put TAVILY_API_KEY in the environment or the keyring.")
    if settings.web == "searxng" and settings.searxng:
        return f"{settings.searxng.rstrip('/').removesuffix('/search')}/search", None
    raise SaysoError("No search server is set.", 'Set `web` to "searxng", and `searxng` to its address.')
