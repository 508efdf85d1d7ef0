"""Renaming a function or a variable wherever the code uses it."""

import asyncio
import re

from ..steps import Stop
from ..understanding.finder import written_name
from ..understanding.intent import Intent
from ..understanding.peeking import MOST_SOURCES, files_defining, files_using, sources
from .draft import Draft

_MOST_FILES = 12
SYMBOL = r"[A-Za-z]+(?:_[A-Za-z0-9]+)+|[a-z]+[A-Z][A-Za-z0-9]*"
_NOT_EVERYWHERE = re.compile(r"\b(?:(?:this|that) file|here|inside|only|just in)\b", re.IGNORECASE)
_KIND = r"(?:function|method|variable|constant)"
_RENAMING = re.compile(
    rf"(?i:(?:\w+\W+){{0,3}}rename (?:the )?(?:{_KIND} )?)(?P<old>{SYMBOL}|[a-z]+(?: [a-z]+){{0,2}}?)(?: {_KIND})?"
    r" to (?P<new>[A-Za-z_]\w*(?: \w+){0,2}?)"
    r"(?: instead| too| as well| for me| now| thanks| throughout| everywhere"
    r"| in (?:all|every|the whole) \w+| across the \w+)*"
    r"(?:,? please)?\W*"
    rf"|请?把(?:函数|变量)? ?(?P<旧>{SYMBOL}) ?(?:函数|变量)?(?:都|全部)?"
    r"(?:重命名|改名)[为成叫] ?(?P<新>[A-Za-z_]\w*)\W*",
)


async def renames_a_symbol(draft: Draft, intent: Intent) -> bool:
    """Plans an edit for each file that uses it, unless the request names one file."""
    finder = draft.finder
    if written_name(intent.order) or not (said := _RENAMING.fullmatch(intent.order[:200])):
        return False
    old, new = said["old"] or said["旧"], (said["new"] or said["新"]).split()
    if finder.mentioned(old) or _NOT_EVERYWHERE.search(intent.order) or {"in", "and"} & set(new):
        return False
    old = old.replace(" ", "_")
    if old.isalpha() and old.islower() and not await asyncio.to_thread(files_defining, old, finder.root, finder.names):
        # One plain word may be anywhere in the code without being a name in it.
        return False
    if not (paths := await asyncio.to_thread(files_using, old, finder.root, finder.names)):
        return False
    if len(paths) > _MOST_FILES or len(sources(finder.names)) > MOST_SOURCES:
        raise Stop(draft.turn.phrase("rename_too_wide"))
    for path in paths:
        edit = Intent("edit", f"Rename {old} to {_named_like(old, new)}", {"old": old, "new": _named_like(old, new)})
        draft.add("edit_file", edit, path=path)
    return True


def _named_like(old: str, words: list[str]) -> str:
    if len(words) == 1:
        return words[0]
    if "_" not in old:
        return words[0].lower() + "".join(word.title() for word in words[1:])
    return "_".join(words).upper() if old.isupper() else "_".join(words).lower()
