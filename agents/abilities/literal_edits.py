"""Edits that the request spells out. They need no model, so the file is shown to none."""

import re

from ...core.numbers import COUNTS
from ..understanding.finder import written_names
from ..understanding.items import singled_out
from ..understanding.rows import with_cell
from .definitions import named_definition
from .list_edits import sorted_if_asked, with_item_done
from .passages import names_a_part, span_of_part, without_part
from .printing import with_other_words
from .sentences import with_sentence
from .setting_edits import is_setting, with_setting
from .value_edits import AMOUNT, kind_of, with_stated_value, with_value

REMOVAL = re.compile(
    r"\b(?:remove|delete|drop|take|cross|strike|rid|scratch|cut|erase|clear|empty|wipe)\b|删[除掉去]?|[去划拿]掉|移除|清空",
    re.IGNORECASE,
)
# In "it should drop empty rows", it is the code that is to remove something.
_BEHAVIOUR = re.compile(r"\b(?:should|must|needs? to|so (?:that|it)|make it|have it|when|if)\b|应该|让它|时", re.I)
_CLEARING = re.compile(r"\b(?:clear|empty|wipe|everything|contents?)\b|清空|内容", re.IGNORECASE)
_FILLER = (
    r"\b(?:please|can|could|you|get|the|my|of|from|in|into|to|on|off|out|it|this|file|list|line|item|entry|function|"
    r"class|method|everything|contents?|add|insert|put)\b|请|帮我|函数|文件|[所全][有部]内容|内容|[把将从在的里中]|[\s,.，。:：?!]"
)
_WHOLE_LINE = re.compile(r"\b(?:lines?|entry|item|rows?|list|off|to-?dos?)\b|[行条项]|清单|待办", re.IGNORECASE)
_EVERY = re.compile(r"\b(?:all|every|each|any|both|lines|rows)\b|所有|全部|都", re.IGNORECASE)
_RELATIVE = re.compile(
    r"\b(?:double|triple|halve|twice|add|subtract|more|less)\b|^(?!.*\breplace).*\bby\b"
    r"|(?:加|减少?+|提高|降低)(?![到至为成])|倍|一半",
    re.IGNORECASE,
)
_SWITCH = re.compile(
    r"(?P<off>\b(?:turn|switch)\b.*\boff\b|\bdisable\b|关[闭掉上]|禁用)|\b(?:turn|switch)\b.*\bon\b|\benable\b|打开|开启|启用",
    re.IGNORECASE,
)
_WHICH = re.compile(r"(?P<first>\bfirst\b|第一)|(?P<last>\blast\b|最后)|\b(?:second|third|fourth)\b|第.[个处]", re.I)
_INSIDE = r"\b(?:in|inside|within|of) (?:the )?(?:function |method |class )?{}\b|(?<![a-z_]){} ?(?:函数|方法|[里中])"
_TOP = re.compile(r"\b(?:top|start|beginning|prepend)\b|开头|最[前上]面?|顶部", re.IGNORECASE)
_BESIDE = [
    re.compile(r"\b(?:(?P<before>before|above)|after|below|under)\b(?P<anchor>.*)", re.IGNORECASE),
    re.compile(r"^(?P<anchor>.*?)(?:(?P<before>[前上]面|之前)|[后下]面|之后)"),
]
DESCRIPTION = re.compile(r"(?:an?|the|some)\b|一", re.IGNORECASE)
_BULLET = re.compile(r"[ \t]*[-*•] ")
_RENAMING = re.compile(r"renam|replac|swap|\bcall|[改命]名|替换|叫", re.IGNORECASE)
_QUOTES = "\"'“”‘’`"
# The 5 in 0.5 or in 1.5.2 is no word of its own.
_WHOLE = r"(?<![A-Za-z0-9_])(?<!\d\.){}(?![A-Za-z0-9_]|\.\d)"


def literal_edit(text: str, request: str, slots: dict[str, str], language: str = "") -> str | None:
    """The text after the edit, or None if the request does not settle it."""
    new, switch = slots.get("new", ""), _SWITCH.search(request)
    if switch and new in switch[0] and not re.search(rf"(?:\bto|\bwith|[成为])\W*{re.escape(new)}", request):
        # In "disable debug" and "turn it on", no word is a value.
        slots = slots | {"new": ""}
    order = bare_order(request, slots)
    if language and slots.get("old", "\0") not in text and (printing := with_other_words(text, request)):
        edited = printing
    elif "item" in slots:
        edited = with_item_done(text, slots["item"], request)
    elif not language and (in_order := sorted_if_asked(text, bare_order(request, slots, ()))):
        edited = in_order
    elif "at_the_end" in slots:
        edited = with_sentence(text, slots["text"])
    elif not slots.get("new") and REMOVAL.search(order) and not (language and _BEHAVIOUR.search(order)):
        edited = _removed(text, request, slots, language)
    elif slots.get("text") and (_TOP.search(order) or any(pattern.search(order) for pattern in _BESIDE)):
        edited = _inserted(text, request, slots, language)
    else:
        edited = _changed(text, request, slots, language)
    return None if edited == text else edited


def trusted(slots: dict[str, str], request: str) -> dict[str, str]:
    """No slots, if the 9 of "on line 9" was taken for one."""
    rest = without_part(request)
    is_misread = any(words.isdigit() and words in request and words not in rest for words in slots.values())
    return {} if is_misread else slots


def bare_order(request: str, slots: dict[str, str], names: tuple[str, ...] = ("text", "old", "new")) -> str:
    """The request without the file's name and the words that it quotes, so that none of them is taken for a cue."""
    order = request
    for words in filter(None, (*map(slots.get, names), *written_names(request), slots.get("file"))):
        order = re.sub(rf"(?<![A-Za-z0-9]){re.escape(words)}(?![A-Za-z0-9])", " ", order, count=1)
    return order.partition("\n")[0][:500]


def _subject(words: str) -> str:
    """What is left between the small words at either end."""
    return re.sub(rf"^(?:{_FILLER})++|(?:{_FILLER})++$", "", words, flags=re.IGNORECASE).strip(_QUOTES + " ")


def _changed(text: str, request: str, slots: dict[str, str], language: str) -> str | None:
    order, old, new, key = bare_order(request, slots), slots.get("old", ""), slots.get("new", ""), slots.get("key", "")
    if not new:
        switch = _SWITCH.search(order)
        return switch and with_setting(text, key or old or order, not switch["off"], order)
    inside = named_definition(text, order, _INSIDE) if language == "python" else None
    if _RELATIVE.search(order) or not (span := inside or span_of_part(text, order)):
        return None
    if old and not language and span == (0, len(text)) and not (_EVERY.search(order) or _RENAMING.search(order)):
        # "The kettle is done, not waiting" is about one line of those that say so.
        line = singled_out(text, order)
        span = line if line and _occurrences(text[line[0] : line[1]], old) else span
    part = text[span[0] : span[1]]
    old = _widened(old, request, part, new)
    if new.isdigit() and (unit := re.fullmatch(r"\d+( [^\W\d]+|[^\x00-\x7f]+)", old)):
        # "It says 8 days, but it is 5."
        new += unit[1]
    # In "change the port to 80", it is the port's value that changes.
    is_key = (new[:1].isdigit() or not _RENAMING.search(order)) and is_setting(part, old)
    # In "the fee should be 40", it is not the word "fee" that changes.
    is_a_value = re.search(r"[\d一二两三四五六七八九十百千万]", old) or kind_of(old) or old.lower() in COUNTS
    is_to_the_letter = _RENAMING.search(order) or re.search(rf"[{_QUOTES}]{re.escape(old)}", request)
    is_its_name = (
        old and (kind_of(new) or AMOUNT.fullmatch(new)) and not (is_key or is_a_value or is_to_the_letter or language)
    )
    if "once" in slots and (pattern := _occurrences(part, old)) and len(pattern.findall(part)) > 1:
        old = ""
    edited = (
        (not language and not is_to_the_letter and with_cell(part, f"{key} {old} {order}", new))
        or (key and with_setting(part, key, new, request, old))
        or (is_its_name and (with_value(part, old, new) or with_stated_value(part, old, new)))
        or (old and not is_key and _replaced(part, old, new, order, bool(language)))
        or with_setting(part, key or old or order, new, request)
        or (not language and (key or not old) and "once" not in slots and with_value(part, key, new))
        or (not language and with_stated_value(part, key, new))
    )
    return text[: span[0]] + edited + text[span[1] :] if isinstance(edited, str) and edited else None


def _replaced(text: str, old: str, new: str, order: str, is_code: bool) -> str | None:
    if not (pattern := _occurrences(text, old)):
        return None
    if not (which := _WHICH.search(without_part(order))):
        # A placeholder such as [Your Name] goes with its brackets.
        is_placeholder = not is_code and old[0].isalpha() and " " in old and not re.search(r"[\[\]]", new)
        around = rf"\[(?:{pattern.pattern})\](?![(\[:])|" if is_placeholder else ""
        return re.sub(around + pattern.pattern, lambda _: new, text, flags=pattern.flags)
    match = list(pattern.finditer(text))[0 if which["first"] else -1]
    return text[: match.start()] + new + text[match.end() :] if which.lastgroup else None


def _removed(text: str, request: str, slots: dict[str, str], language: str) -> str | None:
    order = bare_order(request, slots, ())
    if names_a_part(first := re.split("[,，]", order)[0]) and REMOVAL.search(first) and " and " not in order:
        # What follows is only the reason.
        order = first
    subject = _subject(REMOVAL.sub(" ", without_part(order), count=1))
    if not (span := span_of_part(text, order)):
        return None
    if not subject:
        return _cut(text, *span) if names_a_part(order) or _CLEARING.search(order) else None
    if language == "python" and (definition := named_definition(text, subject, "^{}$")):
        return _cut(text, *definition)
    part = _without(text[span[0] : span[1]], slots.get("old") or subject, without_part(request), bool(language))
    return None if part is None else text[: span[0]] + part + text[span[1] :]


def _cut(text: str, start: int, end: int) -> str:
    """Without a span, and without the gap that would be left on one side of it."""
    head, tail = text[:start], text[end:]
    if head[-1:] not in ("", "\n") or (tail[:1] not in ("", "\n") and text[end - 1] != "\n"):
        return head + tail.lstrip(" ") if tail[:1] == " " else head.rstrip(" ") + tail
    tail = tail if text[start:end].endswith("\n") else tail.removeprefix("\n")
    if not tail.strip():
        return head.rstrip("\n") + "\n" * bool(head)
    return head + (tail.lstrip("\n") if not head or head.endswith("\n\n") else tail)


def _without(text: str, words: str, request: str, is_code: bool) -> str | None:
    """Without the words, or without the item or the line that they stand for."""
    if not (pattern := _occurrences(text, words)):
        return None
    lines, cues = text.splitlines(keepends=True), request.replace(words, " ")
    spaced = re.compile(rf" ?(?:{pattern.pattern})", pattern.flags)
    rests = {at: spaced.sub("", line) for at, line in enumerate(lines) if pattern.search(line)}
    if not rests:
        return None
    closest = min(rests, key=lambda at: len(rests[at]))
    is_item = _BULLET.match(lines[closest]) or _WHOLE_LINE.search(cues) or not re.search(r"\w", rests[closest])
    if is_item and not re.search(r"\bwords?\b|[词字]", cues):
        rests = dict.fromkeys(rests if _EVERY.search(cues) else [closest], "")
    elif is_code:
        return None
    return "".join(rests.get(at, line) for at, line in enumerate(lines))


def _inserted(text: str, request: str, slots: dict[str, str], language: str) -> str | None:
    order, words = bare_order(request, slots, ("text",)), slots["text"].strip(_QUOTES)
    is_quoted = re.search(rf"[{_QUOTES}]{re.escape(words)}[{_QUOTES}]", request)
    if not is_quoted and (language or DESCRIPTION.match(words)):
        return None
    beside = next(filter(None, (pattern.search(order) for pattern in _BESIDE)), None)
    if beside and (span := _place_of(text, beside["anchor"])):
        line = text.rfind("\n", 0, span[0]) + 1
        at = line if beside["before"] else text.find("\n", span[1]) + 1 or len(text)
        bullet = _BULLET.match(text, line)
        words = bullet[0] + words if bullet and not _BULLET.match(words) else words
    elif _TOP.search(order) and not _is_placed(order):
        at = text.find("\n") + 1 if text.startswith("#!") else 0
    else:
        return None
    head = text[:at]
    return head + "\n" * (head[-1:] not in ("", "\n")) + words + "\n" + text[at:]


def _is_placed(order: str) -> bool:
    """Whether "the top" is that of something in the file."""
    rest = _TOP.split(order)[-1]
    return names_a_part(_TOP.sub(" ", order)) or bool(re.match(r"\s*of\b", rest) and _subject(rest))


def _place_of(text: str, anchor: str) -> tuple[int, int] | None:
    if names_a_part(anchor):
        return span_of_part(text, anchor)
    pattern = _occurrences(text, _subject(anchor))
    return match.span() if pattern and (match := pattern.search(text)) else None


def _widened(old: str, request: str, text: str, new: str) -> str:
    """Chinese has no spaces to show where the words end, so they go as far as the file agrees with the request."""
    if not old or old.isascii():
        return old
    start = request.find(old)
    end = start + len(old)
    while (
        end < len(request)
        and request[end].isalnum()
        and request[start : end + 1] in text
        and len(old) < len(new) > end - start
    ):
        end += 1
    return request[start:end]


def _occurrences(text: str, words: str) -> re.Pattern[str] | None:
    """Whole words as they were said; failing that, in any case, and joined as identifiers are."""
    words = words.strip(_QUOTES)
    loose = r"[\s_-]*".join(map(_either_way, words.split()))
    for body, flags in ((re.escape(words), 0), (loose, re.IGNORECASE)):
        pattern = re.compile(_WHOLE.format(body) if words[:1].isascii() else body, flags)
        if words and pattern.search(text):
            return pattern
    return None


def _either_way(word: str) -> str:
    """Speech gives a small number as a word or as digits, whichever the file has."""
    spellings = next(([name, str(n)] for n, name in enumerate(COUNTS) if word.lower() in (name, str(n))), [word])
    return f"(?:{'|'.join(map(re.escape, spellings))})"
