"""Requests that leave out what the last one said: "and rice too", "same for the other one", "make that 40"."""

import re
from dataclasses import replace

from ..abilities.literal_edits import REMOVAL, bare_order
from ..understanding.finder import Finder, is_pronoun
from ..understanding.intent import Intent
from ..understanding.pointing import BY_ORDER, OTHER

# All that a request may hold beside a value, if it is to be about the same thing as the last.
_ONLY_A_VALUE = re.compile(
    r"(?:\b(?:it|its|that|this|one|make|change|set|put|turn|switch|knock|bump|bring|drop|raise|lower|update|moved|go|use|try|"
    r"up|down|on|off|back|to|with|be|been|should|have|instead|rather|no|not|wait|sorry|oops|hmm|um|uh|oh|ok|okay|"
    r"actually|i|meant?|said|now|then|and|please|just|let|s|can|could|you)\b"
    r"|[把它那这个就再还是改换调设成为到吧了啊嗯不对说错我应该关掉打开]|\W)*+",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_WORKS_ON_A_FILE = {
    "read", "list", "delete", "move", "copy", "run", "open", "summarize", "explain", "translate", "rewrite", "test",
}  # fmt: skip


def the_same(intent: Intent, last: Intent | None, finder: Finder) -> Intent:
    """What the last request did, to the thing or the file that this one names."""
    said = intent.slots
    if "new" in said:
        return with_its_subject(replace(intent, action="edit"), last)
    thing, file = said.get("text", ""), said.get("file", "")
    if not (thing and file):
        words = thing or file
        is_file = _is_a_file(words, last, finder, likely=bool(file))
        thing, file = ("", words) if is_file else (words, "")
    if not last or last.action == "chat" or not (thing or file):
        return Intent("read", intent.text, {"file": file}) if file else Intent("chat", intent.text)
    place = {"file": file} if file else {}
    if not thing:
        return _elsewhere(last, file)
    if last.action in ("append", "create", "save"):
        return Intent("append", intent.text, {"text": thing} | place)
    if _takes_an_item_off(last):
        return Intent("edit", f"remove {thing}", {"old": thing} | place)
    if last.action == "ask":
        return Intent("ask", intent.text, place)
    if earlier := last.slots.get("text"):
        return replace(last, text=last.text.replace(earlier, thing), slots=last.slots | {"text": thing} | place)
    return Intent("chat", intent.text)


def with_its_subject(intent: Intent, last: Intent | None) -> Intent:
    """An edit that gives only a value is about what was last changed, added or asked."""
    slots = {slot: words for slot, words in intent.slots.items() if slot == "new" or not is_pronoun(words)}
    if not last or slots.keys() - {"new"} or not _ONLY_A_VALUE.fullmatch(bare_order(intent.order, slots)):
        return intent
    if last.action in ("ask", "search"):
        return replace(intent, slots=slots | {"key": last.slots.get("text") or bare_order(last.order, last.slots, ())})
    if last.action not in ("edit", "append", "create"):
        return intent
    old, new = last.slots.get("new") or last.slots.get("text", ""), slots.get("new", "")
    if key := last.slots.get("key"):
        return replace(intent, slots=slots | {"key": key})
    if len(_NUMBER.findall(old)) == 1 and _NUMBER.fullmatch(new):
        new = _NUMBER.sub(new, old)
    elif not (old and new) or len(old.split()) > len(new.split()) + 1:
        # One word does not stand for a whole line.
        return intent
    return replace(intent, slots={"old": old, "new": new, "once": ""})


def _takes_an_item_off(last: Intent) -> bool:
    return (
        last.action == "edit"
        and "new" not in last.slots
        and (bool(REMOVAL.search(last.order)) or bool(last.slots.keys() & {"old", "item"}))
    )


def _is_a_file(words: str, last: Intent | None, finder: Finder, *, likely: bool) -> bool:
    if re.match(r"an? ", words, re.IGNORECASE):
        return False
    if finder.exact(words) or (last and last.action in _WORKS_ON_A_FILE and "text" not in last.slots):
        return True
    if last and _takes_an_item_off(last):
        return bool(likely and finder.mentioned(words))
    return bool(
        OTHER.search(words) or BY_ORDER.search(words) or finder.mentioned(words) or (likely and finder.by_words(words))
    )


def _elsewhere(last: Intent, file: str) -> Intent:
    slot = "to" if last.action in ("create", "save") else "file"
    text = last.text.replace(last.slots.get(slot) or "\0", file)
    return replace(last, text=text, slots=last.slots | {slot: file})
