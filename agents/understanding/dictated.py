"""Commands that a request gives word for word."""

import re
import shutil

_RUN = re.compile(
    r"(?:(?:please|now|then|and) )*(?:run|execute|请?(?:运行|执行)) ?(?:the command |命令)?:? ?(.+?)[.。]?", re.I
)
_QUOTED = re.compile(r"`([^`]+)`|\"([^\"]+)\"|“([^”]+)”")
_PROSE = re.compile(r"\b(?:the|my|on|for|to|in|with|it|that|this|tests?|script|please|again)\b(?![.\w/-])|[^ -~]")
_BUILT_IN = {"cd", "echo", "export", "for", "type", "command"}


def as_command(words: str) -> str | None:
    """The words, if they start with a program. Speech recognition gives a first word a capital."""
    program, space, rest = words.partition(" ")
    spellings = (
        name for name in (program, program.lower()) if name in _BUILT_IN or shutil.which(name) or ("/" in name and rest)
    )
    return next((name + space + rest for name in spellings), None)


def dictated_command(request: str) -> str | None:
    if not (match := _RUN.fullmatch(request.strip())):
        return None
    if quoted := _QUOTED.fullmatch(match[1]):
        command = quoted[1] or quoted[2] or quoted[3]
        return command if " " in command else as_command(command)
    return None if _PROSE.search(match[1]) else as_command(match[1])
