"""Names for new files."""

import re
import sys
from collections.abc import Callable
from pathlib import PurePosixPath

from ..core.text import HAN
from .understanding.words import CODE_SUFFIXES

_DULL = re.compile(
    r"\b(?:um|uh|so|okay|ok|hey|please|can|could|would|will|you|i|we|me|my|our|us|want|need|like|let|s|d|just|now|"
    r"write|make|create|save|compose|draft|generate|give|put|build|code|print|prints|printing|returns?|shows?|"
    r"calculates?|computes?|checks?|outputs?|an?|the|that|which|this|it|to|of|for|about|on|in|into|as|and|with|from|"
    r"is|at|by|be|dear|if|whether|some|new|little|short|small|simple|quick|first|all|file|script|program|function|python|"
    r"javascript|bash|shell|name|whatever|call)\b"
    r"|请|帮我|给我|麻烦|[编撰]?写|创建|新建|生成|保存|一[个首篇段份封句]|[个首篇段份封]|关于|用来?|计算|打印|输出|脚本|程序|函数|文件|下来|的|并",
    re.IGNORECASE,
)
_LANGUAGE_WORDS = {"node": "js", "shell": "sh", "web ?page": "html", "网页": "html", "golang": "go"} | {
    language: suffix for suffix, language in reversed(CODE_SUFFIXES.items()) if len(language) > 2
}


def code_suffix(request: str) -> str:
    named = (s for word, s in _LANGUAGE_WORDS.items() if re.search(rf"(?<![a-z]){word}(?![a-z])", request, re.I))
    return "." + next(named, "py")


def code_language(path: str) -> str:
    """Empty for a file that is not code."""
    return CODE_SUFFIXES.get(PurePosixPath(path).suffix[1:].lower(), "")


def sensible_name(about: str, suffix: str, is_taken: Callable[[str], bool]) -> str:
    about = re.sub(r"(?i)\bthank you\b", "thanks", about[:300])
    words = re.findall(rf"(?<![\da-z])[a-z]{{2,}}|[{HAN}]{{2,8}}", _DULL.sub(" ", about).lower())[:2]
    stem = ("_" if code_language(f"x{suffix}") else "-").join(words) or ("script" if suffix == ".py" else "note")
    if suffix == ".py" and stem in sys.stdlib_module_names:
        # Or it would be imported in the standard module's place.
        stem += "_script"
    return free_name(stem + suffix, is_taken)


def free_name(path: str, is_taken: Callable[[str], bool]) -> str:
    name, number = PurePosixPath(path), 2
    while is_taken(path):
        path, number = str(name.with_stem(f"{name.stem}_{number}")), number + 1
    return path
