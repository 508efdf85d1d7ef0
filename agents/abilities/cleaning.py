"""What the model wrote, without its wrapping, and whether it parses."""

import ast
import json
import re
import tomllib
import warnings

_FENCED = re.compile(r"^ *```[^\n`]*\n(.*?)(?:^ *```|\Z)", re.DOTALL | re.MULTILINE)
_PREAMBLE = re.compile(
    r"\A(?:(?:sure|certainly|of course|okay|好的|当然)[^\n]{0,20}?[,.!，。！]\s*)?"
    r"(?:(?:here(?:['’]s| is| are)|below is|以下是|下面是|这是)[^\n]{0,120}?[:：]\s*"
    r"|(?:summary|translation|摘要|总结)[:：]\s*)",
    re.IGNORECASE,
)
_SIGN_OFF = re.compile(r"\n\n(?:let me know|I hope (?:this|that)|feel free|would you like|希望[这以对])[^\n]*\Z", re.I)


def code_in(answer: str, *, opened: bool = False) -> str:
    """The first fenced block. If the fence was `opened` for the model, the answer starts inside it."""
    fenced = None if opened and not _starts_afresh(answer) else _FENCED.search(answer)
    return (fenced[1] if fenced else answer.partition("```")[0]).strip("\n").rstrip() + "\n"


def is_closed(answer: str) -> bool:
    """Whether the block that was opened for the model has ended."""
    rest = answer.partition("```")[2]
    return "```" in rest if _starts_afresh(answer) else bool(rest)


def _starts_afresh(answer: str) -> bool:
    """Some servers ignore the opening, and the model then opens a fence of its own."""
    before, _, rest = answer.partition("```")
    return not before.strip() or before.rstrip().endswith((":", "：")) or rest[:1].isalpha()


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
            if parse := {"python": ast.parse, "json": json.loads, "toml": tomllib.loads}.get(language):
                parse(text)
    except (SyntaxError, ValueError, RecursionError) as error:
        return str(error)
    return None
