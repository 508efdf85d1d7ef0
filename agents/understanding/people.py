"""Who is meant by "her" or "him"."""

import re

from ...core.text import TITLES

PERSON = re.compile(r"(?:her|him)(?: name)?|[她他](?:的名字)?", re.IGNORECASE)
_NAME = re.compile(rf"(?<=[a-z,:] )(?:(?:{TITLES})\.? )?(?!I\b)[A-Z][a-z]+(?: [A-Z][a-z]+)?(?![\w/]|\.\w)")
_A_TIME = re.compile(r"days?$|^(?:January|February|March|April|May|June|July|August|\w+ber)$")


def only_name(text: str) -> str | None:
    """The one proper name inside the text's sentences, if there is just one."""
    names = {name for name in _NAME.findall(text[:600]) if not _A_TIME.search(name)}
    return names.pop() if len(names) == 1 else None
