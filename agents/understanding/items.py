"""Files that are lists: which item some words name, and the form that new items take."""

import re
from collections import Counter
from statistics import median

from ...core.text import HAN
from .keywords import keywords
from .pointing import BY_ORDER, by_order
from .rows import is_log, table_in

_MARK = re.compile(r"[ \t]*(?:[-*+•] (?:\[[ xX]\] )?|(?P<number>\d+)(?:[.)] |、))")
_BETWEEN_ITEMS = re.compile(r",? and |, |[，、]|和(?=..)|还有|以及")
_BETWEEN_THINGS = re.compile(
    r"\b(?:the|an?|my|some|that|this|it|other|ones?|is|are|from|off|out|of|on|too|as|now|please|any ?more|can|line|"
    r"item|entry|remove|delete|drop|take|cross|strike|scratch|cut|erase|lose|bin|ditch|tick|"
    r"need|want|got|bought|finished|done|arrived|came|sold|paid|found|ha(?:s|ve)|been)\b",
    re.IGNORECASE,
)
_ORDERING = re.compile(r"\b(?:change|make|put|set|update|fix|correct|mark|get|not|now|instead|should)\b", re.IGNORECASE)
_THAT_ONE = re.compile(rf"(?:{BY_ORDER.pattern})(?:(?<![a-z])| (?:one|item|entry|thing)\b|\W*$)", re.IGNORECASE)
# "Pride and Prejudice" is one item.
_TITLE = re.compile(r"[A-Z]\w* and [A-Z]")
_SENTENCE_OR_ROW = re.compile(r"[.。!?！？;{}]$|[=\t|]|,\S")
_WORD = re.compile(rf"[{HAN}]{{1,2}}|[^\s{HAN}]+")
_LONGEST_ITEM = 9
_LONGEST_THING = 3


def _items(text: str) -> dict[int, str]:
    """By line number. Empty if the text is no list."""
    lines = {at: line for at, line in enumerate(text.split("\n")) if line.strip() and not line.startswith("#")}
    marked = {at: line[mark.end() :] for at, line in lines.items() if (mark := _MARK.match(line))}
    is_plain_list = all(_size(line) <= _LONGEST_ITEM and not _SENTENCE_OR_ROW.search(line) for line in lines.values())
    return marked or (lines if is_plain_list else {})


def entries(text: str) -> dict[int, str]:
    """By line number: the items of a list, the rows of a table, or the lines of a log."""
    if items := _items(text):
        return items
    lines = [(at, line) for at, line in enumerate(text.split("\n")) if line.strip()]
    is_table = len(lines) == len(table_in(text)) > 2 and not any(line.endswith((".", "。")) for _, line in lines)
    return dict(lines if is_log(text) else lines[1:] if is_table else [])


def singled_out(text: str, words: str) -> tuple[int, int] | None:
    """The place of the only entry with a word of these that no other entry has."""
    said = {word for word in keywords(_ORDERING.sub(" ", words)) if not word.isdigit()}
    shared = {at: said & keywords(entry) for at, entry in entries(text).items()}
    counts = Counter(word for words in shared.values() for word in words)
    if len(found := [at for at, words in shared.items() if any(counts[word] == 1 for word in words)]) != 1:
        return None
    lines = text.split("\n")
    start = sum(len(line) + 1 for line in lines[: found[0]])
    return start, start + len(lines[found[0]])


def _size(words: str) -> int:
    return len(_WORD.findall(words))


def is_list(text: str) -> bool:
    return len(_items(text)) > 1


def named_items(text: str, words: str) -> list[int]:
    """The line numbers of "the dentist one", "tea and rice" or "the second one". None where two fit equally."""
    listed, (head, *_) = entries(text), table_in(text) or [list[str]()]
    if head and not _items(text) and not is_log(text):
        # A row goes by its first cell. With another cell or a column named, less than the row is meant.
        others = {at: keywords(row.partition(",")[2]) for at, row in listed.items()}
        said = {word for word in keywords(words) if not word.isdigit()}
        if said & keywords(" ".join(head[1:])):
            return []
        listed = {at: row.partition(",")[0] for at, row in listed.items() if not said & others[at]}
    items, found = {at: keywords(item) for at, item in listed.items()}, set[int]()
    for part in _BETWEEN_ITEMS.split(words):
        fitting = [at for thing in reversed(_BETWEEN_THINGS.split(part)) for at in _fitting(items, thing)]
        found.update(fitting[:1])
    return sorted(found - {-1}) or (by_order(words, list(items)) if _THAT_ONE.search(words) else [])


def _fitting(items: dict[int, set[str]], thing: str) -> list[int]:
    """The item with all of the thing's words, or [-1] if several have them. In Chinese, the most words will do."""
    said = keywords(thing)
    if thing.isascii():
        fitting = [at for at, own in items.items() if said and said <= own]
    else:
        most = max((len(said & own) for own in items.values()), default=0)
        fitting = [at for at, own in items.items() if len(said & own) == most > 0]
    return [at for at in fitting if items[at] <= said] or (fitting if len(fitting) < 2 else [-1])


def item_called(text: str, words: str) -> str | None:
    """The one item that the words name, without its bullet."""
    if "\n" not in text.strip():
        # "Three names: Ash, Elm and Oak."
        things = _BETWEEN_ITEMS.split(re.split("[:：]", text[:1000])[-1].strip(" .。\n"))
        text = "\n".join(things) if len(things) > 2 and max(map(_size, things)) <= _LONGEST_THING else ""
    found = named_items(text, words)
    return entries(text)[found[0]].strip('"“”* ') if len(found) == 1 else None


def without_items(text: str, words: str) -> str:
    gone = named_items(text, words)
    return "\n".join(line for at, line in enumerate(text.split("\n")) if at not in gone)


def things_in(words: str) -> list[str]:
    """Two in "tea and rice". A title or a sentence stays whole."""
    parts = [part.strip() for part in _BETWEEN_ITEMS.split(words) if part.strip()]
    return [words] if not parts or max(map(_size, parts)) > _LONGEST_THING or _TITLE.search(words) else parts


def as_items(text: str, words: str, *, whole: bool) -> str:
    """Words to add at the end of a text, in the form of the list that it ends with. Unless they are to stay `whole`,
    "tea and rice" becomes two items on a list of things."""
    items, lines = _items(text), text.rstrip().split("\n")
    if len(lines) - 1 not in items or "\n" in words or _MARK.match(words):
        return words
    are_things = len(items) > 1 and median(map(_size, items.values())) < _LONGEST_THING
    parts = things_in(words) if are_things and not whole else [words]
    if not (mark := _MARK.match(lines[-1])):
        return "\n".join(parts)
    lead, number = re.sub(r"\[[xX]\]", "[ ]", mark[0]), mark["number"]
    leads = (lead.replace(number, str(int(number) + n)) if number else lead for n in range(1, len(parts) + 1))
    return "\n".join(map(str.__add__, leads, parts))
