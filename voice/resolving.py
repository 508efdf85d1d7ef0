"""Turns what sounds like a known name into that name, and leaves ordinary words and new names as they are."""

import re
from typing import NamedTuple

from ..core.text import HAN
from .file_names import VERY_ALIKE, FileNames, closest_spelling
from .given_names import is_given
from .lexicon import Lexicon, Shelf, split_extension
from .likeness import letters
from .spelling import SMALL_WORDS, VERBS, spell

_TOKEN = re.compile(rf"(?:[{HAN}]|[A-Za-z0-9_]+(?:'[a-z]+)?)(?:[_/.-]+[A-Za-z0-9]+)*")
_LONGEST = 5
_LONGEST_CHINESE = 14
_DETERMINERS = {"a", "an", "the", "this", "that", "my", "our", "your", "some", "any", "each", "every", "of"}
_KINDS = r"function|method|class|variable|constant|module|branch|folder|directory|函数|方法|变量|分支|文件|目录"
_KIND_BEFORE = re.compile(rf"(?:{_KINDS})(?: called| named)? ?$", re.IGNORECASE)
_KIND_AFTER = re.compile(rf" ?(?:这个)?(?:{_KINDS})", re.IGNORECASE)
_FOLDER_AFTER = re.compile(r" ?(?:folder|directory|文件夹|目录)", re.IGNORECASE)
# What comes before a name that is being given, not looked for.
_NAMING = re.compile(
    r"(?:\b(?:create|make|write|touch|generate|new)(?: me)?(?: an?| the)?(?: new| empty| python| text)*"
    r"(?: file| script| folder| directory| function| branch)?"
    r"|\b(?:new|an?|create|make) (?:\w+ ){0,3}(?:called|named)|\b(?:call|name) it|\bmkdir(?: -p)?"
    r"|\b(?:rename|copy|move|save|store|write|back|duplicate|translate|export|name of|(?:put|keep) (?:it|that))\b"
    r".* (?:to|as|into|in)"
    r"|(?:创建|新建|建|写|生成)(?:一?个)?(?:文件夹?|脚本)?|叫做?|(?:名|存|制|改)[为成到]|写[进到入])[ ,，:]*$",
    re.IGNORECASE,
)
# In a sentence that makes something, any name may be new, unless it comes straight after a verb that needs an old one.
_MAKING = re.compile(
    r"\b(?:create|make|write|new|save|generate|implement|compose|draft)\b|[建写存]|生成", re.IGNORECASE
)
# "Create a.md in the notes folder" makes none.
_MAKING_FOLDER = re.compile(
    r"\b(?:create|make|new)(?: (?!(?:in|into|inside|under|to|for|of|from) )[\w-]+){0,4} (?:sub-?)?(?:folder|director)"
    r"|\bmkdir\b|建[^，。在到.]{0,20}(?:文件夹|目录)(?![里下中])",
    re.IGNORECASE,
)
# The workspace's names say nothing about a path that leads out of it.
_PATH_ELSEWHERE = re.compile(r"(?:~|\.\.|(?<![\w.])/[A-Za-z0-9_.-]+)/[A-Za-z0-9_./-]*")
_SEEKING = re.compile(
    r"(?:\b(?:read|open|show|run|copy|move|rename|summari[sz]e|translate|explain|of|from)|打开|读|运行|把) ?$",
    re.IGNORECASE,
)
# What follows these is the user's own wording.
_QUOTING = re.compile(r"\b(?:says|saying|prints|words|text|remember|reads)\b[^.]*$|(?:记住|写着|内容是)", re.IGNORECASE)
_PARTED = re.compile(r"[^\W_][_/-]+[^\W_]|[a-z][A-Z0-9]")
_CLAUSE_START = re.compile(r"(?:^|and |then |please |[,.] )$", re.IGNORECASE)
_CALLED = re.compile(r"\b(called|named|call it|name it) ((?:[a-z]+ ){1,2}[a-z]+)(?=\.[a-z]{1,5}\b)", re.IGNORECASE)
_NEW_FUNCTION = re.compile(
    r"\b(an? (?:\w+ )?function(?: called| named)?) ([a-z]+ [a-z]+)(?=,? (?:that|which|in|to)\b)", re.IGNORECASE
)


class Match(NamedTuple):
    start: int
    end: int
    name: str


class Resolver:
    def __init__(self, lexicon: Lexicon, own: Shelf, *, is_prose: bool) -> None:
        """`own` holds the user's word list and corrections. In prose, words are a symbol only if called one."""
        self._is_prose = is_prose
        self._lexicon = lexicon
        self._files = FileNames(lexicon)
        self._own = own

    def resolve(self, heard: str) -> tuple[str, dict[str, str]]:
        """The text, and the words that became a known name."""
        text = self._files.unglue(spell(heard, self._files.extensions))
        tokens = list(_TOKEN.finditer(_PATH_ELSEWHERE.sub(lambda path: " " * len(path[0]), text)))
        makes_folder = bool(_MAKING_FOLDER.search(text))
        resolved: dict[str, str] = {}
        pieces: list[str] = []
        end = len(text)
        # From the right, because a file's name is known by how it ends.
        for index in reversed(range(len(tokens))):
            if tokens[index].end() > end:
                continue
            spans = _spans(text, tokens[max(index + 1 - _LONGEST_CHINESE, 0) : index + 1])
            match = self._match(text, spans, makes_folder)
            if given := self._given(text, spans, match, makes_folder):
                match = given
            elif match:
                if text[match.start : match.end] != match.name:
                    resolved[text[match.start : match.end]] = match.name
            elif name := self._files.new(word := tokens[index][0], makes_folder):
                match = Match(*spans[0], name)
                if name.casefold() != word.casefold():
                    resolved[word] = name
            else:
                continue
            pieces += [text[match.end : end], match.name]
            end = match.start
        text = text[:end] + "".join(reversed(pieces))
        return _NEW_FUNCTION.sub(_joined, _CALLED.sub(_joined, text)), dict(reversed(resolved.items()))

    def _match(self, text: str, spans: list[tuple[int, int]], makes_folder: bool) -> Match | None:
        """`spans` end at the same place, and each is a word longer than the last."""
        extension = split_extension(text[slice(*spans[0])])[1]
        if extension and (match := self._file(text, spans)):
            return match
        for start, end in reversed(spans):
            heard, lead = text[start:end], _lead(text, start)
            if name := self._own_word(heard) or (not extension and self._bare(heard, lead, text[end:], makes_folder)):
                return Match(start, end, name)
        return None

    def _given(self, text: str, spans: list[tuple[int, int]], known: Match | None, makes_folder: bool) -> Match | None:
        """A new name of two or three words, unless a known name accounts for them all."""
        for start, end in spans[1:3]:
            heard = text[start:end]
            if (not known or known.start > start) and is_given(heard, _lead(text, start), self._lexicon):
                name = self._files.new(heard.replace(" ", "_"), makes_folder)
                return Match(start, end, name) if name else None
        return None

    def _file(self, text: str, spans: list[tuple[int, int]]) -> Match | None:
        found: list[tuple[float, int, Match]] = []
        for start, end in spans:
            heard, lead = text[start:end], _lead(text, start)
            # "Test pricing.py" is not test_pricing.py.
            if found and heard.split()[0].lower() in VERBS and _CLAUSE_START.search(lead):
                break
            naming = bool(_NAMING.search(lead))
            if naming:
                # Part of a new name must not be taken for an old one: 叫新值班表.md is not 值班表.md.
                found = [entry for entry in found if entry[2].name == text[entry[2].start : end]]
            score, name = 100.0, self._files.same(heard, naming)
            may_be_new = naming or (_MAKING.search(lead + text[end : end + 100]) and not _SEEKING.search(lead))
            if not name and not may_be_new and not self._own.exact(letters(heard)):
                score, name = self._files.similar(heard)
            if name:
                found.append((score, end - start, Match(start, end, name)))
            if naming:
                break
        return max(found)[2] if found else None

    def _own_word(self, heard: str) -> str | None:
        key, words = letters(heard), heard.lower().split()
        if names := self._own.exact(key):
            return names[-1]
        if len(key) < 6 or not heard.isascii() or "." in heard or {words[0], words[-1]} & (SMALL_WORDS | VERBS):
            return None
        score, name = self._own.nearest(key)
        return name if score >= VERY_ALIKE and not key.startswith(letters(name)) else None

    def _bare(self, heard: str, lead: str, rest: str, makes_folder: bool) -> str | None:
        """A name with no extension, which is only taken for one where the sentence treats it as one."""
        words = heard.lower().replace(" slash ", "/").split()
        key = letters("".join(words) if "slash" in heard else heard)
        written = len(words) == 1 and bool(re.search("[_/]", words[0]))
        labelled = bool(_KIND_BEFORE.search(lead) or _KIND_AFTER.match(rest))
        if not (written or labelled or (not self._is_prose and _stands_alone(heard, words, lead))):
            return None
        if not written and (words[0] in _DETERMINERS or set(words) <= SMALL_WORDS):
            return None
        shelf = self._lexicon.folders if _FOLDER_AFTER.match(rest) else self._lexicon.bare
        naming = _NAMING.search(lead)
        if names := shelf.exact(key):
            name = closest_spelling(heard, names)
            stem, extension = split_extension(name)
            if not heard.isascii():
                return None if naming or stem.isascii() else stem
            if len(words) == 1 and not written:
                return stem if stem.casefold() == heard.replace("'", "").casefold() and not extension else None
            private = name.startswith("_") and not labelled
            return name if (_PARTED.search(stem) or "/" in heard) and not private else None
        if (written or labelled) and not naming and heard.isascii() and not set(words) & (SMALL_WORDS | VERBS):
            score, name = shelf.nearest(key)
            if makes_folder and name in self._lexicon.folders.exact(letters(name)):
                return None
            parted = ("_" in name or "/" in name) and (written or len(words) > 1)
            if score >= VERY_ALIKE and (parted or shelf is self._lexicon.folders):
                return name
        return None


def _spans(text: str, tokens: list[re.Match[str]]) -> list[tuple[int, int]]:
    """Runs of words that end with the last token and have no punctuation between them."""
    end = tokens[-1].end()
    spans = [(tokens[-1].start(), end)]
    for token in reversed(tokens[:-1]):
        gap = text[token.end() : spans[-1][0]]
        if gap not in ("", " ", "/", "_", "-") or "." in token[0] or text.count(" ", token.start(), end) >= _LONGEST:
            break
        spans.append((token.start(), end))
    return spans


def _lead(text: str, start: int) -> str:
    return text[max(start - 100, 0) : start]


def _stands_alone(heard: str, words: list[str], lead: str) -> bool:
    if _QUOTING.search(lead):
        return False
    if not heard.isascii():
        return len(heard) >= 4
    previous = lead.lower().split()[-1:]
    if len(words) < 2 or set(words) & SMALL_WORDS or set(previous) & _DETERMINERS:
        return False
    return words[0] not in VERBS or bool(set(previous) & (VERBS | {"does", "is"}))


def _joined(found: re.Match[str]) -> str:
    words = found[2].lower().split()
    if set(words) & SMALL_WORDS - {"is", "my", "new"} or (words[0].endswith("ing") and "function" in found[1]):
        return found[0]
    return f"{found[1]} {'_'.join(words)}"
