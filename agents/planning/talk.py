"""Plans for talk and memory."""

import re

from ..abilities.remembering import fact_in
from ..understanding.finder import written_name
from ..understanding.intent import Intent
from ..understanding.keywords import keywords
from .draft import Draft

TO_DO = re.compile(r"to-? ?do|reminder|待办|提醒", re.IGNORECASE)
_CROSSES_OFF = re.compile(rf"{TO_DO.pattern}|\b(?:cross|tick|check)\b.*\boff\b|\bdone\b|划掉|[办做]完", re.I)
TO_DOS = re.compile(
    r"to-? ?do(?:s| list)|\b(?:I|we) (?:\w+ ){0,2}(?:have|need|left|got) to do\W*(?:today|next)?\W*$"
    r"|待办|我.{0,8}(?:[没要]做|没[办干])",
    re.IGNORECASE,
)
_CHANGED_TO = re.compile(r"(?i)\bchange .*? (?:reminder|to-?do) to (.*\w)")
_PERSONA_KEYS = {"me": "user", "you": "name", "tone": "tone"}


async def chat(draft: Draft, intent: Intent) -> None:
    draft.talk(intent)


async def recall(draft: Draft, intent: Intent) -> None:
    if TO_DOS.search(intent.order) and len(lists := _to_do_lists(draft)) == 1:
        draft.add("read_file", intent, path=lists[0])
        if not draft.turn.session.memory.store.latest("todo", 1):
            return
    draft.add("recall", intent)


def _to_do_lists(draft: Draft) -> list[str]:
    """The one that is named in the user's language comes first."""
    english, chinese = draft.finder.by_words("todo"), draft.finder.by_words("待办")
    return (chinese or english) if draft.turn.chinese else (english or chinese)


async def remember(draft: Draft, intent: Intent) -> None:
    draft.add("remember", intent, text=fact_in(intent.text, intent.slots.get("text", "")))


async def forget(draft: Draft, intent: Intent) -> None:
    if not await changes_a_to_do(draft, intent):
        draft.add("forget", intent, about=re.sub(r" one$|[的那这]+[条个]$", "", intent.slots.get("text", "")))


async def persona(draft: Draft, intent: Intent) -> None:
    said = {key: intent.slots[slot] for slot, key in _PERSONA_KEYS.items() if slot in intent.slots}
    draft.add("persona" if said else "reply", intent, **said)


async def changes_a_to_do(draft: Draft, intent: Intent) -> bool:
    """Plans to cross off or change a remembered to-do, if that is what is meant rather than a file."""
    if not _CROSSES_OFF.search(intent.order) or written_name(intent.order):
        return False
    new = intent.slots.get("new") or next(iter(_CHANGED_TO.findall(intent.order[:400])), "")
    about = intent.order.replace(new or "\0", " ")
    found = await draft.turn.session.memory.search(about, 1, "todo")
    if not found or not keywords(found[0].text) & keywords(about) or draft.finder.mentioned(about):
        return False
    draft.add("forget", intent, about=found[0].text).feeds = bool(new)
    if new:
        draft.add("remember", intent, text=new, kind="todo")
    return True
