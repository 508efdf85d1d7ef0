"""Plans for looking at files and pages."""

import re

from ..abilities.passages import names_a_part
from ..steps import Stop
from ..thread import Question
from ..understanding.intent import Intent
from .draft import Draft

_ADDRESS = re.compile(r"https?://[!-~]+[\w/]")


async def list_(draft: Draft, intent: Intent) -> None:
    path = await draft.files.folder(intent)
    draft.add("read_file" if (draft.finder.root / path).is_file() else "list_files", intent, path=path)


async def read(draft: Draft, intent: Intent) -> None:
    if names_a_part(intent.order) and "file" not in intent.slots and draft.has_result:
        draft.add("quote", intent)
        return
    path = await draft.files.file(intent)
    step = draft.add("list_files" if draft.files.is_folder(path) else "read_file", intent, path=path)
    if names_a_part(intent.order):
        step.feeds = True
        draft.add("quote", intent)


async def search(draft: Draft, intent: Intent) -> None:
    if "text" not in intent.slots:
        raise Question(draft.turn.phrase("what_search"), intent, "text")
    phrase, finder = intent.slots.get("file", ""), draft.finder
    places = finder.exact(phrase) or finder.by_words(phrase) or finder.by_words(phrase, folders=True)
    is_one_place = len(places) == 1 and not re.search(r"\bcode\b|project|files|代码|项目", phrase)
    draft.add("search_files", intent, query=intent.slots["text"], path=places[0] if is_one_place else ".")


async def ask(draft: Draft, intent: Intent) -> None:
    if not await draft.material(intent) and not draft.has_result and "pasted" not in intent.slots:
        if await draft.turn.session.memory.recall(intent.order, asked=False, limit=1):
            draft.add("recall", intent)
            return None
        if not (readme := draft.finder.by_words("readme")):
            return draft.talk(intent)
        draft.add("read_file", intent, path=readme[0]).feeds = True
    draft.add("answer", intent)


async def open_(draft: Draft, intent: Intent) -> None:
    draft.add("open_item", intent, target=intent.slots.get("text") or await draft.files.file(intent))


async def web(draft: Draft, intent: Intent) -> None:
    address = _ADDRESS.search(intent.order)
    tool = "fetch_page" if address else "web_search"
    if tool not in draft.turn.session.tools:
        raise Stop(draft.turn.phrase("web_off"))
    arguments = {"url": address[0]} if address else {"query": intent.slots.get("text", intent.order)}
    draft.add(tool, intent, **arguments).feeds = True
    draft.add("answer", intent)
