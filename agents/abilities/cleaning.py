"""What the model wrote, without its wrapping, and whether it parses."""

import ast
import json
import re
import tomllib
import warnings
from collections.abc import Callable
from typing import Any, cast

import yaml

FENCE = "```"
_PARSERS: dict[str, Callable[[str], object]] = {
    "python": ast.parse,
    "json": json.loads,
    "toml": tomllib.loads,
    "yaml": lambda text: [*cast(Any, yaml).parse(text)],
}
_PREAMBLE = re.compile(
    r"\A(?:(?:sure|certainly|of course|okay|好的|当然)[^\n]{0,20}?[,.!，。！]\s*)?"
    r"(?:(?:here(?:['’]s| is| are)(?! what| how| why)|below is|以下是|下面是|这是)[^\n]{0,120}?[:：]\s*"
    r"|(?:summary|translation|摘要|总结)[:：]\s*)",
    re.IGNORECASE,
)
# Only one that speaks of the text itself: "Let me know if Friday works" belongs to an email.
_SIGN_OFF = re.compile(
    r"\n\n(?=[^\n]*(?:\b(?:changes|adjust\w*|tweaks?|modify|helps|else|more|further|version|summary|translation)\b|帮助))"
    r"(?:let me know|I hope (?:this|that)|feel free|would you like|希望[这以对])[^\n]*\Z",
    re.IGNORECASE,
)


def fence_for(text: str) -> str:
    """One that nothing in the text can close."""
    return max(re.findall("`{3,}", text), key=len, default="``") + "`"


def in_fence(text: str, language: str) -> str:
    fence = fence_for(text)
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def code_in(answer: str, *, opened: bool = False, fence: str = FENCE) -> str:
    """The first fenced block. If the fence was `opened` for the model, the answer starts inside it."""
    pieces = _pieces(answer, fence, opened)
    is_second = len(pieces) > 1 and (not opened or _starts_afresh(pieces))
    code = pieces[1].partition("\n")[2] if is_second else pieces[0]
    return code.strip("\n").rstrip() + "\n"


def is_closed(answer: str, fence: str = FENCE) -> bool:
    """Whether the block that was opened for the model has ended."""
    # A fence at the very end may yet turn out to open a block, or to be inside a string.
    pieces = _pieces(answer.rstrip("`"), fence, opened=True)
    return len(pieces) > (2 if len(pieces) > 1 and _starts_afresh(pieces) else 1)


def _pieces(answer: str, fence: str, opened: bool) -> list[str]:
    """The text between fences. Those in a string or a docstring are part of the code."""
    indent = " {0,3}" if opened else " *"
    return re.split(rf"^{indent}{fence}`*|(?<=[^\s`]){fence}`*$", answer, flags=re.MULTILINE)


def _starts_afresh(pieces: list[str]) -> bool:
    """Some servers ignore the opening, and the model then opens a fence of its own."""
    before, rest = pieces[:2]
    return not before.strip() or before.rstrip().endswith((":", "：")) or rest[:1].isalpha()


def unwrapped(written: str, original: str) -> str:
    """A text that holds fences is given in a longer one, but a model may answer in the usual one all the same."""
    marks, own = (list(re.finditer(r"^ *```.*\n?", text, re.MULTILINE)) for text in (written, original))
    if not own or len(marks) <= len(own):
        return written
    if (len(marks) - len(own)) % 2:
        return written[: marks[-1].start()]
    return written[marks[0].end() : marks[-1].start()] if marks[0].start() == 0 < own[0].start() else written


def prose_in(answer: str) -> str:
    text = _SIGN_OFF.sub("", _PREAMBLE.sub("", answer.strip())).strip()
    if text.startswith("```") and text.endswith("```") and text.count("```") == 2:
        return code_in(text)
    return re.sub(r'\A["“]([^"“”]*)["”]\Z', r"\1", text) + "\n"


def is_looping(text: str) -> bool:
    """Small models can repeat themselves until their tokens run out."""
    tail = text[-60:] if text[-24:].isascii() else text[-20:]
    return len(text) > 70 and text.count(tail) >= (3 if len(set(tail)) > 5 else 6)


def parse_error(text: str, language: str) -> str | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            if parse := _PARSERS.get(language):
                parse(text)
    except (SyntaxError, ValueError, RecursionError, yaml.YAMLError) as error:
        return str(error)
    return None
