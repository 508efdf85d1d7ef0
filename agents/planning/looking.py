"""Plans for looking at files and pages."""

import asyncio
import re
from dataclasses import replace

from ...tools.desktop import has_desktop
from ..abilities.passages import names_a_part
from ..steps import Stop
from ..thread import Question
from ..understanding.intent import Intent
from ..understanding.keywords import keywords, subject_of
from ..understanding.peeking import best_for
from ..understanding.pointing import OTHER
from .draft import Draft

_SUFFIXES = {"python": "py", "markdown": "md", "javascript": "js", "typescript": "ts", "rust": "rs"}
_TYPE = re.compile(
    rf"(?<![a-z])({'|'.join(_SUFFIXES)}|py|md|js|txt|csv|json|toml|pdf) ?(?:files|文件)"
    r"(?: (?:here|are there|in this \w+))?\W*$",
    re.I,
)
_ABOUT_THE_PROJECT = re.compile(r"\b(?:project|repo|repository|codebase|app)\b|项目|仓库", re.IGNORECASE)
_POINTS_BACK = re.compile(r"\b(?:its?|that|s?he|they|her|his|them|those)\b|[它她他]", re.IGNORECASE)
_ADDRESS = re.compile(r"https?://[!-~]+[\w/]")


async def list_(draft: Draft, intent: Intent) -> None:
    if pattern := _files_of_a_type(intent.order):
        draft.add("search_files", intent, query=pattern, path=".")
        return
    path = await draft.files.folder(intent)
    draft.add("read_file" if (draft.finder.root / path).is_file() else "list_files", intent, path=path)


async def read(draft: Draft, intent: Intent) -> None:
    if names_a_part(intent.order) and "file" not in intent.slots and draft.has_result:
        draft.add("quote", intent)
        return
    is_list = draft.finder.listed(intent.order) or "\n" in intent.slots.get("file", "")
    for path in await draft.files.files(intent) if is_list else [await draft.files.file(intent)]:
        step = draft.add("list_files" if draft.files.is_folder(path) else "read_file", intent, path=path)
        if names_a_part(intent.order):
            step.feeds = True
            draft.add("quote", intent)


def _files_of_a_type(request: str) -> str | None:
    said = _TYPE.search(request)
    return f"*.{_SUFFIXES.get(said[1].lower(), said[1].lower())}" if said else None


async def search(draft: Draft, intent: Intent) -> None:
    if "text" not in intent.slots and not _files_of_a_type(intent.order):
        last = draft.turn.session.thread.last_work
        if "file" in intent.slots and last and last.action in ("ask", "search"):
            # "No, look in the lease."
            again = replace(last, slots=last.slots | intent.slots)
            return await (ask if last.action == "ask" or "text" not in last.slots else search)(draft, again)
        raise Question(draft.turn.phrase("what_search"), intent, "text")
    phrase, finder = intent.slots.get("file", ""), draft.finder
    if len(words := intent.slots.get("text", "")) == 1 and words in "".join(named := finder.mentioned(intent.order)):
        # One character of a file's name is nothing to search for.
        return await ask(draft, Intent("ask", intent.text, {"file": named[0]}))
    places = finder.exact(phrase) or finder.by_words(phrase) or finder.by_words(phrase, folders=True)
    if OTHER.search(phrase):
        places = [await draft.files.file(intent)]
    is_one_place = len(places) == 1 and not re.search(r"\bcode\b|project|files|代码|项目", phrase)
    if is_one_place and not draft.files.is_folder(places[0]):
        draft.turn.focus.turn_to(places[0])
    draft.add(
        "search_files",
        intent,
        query=_files_of_a_type(intent.order) or intent.slots["text"],
        path=places[0] if is_one_place else ".",
    )


async def ask(draft: Draft, intent: Intent) -> None:
    if _ABOUT_THE_PROJECT.search(intent.slots.get("file", "")) and not draft.finder.mentioned(intent.order):
        del intent.slots["file"]
    if "file" not in intent.slots and (other := await _better_file(draft, intent)):
        intent.slots["file"] = other
    if not await draft.material(intent) and not draft.has_result and "pasted" not in intent.slots:
        likely = [] if _ABOUT_THE_PROJECT.search(intent.order) else await draft.finder.by_meaning(intent.order)
        if not (likely := likely or draft.finder.by_words("readme")):
            return draft.talk(intent)
        draft.add("read_file", intent, path=likely[0]).feeds = True
    draft.add("answer", intent)


async def _better_file(draft: Draft, intent: Intent) -> str | None:
    """One that has more of the question's words than what is in view."""
    finder, order, focus = draft.finder, intent.order[:400], draft.turn.focus
    if draft.steps or "pasted" in intent.slots or _ABOUT_THE_PROJECT.search(order) or finder.mentioned(order):
        return None
    is_about_a_result = not focus.source and subject_of(order) & keywords(focus.text[:20_000]) and focus.from_tool
    if is_about_a_result or ((focus.text or finder.current) and _POINTS_BACK.search(order)):
        return None
    return await asyncio.to_thread(best_for, order, finder.root, finder.names, finder.current)


async def open_(draft: Draft, intent: Intent) -> None:
    if "text" not in intent.slots and not has_desktop():
        return await read(draft, intent)
    draft.add("open_item", intent, target=intent.slots.get("text") or await draft.files.file(intent))


async def web(draft: Draft, intent: Intent) -> None:
    address = _ADDRESS.search(intent.order)
    tool = "fetch_page" if address else "web_search"
    if tool not in draft.turn.session.tools:
        raise Stop(draft.turn.phrase("web_off"))
    arguments = {"url": address[0]} if address else {"query": intent.slots.get("text", intent.order)}
    draft.add(tool, intent, **arguments).feeds = True
    draft.add("answer", intent)
