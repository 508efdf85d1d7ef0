"""Plans for talk and memory."""

from ..abilities.remembering import fact_in
from ..understanding.intent import Intent
from .draft import Draft

_PERSONA_KEYS = {"me": "user", "you": "name", "tone": "tone"}


async def chat(draft: Draft, intent: Intent) -> None:
    draft.talk(intent)


async def recall(draft: Draft, intent: Intent) -> None:
    draft.add("recall", intent)


async def remember(draft: Draft, intent: Intent) -> None:
    draft.add("remember", intent, text=fact_in(intent.text, intent.slots.get("text", "")))


async def forget(draft: Draft, intent: Intent) -> None:
    draft.add("forget", intent, about=intent.slots.get("text", ""))


async def persona(draft: Draft, intent: Intent) -> None:
    said = {key: intent.slots[slot] for slot, key in _PERSONA_KEYS.items() if slot in intent.slots}
    draft.add("persona" if said else "reply", intent, **said)
