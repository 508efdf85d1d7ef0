"""Cutting English and Chinese into tokens, and the features that the learned parts see."""

import re
from itertools import pairwise
from typing import NamedTuple

from ...core.text import HAN

_LETTER = rf"[^\W{HAN}]"
_TOKEN = re.compile(rf"https?://[!-~]+[\w/]|(?:[~./@-]{{0,3}}{_LETTER}+)(?:[./'’@+-]{_LETTER}+)*/?|\S")
_EXTENSION = re.compile(r"\.([a-z][a-z0-9]{0,5})$")
_PLAIN_PUNCTUATION = str.maketrans("，。？！：；、“”「」‘’《》", ',.?!:;,""""\'\'""')

CODE_SUFFIXES = {
    "py": "python", "js": "javascript", "mjs": "javascript", "ts": "typescript", "tsx": "typescript",
    "jsx": "javascript", "sh": "bash", "rb": "ruby", "go": "go", "rs": "rust", "c": "c", "h": "c", "cpp": "cpp",
    "java": "java", "php": "php", "pl": "perl", "lua": "lua", "sql": "sql", "html": "html", "css": "css",
    "json": "json", "toml": "toml", "yaml": "yaml", "yml": "yaml", "ini": "ini", "xml": "xml",
}  # fmt: skip
SETTINGS_SUFFIXES = {"json", "toml", "yaml", "yml", "ini", "xml"}


class Token(NamedTuple):
    # Lower case, with a file name, number or address replaced by its kind.
    word: str
    start: int
    end: int


def tokens(text: str) -> list[Token]:
    return [Token(_kind(match[0]), match.start(), match.end()) for match in _TOKEN.finditer(text)]


def _kind(word: str) -> str:
    word = word.lower().translate(_PLAIN_PUNCTUATION)
    if word.startswith("http"):
        return "<address>"
    if extension := _EXTENSION.search(word):
        if extension[1] in SETTINGS_SUFFIXES:
            return "<settings>"
        return "<code>" if extension[1] in CODE_SUFFIXES else "<file>"
    if word[0].isdigit():
        return "<number>"
    if len(word) > 1 and ("_" in word or "/" in word):
        return "<symbol>" if "_" in word else "<path>"
    return word


def without_names(text: str) -> tuple[str, list[tuple[int, int]]]:
    """The text to embed, since what a file is called should not decide what is done with it, and each token's place."""
    stand_ins = {"<file>": "file.txt", "<code>": "script.py", "<settings>": "file.toml"}
    plain, done, spans = "", 0, list[tuple[int, int]]()
    for token in tokens(text):
        plain += text[done : token.start]
        word, done = stand_ins.get(token.word, text[token.start : token.end]), token.end
        spans.append((len(plain), len(plain) + len(word)))
        plain += word
    return plain, spans


def ngrams(text: str) -> set[str]:
    """Runs of one to three words, pairs with a gap, and pieces of long words."""
    words = ["^", *(token.word for token in tokens(text)[:80] if token.word not in '.!"'), "$"]
    found = set(words) | {f"{a} {b}" for a, b in pairwise(words)}
    for a, b, c in zip(words, words[1:], words[2:], strict=False):
        found |= {f"{a} {b} {c}", f"{a} _ {c}"}
    found |= {f"^ … {word}" for word in words[1:4]}
    return found | {f"{word[:size]}~" for word in words if word.isalpha() for size in (4, 6) if len(word) >= size}
