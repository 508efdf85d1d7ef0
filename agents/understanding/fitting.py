"""How well each reading of a request suits the files that are there and what has just happened."""

import asyncio
import re
from collections.abc import Collection
from typing import NamedTuple

from .finder import Finder, is_pronoun, written_name
from .intent import Intent
from .peeking import has_words, holds_a_list
from .situation import WRITING, Situation

NEEDS_A_FILE = {"read", "ask", "append", "edit", "move", "copy", "delete", "run"}
_A_RESULT = re.compile(r"\b(?:it|that|this|the|them|those|these|your|what|save|store|keep)\b|[^ -~]", re.IGNORECASE)
_AND = re.compile(r"(?:oh\W+)?(?:and|plus|also)\b(?! (?:then|now)\b)(?!.*\b(?:it|that|them)\b)", re.IGNORECASE)
_ADDS = re.compile(r"(?:please )?add (?!.*\b(?:each|every|all|numbers|up|title|heading)\b).* to\b", re.IGNORECASE)
_THAT = re.compile(r"\b(?:that|those)\b(?! (?:is|folder)|'s)|把[这那]", re.IGNORECASE)
_ACCORDING_TO = re.compile(r"\b(?:in|according to) (?:the |my )?$", re.IGNORECASE)


class Past(NamedTuple):
    """What the last turn left."""

    action: str = ""
    has_result: bool = False
    situation: Situation = Situation()
    # What the role cannot do, and so is less often asked to.
    barred: Collection[str] = ()


async def fit(intent: Intent, finder: Finder, past: Past, *, follows: bool) -> float:
    """A factor for the classifier's confidence. An intent that `follows` is not the first of its request."""
    return (0.5 if intent.action in past.barred else 1) * await _fit(intent, finder, past, follows)


async def _fit(intent: Intent, finder: Finder, past: Past, follows: bool) -> float:
    if intent.action == "create" and intent.slots.keys() == {"to"} and past.has_result and _THAT.search(intent.order):
        return 0.1
    if intent.action == "chat" and any(
        _ACCORDING_TO.search(intent.order[:at]) for at, _ in finder.spans(intent.order[:400])
    ):
        return 0.05
    if intent.action == "save" and not (
        follows or "file" in intent.slots or (past.has_result and _A_RESULT.search(intent.order))
    ):
        return 0.1
    if intent.action == "rewrite" and past.action in WRITING and is_pronoun(intent.slots.get("file", "")):
        return 4
    if intent.action == "same" and past.action == "append" and not follows and _AND.match(intent.order):
        # What is added to a list of jobs sounds like an order.
        return 1 if finder.mentioned(intent.order) else 4
    if intent.action == "append" and _ADDS.match(intent.order) and await _is_to_a_list(intent, finder):
        return 10
    if intent.action == "edit" and await _changes_what_is_there(intent, finder):
        return 10
    return _fit_to_the_files(intent, finder, follows)


async def _is_to_a_list(intent: Intent, finder: Finder) -> bool:
    paths = _files_meant(intent, finder)
    return len(paths) == 1 and await asyncio.to_thread(holds_a_list, finder.root, paths[0])


def _files_meant(intent: Intent, finder: Finder) -> list[str]:
    phrase = intent.slots.get("file", "")
    return [finder.current] if is_pronoun(phrase) else finder.exact(phrase) or finder.by_words(phrase)


async def _changes_what_is_there(intent: Intent, finder: Finder) -> bool:
    words, paths = intent.slots.get("old") or intent.slots.get("key", ""), _files_meant(intent, finder)
    if is_pronoun(words) or len(paths) != 1 or finder.mentioned(words):
        return False
    return await asyncio.to_thread(has_words, finder.root, paths[0], words)


def _fit_to_the_files(intent: Intent, finder: Finder, follows: bool) -> float:
    phrase = intent.slots.get("file", "")
    if intent.action not in NEEDS_A_FILE:
        # Working on a file that is there counts for as much in a summary as in a read. Few commands have a file.
        is_there = not is_pronoun(phrase) and (finder.exact(phrase) or finder.mentioned(phrase))
        return 1 if not is_there else 1.3 if intent.action == "shell" else 2
    if is_pronoun(phrase):
        return 1 if finder.current or follows or finder.mentioned(intent.text) else 0.4
    if finder.exact(phrase) or finder.by_words(phrase):
        return 2
    if intent.action == "edit" and written_name(phrase) and not follows:
        return 0.3
    return 1 if written_name(phrase) or follows else 0.5
