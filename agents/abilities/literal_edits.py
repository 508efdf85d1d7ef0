"""Edits that the request spells out. They need no model, so the file is shown to none."""

import re

from rapidfuzz import fuzz

from .passages import span_of_part

_SETTING = re.compile(
    r"""^[ \t]*(?:export |const |let |var |- )?["']?(?P<key>[\w. -]+?)["']?(?:: \w+(?= =))?[ \t]*[=:：,][ \t]*"""
    r"""(?P<quote>["']?)(?P<value>[^\n]*?)(?P=quote)[,;]?(?:[ \t]+(?:#|//)[^\n]*)?$""",
    re.MULTILINE,
)
_REMOVAL = re.compile(
    r"\b(?:remove|delete|drop|take|cross|strike|rid|scratch|cut|erase)\b|删|去掉|划掉|移除|拿掉", re.I
)
_WHOLE_LINE = re.compile(r"\b(?:line|entry|item|row|list|off)\b|[行条项]|清单", re.IGNORECASE)
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905


def literal_edit(text: str, request: str, slots: dict[str, str]) -> str | None:
    """The text after the edit, or None if the request does not settle it."""
    start, end = span_of_part(text, request) or (0, len(text))
    part, old, new, key = text[start:end], slots.get("old", ""), slots.get("new", ""), slots.get("key", "")
    old = _widened(old, request, part, new)
    if new:
        edited = (
            (key and _set(part, key, new, old))
            or (old and not _is_key(part, old, new) and _replace(part, old, new))
            or _set(part, key or old or request.replace(new, " "), new, "")
        )
    else:
        edited = _remove(part, old, request) if old and _REMOVAL.search(request) else None
    return (
        text[:start] + edited + text[end:]
        if isinstance(edited, str) and edited != part and (edited or not new)
        else None
    )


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
    words = words.strip("\"'“”‘’`")
    loose = r"[\s_-]*".join(map(_either_way, words.split()))
    for body, flags in ((re.escape(words), 0), (loose, re.IGNORECASE)):
        pattern = re.compile(rf"(?<![A-Za-z0-9_]){body}(?![A-Za-z0-9_])" if words[:1].isascii() else body, flags)
        if words and pattern.search(text):
            return pattern
    return None


def _either_way(word: str) -> str:
    """Speech gives a small number as a word or as digits, whichever the file has."""
    spellings = next(([name, str(n)] for n, name in enumerate(_NUMBER_WORDS) if word.lower() in (name, str(n))), [word])
    return f"(?:{'|'.join(map(re.escape, spellings))})"


def _is_key(text: str, old: str, new: str) -> bool:
    """In "change the port to 80", it is the port's value that changes."""
    return new[:1].isdigit() and any(_spoken(m["key"]) == _spoken(old) != [] for m in _SETTING.finditer(text))


def _replace(text: str, old: str, new: str) -> str | None:
    pattern = _occurrences(text, old)
    return pattern.sub(lambda _: new, text) if pattern else None


def _remove(text: str, old: str, request: str) -> str | None:
    if not (pattern := _occurrences(text, old)):
        return None
    kept: list[str] = []
    for line in text.splitlines(keepends=True):
        rest = re.sub(rf" ?(?:{pattern.pattern})", "", line, flags=pattern.flags)
        if rest == line or (re.search(r"\w", rest) and not _WHOLE_LINE.search(request)):
            kept.append(rest)
    return "".join(kept)


def _set(text: str, said: str, value: str, old: str) -> str | None:
    """Changes the value of the one setting whose name was said."""
    words = _spoken(said)
    scored = [(_likeness(_spoken(m["key"]), words) + (m["value"] == old), m) for m in _SETTING.finditer(text)]
    scored.sort(key=lambda pair: -pair[0])
    if not scored or scored[0][0] < 0.5 or (len(scored) > 1 and scored[1][0] == scored[0][0]):
        return None
    match = scored[0][1]
    is_number = re.fullmatch(r"-?[\d._]+", match["value"]) and not match["quote"]
    if is_number and not re.match(r"-?\d", _like(match["value"], value)):
        return None
    if "," in match["value"] and not match["quote"] and "," in text[match.end("key") : match.start("value")]:
        return None
    return text[: match.start("value")] + _like(match["value"], value) + text[match.end("value") :]


def _spoken(name: str) -> list[str]:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\x00-\x7f]+", name)
    return [word.lower() for word in words if word.lower() not in ("the", "a", "of", "in", "to")]


def _likeness(key: list[str], said: list[str]) -> float:
    hits = sum(
        any(fuzz.ratio(word, other) > 80 or (not word.isascii() and word in other) for other in said) for word in key
    )
    return hits / len(key) + 0.1 * hits if hits and (hits * 2 >= len(key) or hits == len(said)) else 0


def _like(current: str, value: str) -> str:
    """The new value in the old one's form: "five seconds" for a number is 5."""
    value = value.strip("\"'“”‘’")
    if re.fullmatch(r"-?[\d._]+", current):
        first = value.partition(" ")[0].lower()
        number = re.match(r"-?\d[\d,]*(?:\.\d+)?", value)
        return (
            str(_NUMBER_WORDS.index(first))
            if first in _NUMBER_WORDS
            else number[0].replace(",", "")
            if number
            else value
        )
    if current.lower() in ("true", "false") and value.lower() in ("true", "on", "yes", "false", "off", "no"):
        truth = str(value.lower() in ("true", "on", "yes"))
        return truth if current[0].isupper() else truth.lower()
    return value
