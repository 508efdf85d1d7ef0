"""What can be told by looking inside files before any card. No file's text leaves this module."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ...core.errors import SaysoError
from ...core.names import Names
from ...tools.paths import inside
from ...tools.protected import is_secret
from ...tools.textfiles import read_text
from .intent import Intent
from .items import as_items, is_list, named_items
from .keywords import keywords, subject_of
from .rows import as_row
from .wording import SIGN_OFF
from .words import CODE_SUFFIXES

_IDENTIFIER = re.compile(r"(?<![\w./])(?:[A-Za-z]+(?:_\w+)+|[a-z]+[A-Z]\w*)(?![\w/]|\.\w)", re.ASCII)
_CALLED_CODE = re.compile(r"(\w+) ?(?:function|class|method|函数)|(?:function|class|does|to|函数) ?(\w+)", re.ASCII)
_ASKED_FOR = re.compile(r"\b(?:what(?:'s| is) the|what|which) (\w+)", re.IGNORECASE)
_DOCUMENTS = (".md", ".txt", ".csv", ".log", ".rst", ".toml", ".ini", ".yaml", ".yml")
_MOST_DOCUMENTS = 200
_MOST_FILES = 400
MOST_SOURCES = 3000
_LARGEST = 300_000


def defining_files(intent: Intent, root: Path, names: Names) -> list[str]:
    """Those that define a function or a setting that the request names. Blocks."""
    order = intent.order[:400]
    settings = [intent.slots[slot].removeprefix("the ") for slot in ("key", "old", "file") if slot in intent.slots]
    settings += _IDENTIFIER.findall(order) + _ASKED_FOR.findall(order)
    functions = [*settings, *(word for pair in _CALLED_CODE.findall(order) for word in pair)]
    pattern = re.compile(
        rf"^[ \t]*(?:(?:\w+ ){{0,2}}(?:def|class|function|fn|func|const|let|var|struct) (?:{_any(functions)})\b)"
        rf"|^[ \t]{{0,4}}\"?(?:{_any(settings)})\"? ?[=:]",
        re.IGNORECASE | re.MULTILINE,
    )
    return _sources_with(pattern, root, names, _MOST_FILES)


def files_defining(function: str, root: Path, names: Names) -> list[str]:
    """In Python. Blocks."""
    return _sources_with(re.compile(rf"^def {re.escape(function)}\(", re.MULTILINE), root, names, _MOST_FILES)


def files_using(symbol: str, root: Path, names: Names) -> list[str]:
    """Blocks."""
    return _sources_with(re.compile(rf"\b{re.escape(symbol)}\b"), root, names, MOST_SOURCES)


def sources(names: Names) -> list[str]:
    return [path for path in names.files if path.rpartition(".")[2] in CODE_SUFFIXES]


def _sources_with(pattern: re.Pattern[str], root: Path, names: Names, most: int) -> list[str]:
    return [path for path in sources(names)[:most] if pattern.search(_text(root, path))]


def has_words(root: Path, path: str, words: str) -> bool:
    """Blocks."""
    wanted = keywords(words)
    return bool(path and wanted) and wanted <= keywords(_text(root, path)[: _LARGEST // 10])


def speaks_of(root: Path, path: str, question: str) -> bool:
    """Blocks."""
    asked, text = subject_of(question), _text(root, path)[: _LARGEST // 10]
    # A long text shares some word with any question.
    return len(asked & keywords(text)) > (len(text) > 2000) + len(asked) // 4


def best_for(question: str, root: Path, names: Names, current: str = "") -> str | None:
    """The one document with most of the question's words, unless `current` has enough of them. Blocks."""
    asked = [re.compile(rf"(?<![a-z]){word}", re.IGNORECASE) for word in subject_of(question)]
    documents = [path for path in names.files if path.endswith(_DOCUMENTS)][:_MOST_DOCUMENTS]
    texts = {path: f"{path}\n{_text(root, path)[: _LARGEST // 10]}" for path in filter(None, [*documents, current])}
    hits = Counter({path: sum(bool(word.search(text)) for word in asked) for path, text in texts.items()})
    (best, most), (_, runner_up), *_ = [*hits.most_common(2), ("", 0), ("", 0)]
    if 2 * hits[current] > len(asked):
        return None
    # Of the overlapping pairs in a Chinese question, many straddle two words.
    return best if most > runner_up and most >= min(len(asked) / 2, 2) and best != current else None


def has_boxes(root: Path, path: str) -> bool:
    """Blocks."""
    return "[ ]" in _text(root, path)


def holds_a_list(root: Path, path: str) -> bool:
    """Blocks."""
    return path.endswith((".txt", ".md")) and is_list(_text(root, path))


def has_item(root: Path, path: str, words: str) -> bool:
    """Whether the file is a list, and the words name something on it. Blocks."""
    return path.rpartition(".")[2] not in CODE_SUFFIXES and bool(named_items(_text(root, path), words))


def is_a_letter(root: Path, path: str) -> bool:
    """Blocks."""
    return bool(SIGN_OFF.search(_text(root, path)))


def in_its_form(root: Path, path: str, words: str, *, whole: bool) -> str:
    """The words as new lines of the file: with a bullet, if its last line has one. Blocks."""
    if path.lower().endswith(".csv"):
        return as_row(_text(root, path), words)
    return as_items(_text(root, path), words, whole=whole)


def _any(names: Iterable[str]) -> str:
    return "|".join("[_ -]?".join(map(re.escape, re.split(r"[_ ]", name))) for name in names if name) or "$^"


def _text(root: Path, path: str) -> str:
    with suppress(SaysoError, OSError):
        file = inside(root, path)
        if not is_secret(file) and file.stat().st_size < _LARGEST:
            return read_text(file)
    return ""
