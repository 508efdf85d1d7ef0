"""Whether one statement replaces another. In doubt it does not: both are then recalled, with their dates.

It goes by form, because embeddings put "Anna is a doctor" as near "Anna is allergic to nuts" as two managers' names.
"""

import re

from ..core.text import HAN
from .periods import CALENDAR_WORD
from .words import terms

LONGEST_STATEMENT = 300

_FLAGS = re.IGNORECASE | re.ASCII
_CHANGE = re.compile(
    r"\b(?:actually|correction|now|instead|any ?more|from now on)\b[,:]?|其实|更正|现在|已经|以后", _FLAGS
)
_LEAD_IN = re.compile(r"^(?:(?:actually|correction)[,:]? +|(?:其实|更正)[，：,:]?)(?=\w)", re.IGNORECASE)
_NEGATION = re.compile(r"\b(?:not|never|no longer|\w+n['’]t)\b|不再|不要|不", _FLAGS)
# Subject, verb and value. Someone lives in one place, but may like many things.
_STATEMENT = re.compile(
    r"(?P<subject>.*?)(?:(?P<home>\blives? in\b|住在|搬到了?|(?<=^I )moved to)|(?P<job>\bworks? (?:at|for)\b)"
    r"|(?P<moved>\b(?:has |have )?(?:changed|moved) to\b|改成了?|改为|改到了?|换成了?)"
    r"|(?P<name>\b(?:is called|is named|call me)\b|叫)|\b(?:is|are|runs on|listens on)\b|是|在)(?P<value>.+)",
    _FLAGS,
)
_OWNER = re.compile(r"\b(?:our|his|her|their|your|he|she)\b|我们|[你他她]们?", _FLAGS)
_ONE_VALUE = re.compile(
    r"favou?rite|preferred|\b(?:name|address|e-?mail|birthday)\b|最喜欢|最爱|名字|地址|邮箱|生日", _FLAGS
)
_ONE_OF_MANY = re.compile(r"\b(?:friend|colleague|sister|brother|son|daughter|cousin)\W*$|(?:朋友|同事)$", _FLAGS)
_NUMBER = re.compile(rf"(?:\d[\d:.]*(?: ?[ap]m|st|nd|rd|th)?|{CALENDAR_WORD}|[两一二三四五六七八九十]+)", _FLAGS)


def without_lead_in(text: str) -> str:
    """The "actually" that marks a correction is no part of the fact."""
    return _LEAD_IN.sub("", text)


def corrects(new: str, old: str) -> bool:
    if max(len(new), len(old)) > LONGEST_STATEMENT:
        return False
    announced = bool(_CHANGE.search(new))
    new, old = (_CHANGE.sub("", text).strip(" .。") for text in (new, old))
    if _topic(_NEGATION.sub("", new)) == _topic(_NEGATION.sub("", old)):
        return bool(_topic(new)) and bool(_NEGATION.search(new)) != bool(_NEGATION.search(old))
    after, before = _STATEMENT.match(new), _STATEMENT.match(old)
    if not after or not before or _NEGATION.search(new):
        return False
    subject = after["subject"]
    if _topic(subject) != _topic(before["subject"]) or _ONE_OF_MANY.search(subject):
        return False
    if verbs := [verb for verb in ("home", "job", "name") if after[verb] or before[verb]]:
        return all(after[verb] and before[verb] for verb in verbs)
    if not _topic(subject):
        return False
    # Much can be true of a person at once.
    of_a_thing = not subject.split()[-1].istitle()
    if _ONE_VALUE.search(subject) or ((announced or after["moved"]) and of_a_thing):
        return True
    return _shape(after["value"]) == _shape(before["value"])


def _topic(text: str) -> set[str]:
    # These capitals are no keywords, but they do tell one subject from another.
    marks = re.findall(r"(?<= )(?:A|May|Will)\b", text) + [owner.lower() for owner in _OWNER.findall(text)]
    return {*(term.removesuffix("s") for term in terms(text)), *marks}


def _shape(value: str) -> list[str]:
    """Two dates, two names, or 李医生 and 王医生 have one shape; "at 3" and "in room 12" do not."""
    value = re.sub(r"\b[A-Z][\w.]*", " name ", _NUMBER.sub(" number ", value), flags=re.ASCII)
    return sorted(terms(re.sub(rf"[{HAN}](?=[{HAN}]{{2}})", " name ", value)))
