"""From what the user called a file to the files that could be meant."""

import calendar
import os
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from pathlib import Path, PurePosixPath

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Prefix

from ...core.names import Names
from ...core.text import HAN, is_chinese
from .keywords import singular
from .linear import Vectors
from .words import CODE_SUFFIXES, SETTINGS_SUFFIXES

Embed = Callable[[Sequence[str]], Awaitable[Vectors | None]]

_WORD = re.compile(rf"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[{HAN}]+")
_NAME = re.compile(rf"[^\s{HAN}\"'“”‘’`,，。：:?？!！]*\.[A-Za-z]\w{{0,7}}(?<![{HAN}])", re.ASCII)
_FILLER = re.compile(
    r"\b(?:the|an?|my|our|your|this|that|these|those|it|its|them|one|same|thing|stuff|you|we|i|just|now|new|last|"
    r"wrote|made|created|saved|of|in|from|for|about|called|named|whole|original|all|both|every|latest|newest|um|uh|files?|folders?|director(?:y|ies))\b"
    r"|所有|全部|最新|[那这][个份篇段些张]?|刚才|刚刚|我们|[我你它的刚]|写的|文件夹?|目录|里面?",
    re.IGNORECASE,
)
FOLDER_WORD = re.compile(r"\b(?:folder|directory|dir)\b|文件夹|目录|/$", re.IGNORECASE)
_CODE = "|".join(CODE_SUFFIXES.keys() - SETTINGS_SUFFIXES)
# Words for a kind of file, and the paths that are of that kind.
_KINDS = {
    r"config\w*|settings?|配置|设置": r"config|settings|\.(toml|ini|ya?ml|cfg|conf)$",
    # Twice, so that config.toml is more of a configuration than pytest.ini is.
    r"config\w*|settings?|配置|设置|参数": r"config|settings",
    r"script|program|code|module|python|脚本|程序|代码|模块": rf"\.({_CODE})$",
    r"logs?|日志": r"(^|/)logs?/|\.log$",
    r"spreadsheet|sheet|table|csv|data|表格?|数据": r"\.(csv|tsv|xlsx?)$",
    r"notes?|minutes|笔记|记录|纪要": r"note|笔记|记录|纪要",
    r"document|doc|text|list|文档|清单|列表": r"\.(md|txt|docx|pdf|rst)$",
    r"tests?|测试": r"(^|[/_])tests?[/_.]",
    r"readme|说明|自述": r"readme",
    r"to-? ?dos?|tasks?|待办|任务": r"to-?do",
}
_LIST_JOIN = re.compile(r"[\s,，、]*(?:and|和|跟|与|还有)?\s*")
_MONTHS = {name.lower(): f"{number:02}" for number, name in enumerate(calendar.month_name) if name and name != "May"}
_LINKING = {"to", "and"}
_MOST_COMPARED = 300
_LONGEST_PHRASE = 600


def is_pronoun(phrase: str) -> bool:
    return not re.search(r"\w", _FILLER.sub("", phrase))


def is_vague(phrase: str) -> bool:
    """Whether it says no more than what kind of file is meant."""
    return is_pronoun(re.sub(rf"{_whole('|'.join(_KINDS))}|[一个份]", " ", phrase, flags=re.IGNORECASE))


def written_names(phrase: str) -> list[str]:
    """Names with an extension, which are meant to the letter."""
    return [name.lstrip("@") for name in _NAME.findall(phrase[:_LONGEST_PHRASE])]


def written_name(phrase: str) -> str | None:
    return next(reversed(written_names(phrase)), None)


@dataclass
class Finder:
    root: Path
    names: Names
    embed: Embed
    # The file that the conversation is about, which wins among equals.
    current: str = ""

    def exact(self, phrase: str) -> list[str]:
        """Paths that the phrase spells out."""
        phrase = phrase.strip().removeprefix("@")
        if phrase and "\0" not in phrase and os.path.lexists(self.root / os.path.expanduser(phrase)):
            return [phrase.rstrip("/") or "/"]
        name, lowered = written_name(phrase), phrase.lower()
        if not name:
            return []
        if not name.startswith(".") and name != phrase and (found := self.exact(name)):
            return found
        # A name may hold spaces or Chinese, so its start is known only from the files that there are.
        ending = [path for path in self.names.files if path.lower().endswith(name.lower())]
        said = [p for p in ending if re.search(rf"(?<![a-z0-9_-]){re.escape(_base(p).lower())}", lowered)]
        return _best(said, lambda path: len(_base(path)) + 100 * (path.lower() in lowered))

    def similar(self, name: str) -> list[str]:
        """Files that a mistyped name may be."""
        found = process.extract(name, self.names.files, scorer=fuzz.ratio, processor=_base, limit=3, score_cutoff=70)
        return [path for path, score, _ in found if score == found[0][1]]

    def by_words(self, phrase: str, *, folders: bool = False, among: Sequence[str] = ()) -> list[str]:
        """The paths whose names best match the phrase's words. Several means that they match equally."""
        said = _said(phrase)
        if not said:
            return []
        kinds = [re.compile(paths) for words, paths in _KINDS.items() if re.search(_whole(words), phrase, re.I)]
        # "The shopping list" is not packing-list.txt: a word for a kind counts only when nothing else was said.
        particular = _words(re.sub(_whole("|".join(_KINDS)), " ", _FILLER.sub(" ", phrase), flags=re.I))
        wanted = re.compile("|".join([*map(_start, said), *(kind.pattern for kind in kinds)]))
        pool = among or self._pool(phrase, folders)

        def score(path: str) -> float:
            stem = _words(PurePosixPath(path).stem)
            hits = [word for word in stem if word not in _LINKING and _is_among(word, said)]
            is_kind = sum(bool(kind.search(path.lower())) for kind in kinds)
            in_folder = any(_is_among(word, said) for word in _words(path.rpartition("/")[0]))
            if particular and not among and not any(_is_among(word, _said(" ".join(particular))) for word in hits):
                return float(len(hits) == len(stem) > 0 and len(particular) < 2 and len(hits[0]) > 4)
            named = len(hits) / max(len(stem), 1) + 0.5 * len(hits)
            is_current = path == self.current and not among
            return named + 0.3 * in_folder + 0.3 * is_kind + 0.4 * (is_current and bool(is_kind or hits))

        return _best([path for path in pool if wanted.search(path.lower())][:3000], score)

    def mentioned(self, sentence: str) -> list[str]:
        """Files whose whole name is somewhere in a sentence."""
        if names := written_names(sentence):
            found = (self.exact(sentence[: sentence.rfind(name) + len(name)]) for name in reversed(names))
            return next((paths for paths in found if paths), list[str]())
        said = _said(sentence[:_LONGEST_PHRASE])
        wanted = re.compile("|".join(_start(word) for word in said if len(word) > 2 or not word.isascii()) or "$^")
        whole = [
            path
            for path in [path for path in self.names.files if wanted.search(path.lower())][:3000]
            if (stem := [word for word in _words(PurePosixPath(path).stem) if not word.isdigit()])
            and all(_is_among(word, said) for word in stem)
        ]
        return self.by_words(sentence, among=whole) if len(whole) > 1 else whole

    def listed(self, sentence: str) -> list[str]:
        """The files in "a.txt, b.txt and c.txt"."""
        names = list(_NAME.finditer(sentence[:_LONGEST_PHRASE]))
        joins = [sentence[first.end() : second.start()] for first, second in pairwise(names)]
        count = 1 + len(list(takewhile(_LIST_JOIN.fullmatch, joins)))
        found = [self.exact(name[0]) for name in names[:count]]
        return [paths[0] for paths in found] if count > 1 and all(len(paths) == 1 for paths in found) else []

    def spans(self, sentence: str) -> list[tuple[int, int]]:
        """Where a sentence names a file that is there."""
        if names := [match for match in _NAME.finditer(sentence) if match[0][0] != "."]:
            return [name.span() for name in names if self.exact(name[0])]
        stems = {PurePosixPath(path).stem for path in self.mentioned(sentence)[:5]}
        words = [re.escape(word) for stem in stems for word in _WORD.findall(stem) if not word.isdigit()]
        return [match.span() for match in re.finditer(_whole("|".join(words) or "$^"), sentence, re.IGNORECASE)]

    async def by_meaning(self, phrase: str, *, folders: bool = False, among: Sequence[str] = ()) -> list[str]:
        """For other words or another language: 预算 for budget.csv."""
        pool = list(among or self._pool(phrase, folders))[:_MOST_COMPARED]
        labels = [" ".join(_WORD.findall(PurePosixPath(path).stem)).lower() for path in pool]
        vectors = await self.embed([_FILLER.sub(" ", phrase).strip(), *labels]) if pool else None
        if vectors is None:
            return []
        likeness = vectors[1:] @ vectors[0]
        best = int(np.argmax(likeness))
        enough = 0.8 if is_chinese(phrase) == is_chinese(labels[best]) else 0.55
        return [p for p, value in zip(pool, likeness, strict=True) if value > likeness[best] - 0.05 > enough - 0.05]

    async def find(self, phrase: str, *, folders: bool = False) -> list[str]:
        if found := self.exact(phrase):
            return found
        if written_name(phrase):
            return []
        return self.by_words(phrase, folders=folders) or await self.by_meaning(phrase, folders=folders)

    def siblings(self, path: str) -> list[str]:
        """The files of the same folder and type whose names start most like this one's."""
        alike = re.compile(rf"{re.escape(path.removesuffix(_base(path)))}[^/]*{re.escape(PurePosixPath(path).suffix)}")
        others = [other for other in self.names.files if other != path and alike.fullmatch(other)][:3000]
        return _best(others, lambda other: 1 + Prefix.similarity(_base(other), _base(path)) // 3)

    def _pool(self, phrase: str, folders: bool) -> Sequence[str]:
        return self.names.folders if folders or FOLDER_WORD.search(phrase) else self.names.files


def _base(path: str) -> str:
    return path.rpartition("/")[2]


def _start(word: str) -> str:
    """A pattern that a path must hold if the word is in it."""
    return re.sub("y$", "[iy]", re.escape(word[:4]))


def _whole(words: str) -> str:
    return rf"(?<![a-z])(?:{words})(?![a-z])"


def _words(text: str) -> list[str]:
    """Singular and lower case. Chinese comes as overlapping pairs of characters."""
    found: list[str] = []
    for word in _WORD.findall(text):
        if word.isascii():
            found.append(singular(word.lower()))
        else:
            found += [a + b for a, b in pairwise(word)] or [word]
    return found


def _said(phrase: str) -> set[str]:
    # "To do" and "read me" are one word in a name.
    phrase = re.sub(r"(?i)\bread me (?=(?:the|my|that|what|it|everything)\b)", "", phrase)
    joined = {a + b for a, b in pairwise(_words(phrase)) if (a + b).isascii()}
    words = set(_words(_FILLER.sub(" ", phrase)))
    return words | joined | {number for month, number in _MONTHS.items() if month in words}


def _is_among(word: str, said: set[str]) -> bool:
    return word in said or (
        len(word) > 4 and any(other.startswith(word) and len(other) < len(word) + 8 for other in said)
    )


def _best(paths: list[str], score: Callable[[str], float]) -> list[str]:
    scores = {path: score(path) for path in paths}
    top = max(scores.values(), default=0)
    return [path for path, value in scores.items() if value > max(top - 0.01, 0)]
