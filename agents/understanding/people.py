"""Who is meant by "her" or "him"."""

import calendar
import re

from ...core.text import TITLES

PERSON = re.compile(r"(?:her|hi[ms])(?: name)?|[她他](?:的名字)?", re.IGNORECASE)
_NAME = re.compile(rf"(?<=[a-z,:] )(?:(?:{TITLES})\.? )?(?!I\b)[A-Z][a-z]+(?: [A-Z][a-z]+)?(?![\w/]|\.\w)")
_A_PLACE = re.compile(r"\b(?:in|at|to|from|on|near|of|for|the|my|an?|likes|speaks|drives|uses) $")
_A_TIME = re.compile(rf"(?:{'|'.join([*calendar.day_name, *calendar.month_name[1:]])})s?")


def only_name(text: str) -> str | None:
    """The one proper name inside the text's sentences, if there is just one."""
    found = _NAME.finditer(text[:600])
    names = {name[0] for name in found if not _A_TIME.fullmatch(name[0]) and not _A_PLACE.search(text[: name.start()])}
    return names.pop() if len(names) == 1 else None
