"""Sayso's own sentences, in the user's language."""

import re
import tomllib
from pathlib import Path
from typing import Any

_PHRASES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def phrase(key: str, chinese: bool, **values: object) -> str:
    return _PHRASES[key][chinese].format(**values)


def done_phrase(tool: str, arguments: dict[str, Any], summary: str, chinese: bool) -> str:
    if tool == "run_command":
        return phrase("ran", chinese, command=as_code(" ".join(arguments["command"].split())[:200]))
    if chinese and tool in _PHRASES["done"]:
        return _PHRASES["done"][tool].format(**{name: as_code(str(value)) for name, value in arguments.items()})
    return as_text(summary.rstrip(".")) + "."


def as_text(text: str) -> str:
    """Replies are Markdown, in which `__init__.py` would turn bold."""
    return re.sub(r"[\\`*\[<]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def as_code(text: str) -> str:
    return f"`` {text} ``" if "`" in text else f"`{text}`"
