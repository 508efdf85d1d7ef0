"""A request's arguments: what the tagger marks, checked against the request and the workspace."""

import re

from .finder import Finder, written_names
from .linear import Vectors
from .training import WITHOUT_SLOTS, Learned

_BEFORE_A_PLACE = re.compile(r"(?:\b(?:in|under|inside|through|search|does|of)|在)(?: \w+){0,2} ?$", re.IGNORECASE)
_QUOTED = re.compile(r"\"([^\"]+)\"|“([^”]+)”|「([^」]+)」|`([^`]+)`|(?<!\w)'([^']+)'(?!\w)")
# What follows one of these, up to the end, is a new file's content.
_CONTENT = re.compile(
    r"(?:\b(?:saying|(?:that|which) (?:says|reads|contains)|containing|with)\b(?: just| only)?"
    r"(?: the (?:words?|text|line|contents?|sentence))?"
    r"|内容[是为写]|[里上]面写上?|写[上着入])[:：]?\s*(.+?)(?: (?:in(?:side)?|on) it)?[.。]?$",
    re.IGNORECASE,
)
_NO_CONTENT = re.compile(r"nothing|no content|the name|empty|空", re.IGNORECASE)
_EMPTY = re.compile(r"\b(?:empty|blank)\b|空的?(?:白|文件|文档)", re.IGNORECASE)
_SLIP = re.compile(r"\b(?:I mean|sorry|no,|no wait)|不对", re.IGNORECASE)
_AFTERTHOUGHT = re.compile(r"^[\s:：,，]+|(?<=\w),? (?:too|as well|please)$")
_NOT_THE_TERM = re.compile(
    r"^(?:(?:every|all|any)(?: the)?|the|an?) |(?<=\w) (?:comments?|markers?|function|class|variable)$|['’]s$"
)
_FOR_ANOTHER = re.compile(r"""["”」`'] ?(?:to|with|for|into|[改替换]+[成为]) ?["“「`']""")
_BEFORE_A_TARGET = re.compile(r"(?:\b(?:to|in|into|as)|[到进成为]) ?$", re.IGNORECASE)
_BEFORE_A_SOURCE = re.compile(r"\b(?:rename|move|copy) $", re.IGNORECASE)
_ADDS_THAT = re.compile(r"(?:\w+\W+){0,2}add that ((?:I|we|you|they|s?he|it|there|the|my|our) .*\w)\W*", re.IGNORECASE)
_SAVED_AS = re.compile(r"存[为成](?!一?[个份]|文[件档本])([^\s，。]{2,20}?)吧?。?$")
_OVERWRITES = re.compile(r"\b(?:overwrite|replace) (.+?) with\b", re.IGNORECASE)
_TAKES_OFF = re.compile(r"\b(?:take|cross|tick|strike|scratch|knock|leave|cut)\b", re.IGNORECASE)
_CARRYING_ON = re.compile(
    r"\b(?:oh|um|and|also|plus|too|as well|now|then|what about)\b|还有|也.*|[那呢,，.。?？!]", re.I
)
_AFTER_A_COLON = re.compile(r"(?:\w\.[a-z]{2,4}|says|saying|reads|写上?|内容[是为]?)[:：]\s*(.+)")
_GIVEN_TEXT = re.compile(r"\bthis\b[^:]{0,40}: (.{8,})", re.IGNORECASE)
_DELETES = re.compile(r"\b(?:delete|remove|erase|get rid of) ((?:the|my|that) [\w -]*\w)[.!?]?$", re.IGNORECASE)
_REPLACES = re.compile(r"\breplace ((?:(?! in )[\w '-])+?) with (.+)", re.IGNORECASE)
_LETTER_BY_LETTER = re.compile(r"(?:[A-Z]-){3,}[A-Z]")
_A_DETAIL = re.compile(
    r"\b(?:add|put|write|note|jot)(?: down)? (the (?:name|number|address|date|price|title|value)s? of [\w ]+?) "
    r"(?:down )?(?:to|in|into|on) \S",
    re.IGNORECASE,
)
_NO_PART_OF_IT = re.compile(r"\b(?:to|as|too|back|please|down|in|on|at|up|again|now|for me|straight|right)\b")
_TAKES_A_DESTINATION = {"summarize", "translate", "rewrite", "move", "copy"}


def arguments_of(
    learned: Learned, action: str, order: str, finder: Finder, spans: list[tuple[int, int]], vectors: Vectors | None
) -> dict[str, str]:
    """`spans` are where the request names a file that exists, and `vectors` are those of its words."""
    if action in WITHOUT_SLOTS:
        return {}
    if action == "search":
        # What is looked for may well be a file's name too; only a place is a file here.
        spans = [(a, b) for a, b in spans if _BEFORE_A_PLACE.search(order[:a]) or order[b:].startswith(("里", "中"))]
    slots = {slot: _unquoted(words) for slot, words in learned.tagger.slots(action, order, spans, vectors).items()}
    if action in ("append", "create", "search") and (text := _literal_text(action, order[:2000], slots)):
        slots["text"] = text
        rest = order.replace(text, " ", 1)
        slots = {slot: words for slot, words in slots.items() if slot == "text" or words in rest or words not in text}
    if action in ("append", "edit") and slots.get("file") == "there":
        slots["file"] = "it"
    if "to" in slots:
        slots["to"] = slots["to"].removesuffix(" 的")
    if mend := _MENDS.get(action):
        mend(order[:2000], slots)
    if action in _TAKES_A_DESTINATION:
        _find_destination(order, slots, finder)
    return slots


def _mend_addition(order: str, slots: dict[str, str]) -> None:
    if detail := _A_DETAIL.search(order):
        slots.pop("text", None)
        slots["detail"] = detail[1]
    elif "file" not in slots and (clause := _ADDS_THAT.fullmatch(order)):
        slots.pop("detail", None)
        slots["text"] = clause[1]
    elif (text := slots.get("text")) and (file := slots.get("file")) and not _QUOTED.search(order):
        # Every word up to "to the list" belongs to the item.
        rest = re.search(rf"{re.escape(text)}((?: [a-z]+){{1,3}}?) (?:to|onto|into) {re.escape(file)}", order)
        slots["text"] += rest[1] if rest and not _NO_PART_OF_IT.search(rest[1]) else ""


def _mend_new_file(order: str, slots: dict[str, str]) -> None:
    if _EMPTY.search(order.replace(slots.get("text", "\0"), "")):
        slots.pop("text", None)


def _mend_edit(order: str, slots: dict[str, str]) -> None:
    if "new" in slots:
        slots["new"] = re.sub(r"(?<=\w) instead$|(?<!^hi)(?<!^hello)(?<=\w) there$", "", slots["new"], flags=re.I)
    if slots.get("new", "").lower() in ("off", "out") and _TAKES_OFF.search(order):
        del slots["new"]
    if len(quoted := _quoted(order, slots)) == 2 and _FOR_ANOTHER.search(order):
        slots["old"], slots["new"] = quoted
    elif "old" not in slots and "key" not in slots and (swap := _REPLACES.search(order)):
        slots |= {"old": swap[1]} if swap[2].startswith(slots.get("new", "\0")) else {}
    elif "old" in slots and "new" not in slots:
        swap = re.search(
            rf".*\b(?:to|be|is|it|as|it's) (?!not\b)(\S+(?: \S+)??)"
            rf"(?:,? instead of|,? rather than|, not) {re.escape(slots['old'])}",
            order,
        )
        slots |= {"new": swap[1]} if swap and not re.search(rf"(?i){_TAKES_OFF.pattern}|remove|delete", order) else {}
    if _LETTER_BY_LETTER.fullmatch(slots.get("new", "")):
        slots["new"] = slots["new"].replace("-", "").capitalize()


def _mend_deletion(order: str, slots: dict[str, str]) -> None:
    if "file" not in slots and (target := _DELETES.search(order)):
        # Or whatever it names would be taken for the file in view.
        slots["file"] = target[1]


def _mend_saving(order: str, slots: dict[str, str]) -> None:
    if slots.keys() == {"file"} and _BEFORE_A_TARGET.search(order.partition(slots["file"])[0]):
        slots["to"] = slots.pop("file")
    elif "to" not in slots and (name := _SAVED_AS.search(order) or _OVERWRITES.search(order)):
        slots["to"] = name[1]
        if slots.get("file", "\0") in name[1]:
            del slots["file"]


def _find_given_text(order: str, slots: dict[str, str]) -> None:
    if (given := _GIVEN_TEXT.search(order)) and not written_names(order):
        slots.clear()
        slots["text"] = given[1]


def _find_words_to_translate(order: str, slots: dict[str, str]) -> None:
    if len(quoted := _quoted(order, {})) == 1:
        slots.pop("file", None)
        slots["text"] = quoted[0]
    _find_given_text(order, slots)


def _find_the_thing(order: str, slots: dict[str, str]) -> None:
    if "key" in slots and "new" not in slots:
        slots["text"] = slots.pop("key")
    elif not slots and (rest := _CARRYING_ON.sub(" ", order).strip()):
        slots["text"] = rest


# Where the wording leaves no doubt, it overrules the tagger.
_MENDS = {
    "append": _mend_addition, "create": _mend_new_file, "edit": _mend_edit, "delete": _mend_deletion,
    "save": _mend_saving, "rewrite": _find_given_text, "translate": _find_words_to_translate, "same": _find_the_thing,
}  # fmt: skip


def _unquoted(words: str) -> str:
    """Without quotation marks around it, or one whose partner was left outside."""
    inner = words.strip('"“”「」‘’`')
    return inner if inner and not re.search('["“”「」`]', inner) else words


def _quoted(order: str, slots: dict[str, str]) -> list[str]:
    """What is in quotation marks, but for the names of files."""
    texts = (match[match.lastindex or 0] for match in _QUOTED.finditer(order))
    return [text for text in texts if text not in (*written_names(text), slots.get("file"), slots.get("to"))]


def _literal_text(action: str, order: str, slots: dict[str, str]) -> str:
    quoted = _quoted(order, slots)
    if len(quoted) == 1:
        return quoted[0]
    if action != "search" and (dictated := _AFTER_A_COLON.search(order)):
        place = slots.get("to") or slots.get("file", "")
        if not written_names(dictated[1]) and (not place or place in order[: dictated.start(1)]):
            return dictated[1]
    text = _AFTERTHOUGHT.sub("", slots.get("text", ""))
    if action == "append" and re.search(rf"\b(?:add|note|write) {re.escape(text)}", order, re.IGNORECASE):
        text = re.sub(r"^that (?=(?:the|my|our|we|I|there|it|s?he|they)\b)", "", text)
    if action == "search":
        # A search is for part of a word, so the singular finds the plural too.
        return re.sub(r"^([a-z]{4,}[^s\W])s$", r"\1", _NOT_THE_TERM.sub("", text))
    content = _CONTENT.search(order.rpartition(slots.get("to", "\0"))[2]) if action == "create" else None
    is_content = content and not _NO_CONTENT.match(content[1]) and not _SLIP.search(order)
    return content[1] if content and is_content and not written_names(content[1]) else text


def _find_destination(order: str, slots: dict[str, str], finder: Finder) -> None:
    """Of two names, the one that exists is the source and the other is the destination."""
    is_mistaken = written_names(slots.get("file", "")) and not finder.exact(slots["file"])
    if "to" in slots and not (is_mistaken and _BEFORE_A_TARGET.search(order.partition(slots["file"])[0])):
        return
    if new := [name for name in written_names(order) if name[0] != "." and not finder.exact(name)]:
        if _BEFORE_A_SOURCE.search(order.partition(new[-1])[0]):
            # It is not there, perhaps misheard, and no other file must be moved in its place.
            slots["file"] = new[-1]
            return
        rest = order.replace(new[-1], " ")
        sources = finder.mentioned(rest) or finder.by_words(" ".join(re.findall(r"\b(?:the|my) \w+", rest)))
        if slots.get("file") == new[-1] and not sources and _BEFORE_A_TARGET.search(order.partition(new[-1])[0]):
            del slots["file"]
        if sources or slots.get("file") != new[-1]:
            slots["to"] = new[-1]
        if len(sources) == 1 and new[-1] in slots.get("file", new[-1]):
            slots["file"] = sources[0]
