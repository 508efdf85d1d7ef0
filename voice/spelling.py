"""Writes names the way they were meant: "old underscore notes dot M D" is old_notes.md."""

# ruff: noqa: SIM905

import re
from collections.abc import Collection

from ..core.numbers import NUMBERS
from ..core.text import HAN
from .likeness import digits, likeness

COMMON_EXTENSIONS = (
    "txt py md json csv log ini sh toml yaml yml html css js ts tsx jsx pdf docx xlsx xml sql rs go c h cpp java rb "
    "php cfg conf env bak old tmp lock zip png jpg svg tsv rst tex ipynb wav mp3"
).split()
_SOUNDED = {
    "py": "pie pi pai pye high 派",
    "txt": "text texts",
    "md": "nd ind indy indie emd",
    "json": "jason jayson",
    "yaml": "yamel yammel",
    "toml": "tomel tommel",
    "ini": "inny any innie init",
    "bak": "back",
}
_EXTENSION_OF = {sound: extension for extension, sounds in _SOUNDED.items() for sound in sounds.split()}
# These are words too, so that after a spoken "dot" they prove nothing.
_DOUBTFUL = {"high", "any", "back"}
_JOINERS = {"underscore": "_", "下划线": "_", "slash": "/", "斜杠": "/", "斜线": "/"} | dict.fromkeys(
    ("dash", "hyphen", "横杠", "横线", "杠"), "-"
)
SMALL_WORDS = frozenset(
    "a an the this that these those my our your its his her some any each every new it me i you we is are was be do "
    "to of in on at as by for from with into up out off and or then not no please file called named what which".split()
)
VERBS = frozenset(
    "add append call cat check copy count create delete display edit execute explain find fix list make move open "
    "print put read remove rename run save search show summarize summarise test touch translate undo view write".split()
)

_ALNUM = f"A-Za-z0-9{HAN}"
_LETTERS = r"[A-Za-z](?:[ .-]{1,2}[A-Za-z]\b){1,3}"
_EXTENSION = re.compile(
    rf"(?<=[{_ALNUM}])(?P<dot>[ ,.-]+dot[ .-]+| ?点 ?|(?<=\w) ?点\.|\.|(?<=\w) \.(?!env)"
    r"|\. (?=(?:py|txt|md)\b)|,? (?=p[iy]\b))"
    rf"(?P<said>{_LETTERS}|[a-z][a-z0-9]{{0,5}}\b|派)",
    re.IGNORECASE | re.ASCII,
)
_JOINER = re.compile(
    rf"(?<=[{_ALNUM}])[ ,_/-]*(?<![a-z](?=[a-z]))(?P<said>{'|'.join(_JOINERS)})(?!(?<=[a-z])[a-z])"
    rf"[ ,_/-]*(?=[{_ALNUM}])",
    re.IGNORECASE,
)
_NAME_AHEAD = re.compile(rf"[{_ALNUM}_/-]+(?: ?(?:{'|'.join((*_JOINERS, *NUMBERS))}|\d+) ?[{_ALNUM}_/-]*)?\.[a-z]")
_SPELLED = re.compile(r"(?<![\w'.-])(?:[A-Z][ -])+[A-Z](?=[._/]\w)", re.ASCII)
_NUMBER = "|".join(NUMBERS)
_NUMBERED = re.compile(rf"\b([a-z]+)([ _-])((?:(?:{_NUMBER}|\d+) )*(?:{_NUMBER}|\d+))(?=\.[a-z]{{1,5}}\b)", re.I | re.A)
_NAME_BEFORE_PI = re.compile(r"\b(?:create|write|called|named|open|run|read|delete) (?!raspberry)\w+$", re.IGNORECASE)
_AFTER_UNDERSCORE = re.compile(r"\w(?: underscore |_)\w+$", re.IGNORECASE)
_FUNCTION_CUE = re.compile(r"\b(?:function|method)(?: called| named)? \w+$", re.IGNORECASE)
# Whisper runs the words that introduce a new name into the name.
_GLUED_CUE = re.compile(r"\b(call|name)it(?=\w+\.\w)|\b((?:file|script) (?:called|named))(?=\w{2,}\.\w)", re.I | re.A)
_GLUED_KIND = re.compile(r"\b(a (?:\w+ )?script)\.?(?=[a-z]{4,}\.\w)", re.I | re.A)
_POSSESSIVE_IN_NAME = re.compile(r"\w's(?= underscore |_\w|\.[a-z]{1,5}\b)|(?: underscore |\w_)[a-z]+'s\b", re.I | re.A)
_NO_AS_KNOW = re.compile(r"\b((?:hang on|wait|sorry|actually)[,.]? )know,? (?!that|what|how|if)", re.IGNORECASE)
_PATH_CUE = re.compile(r"\b(?:folder|directory|branch|called|named)\b|文件夹|目录|分支", re.IGNORECASE)


def spell(text: str, extensions: Collection[str] = ()) -> str:
    """`extensions` are those in the workspace."""
    known = [*COMMON_EXTENSIONS, *extensions]
    text = _EXTENSION.sub(lambda found: _extension(found, known), text)
    text = re.sub(r"\bto[ -]do(?=\.[a-z])", "todo", text, flags=re.IGNORECASE)
    text = re.sub(r"\b(?:(?<=the )read me\b|read me(?=\.md))", "readme", text, flags=re.IGNORECASE)
    text = _GLUED_CUE.sub(lambda found: f"{found[2] or found[1] + ' it'} ", text)
    text = _NO_AS_KNOW.sub(r"\1no, ", _GLUED_KIND.sub(r"\1 ", text))
    text = _POSSESSIVE_IN_NAME.sub(lambda found: found[0].replace("'", ""), text)
    # From the right, so that each joiner can see the finished name that follows it.
    for found in reversed(list(_JOINER.finditer(text))):
        before, after = text[: found.start()], text[found.end() :]
        if _joins(_JOINERS[found["said"].lower()], before, after):
            text = before + _JOINERS[found["said"].lower()] + after
    text = _SPELLED.sub(lambda found: re.sub("[ -]", "", found[0]).lower(), text)
    text = _NUMBERED.sub(_numbered, text)
    # Whisper takes the dot of a name for a full stop, and adds another.
    return re.sub(rf"(\.(?:{'|'.join(COMMON_EXTENSIONS)}))\.( (?=[a-z])|(?=(?:that|and|to|with|in) ))", r"\1 ", text)


def _extension(found: re.Match[str], known: list[str]) -> str:
    dot, said = found["dot"].lower(), found["said"].lower()
    pieces = re.split("[ .-]+", said)
    # "dot C a copy" ends at the C.
    for count in range(len(pieces), 0, -1):
        word = "".join(pieces[:count])
        if extension := _meant(word, dot, known, found.string[: found.start()]):
            return f".{extension}" + re.sub(rf"^(?:[ .-]*[^ .-]+){{{count}}}", "", found["said"])
    return found[0]


def _meant(word: str, dot: str, known: list[str], before: str) -> str | None:
    previous = before.split()[-1].lower()
    if not dot.strip(", "):
        return "py" if _NAME_BEFORE_PI.search(before) and previous not in SMALL_WORDS else None
    written = dot in (".", ". ")
    # "The .py files" and "open .env" name no file with a stem.
    stemless = previous in SMALL_WORDS - {"do", "me", "a", "new"} or (dot == " ." and previous in SMALL_WORDS | VERBS)
    if not written and (stemless or word in _DOUBTFUL):
        return None
    if "点" in dot and before.endswith(tuple("一有差快慢重早晚多少")):
        return None
    if word in known:
        return word
    if word in _EXTENSION_OF:
        return _EXTENSION_OF[word]
    # Spelled-out letters get garbled, as in "tdxt". A word with a vowel may be real, as in "example.com".
    if len(word) > 2 and not re.search("[aeiouy]", word):
        nearest = max(known, key=lambda extension: likeness(word, extension))
        return nearest if likeness(word, nearest) >= 65 and (len(word) > 3 or "x" in word) else None
    return None


def _joins(joiner: str, before: str, after: str) -> bool:
    left, right = before.split()[-1].lower(), after.split()[0].lower()
    if _NAME_AHEAD.match(after.lower()):
        return left not in SMALL_WORDS - {"my", "our", "new", "a"}
    # In "miles underscore to underscore meters", the "to" is part of the name.
    if joiner == "_" and (_FUNCTION_CUE.search(before) or _AFTER_UNDERSCORE.search(before)):
        return True
    if left in SMALL_WORDS - {"is", "my", "new"} or right in SMALL_WORDS - {"to", "new", "file"}:
        return False
    return joiner == "_" or bool(_PATH_CUE.search(before + after))


def _numbered(found: re.Match[str]) -> str:
    word, gap, number = found[1], found[2].strip(), digits(found[3]).replace(" ", "")
    if not gap and (word.lower() in SMALL_WORDS or word.lower() in VERBS):
        return f"{word} {number}" if " " in found[3] else found[0]
    return word + gap + number
