"""The stretch of time that a question names, in English or Chinese."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import NamedTuple

from ..core.numbers import COUNTS, NUMBERS

DAY = timedelta(days=1)
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_DIGITS = "一二三四五六七八九"
# 星期日 and 星期天 are the seventh day.
_NUMBERS = NUMBERS | {word: number for number, word in enumerate(_DIGITS, 1)} | {"a": 1, "两": 2, "日": 7, "天": 7}
# Up to 99, and never the end of a longer number.
_HAN_NUMBER = rf"(?<![{_DIGITS}十百零])(?:[{_DIGITS}]?十[{_DIGITS}]?|[{_DIGITS}两])"
_DAYS_BACK = {
    "大前天": 3,
    **dict.fromkeys(["the day before yesterday", "前天"], 2),
    **dict.fromkeys(["yesterday", "last night", "昨天", "昨晚"], 1),
    **dict.fromkeys(["today", "this morning", "this afternoon", "今天", "今早"], 0),
}
_UNITS = {"天": "day", "周": "week", "星期": "week", "礼拜": "week", "月": "month", "年": "year"}
_MONTH = (
    r"(?P<month>january|february|march|april|may|june|july|august|september|october|november|december"
    r"|(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec))\b"
)
CALENDAR_WORD = rf"\b{_MONTH}|\b(?:{'|'.join(_WEEKDAYS)})s?\b"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)"

Span = tuple[datetime, datetime]


class Period(NamedTuple):
    start: float
    end: float
    # The question without the words that named it.
    rest: str


def find_period(question: str, now: datetime) -> Period | None:
    today = now.replace(hour=0, minute=0, second=0, microsecond=0)
    for pattern, read in _PATTERNS:
        if found := pattern.search(question):
            try:
                start, end = read({name: part.lower() for name, part in found.groupdict().items() if part}, today)
            except ValueError:  # No such date.
                return None
            return Period(start.timestamp(), end.timestamp(), f"{question[: found.start()]} {question[found.end() :]}")
    return None


def _date(parts: dict[str, str], today: datetime) -> Span:
    name = parts.get("month", "1")
    month = _MONTHS.index(name[:3]) + 1 if name[:3] in _MONTHS else _number(name)
    start = datetime(int(parts.get("year", today.year)), month, _number(parts.get("day", "1")))
    if "year" not in parts and start > today:
        start = start.replace(year=today.year - 1)
    return _span("day" if "day" in parts else "month" if "month" in parts else "year", start, 0)


def _named_day(parts: dict[str, str], today: datetime) -> Span:
    return _span("day", today, _DAYS_BACK[parts["name"]])


def _weekday(parts: dict[str, str], today: datetime) -> Span:
    name = parts["name"]
    back = today.weekday() - (_WEEKDAYS.index(name) if name in _WEEKDAYS else _number(name) - 1)
    return _span("day", today, back + 7 if "earlier_week" in parts or back <= 0 else back)


def _ago(parts: dict[str, str], today: datetime) -> Span:
    back = _number(parts["count"]) if "count" in parts else int("last" in parts)
    return _span(_UNITS.get(parts["unit"], parts["unit"]), today, back)


def _span(unit: str, day: datetime, back: int) -> Span:
    """The calendar day, week, month or year that lies `back` of them before the one that holds `day`."""
    if unit == "day":
        return day - back * DAY, day - (back - 1) * DAY
    if unit == "week":
        monday = day - (day.weekday() + 7 * back) * DAY
        return monday, monday + 7 * DAY
    length = 1 if unit == "month" else 12
    first = ((day.year * 12 + day.month - 1) // length - back) * length
    start, end = (datetime(months // 12, months % 12 + 1, 1) for months in (first, first + length))
    return start, end


def _number(word: str) -> int:
    if "十" in word:
        tens, ones = word.split("十")
        return 10 * _NUMBERS.get(tens, 1) + _NUMBERS.get(ones, 0)
    return _NUMBERS.get(word) or int(word)


_READERS: list[tuple[str, Callable[[dict[str, str], datetime], Span]]] = [
    (rf"(?<![\w.-]){_YEAR}-(?P<month>\d\d)-(?P<day>\d\d)(?![\w-]|\.\w)", _date),
    (rf"\b{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR}\b)?", _date),
    (rf"\b{_MONTH} {_DAY}(?:,? ?{_YEAR}\b)?", _date),
    (rf"\b{_MONTH},? (?:of )?{_YEAR}\b", _date),
    (rf"\b(?:in|during|last|of) {_MONTH}", _date),
    (rf"(?:{_YEAR}年)?(?P<month>\d\d?|十[一二]?|[{_DIGITS}])月(?:份|(?P<day>\d\d?|{_HAN_NUMBER})[日号])?", _date),
    (rf"\b(?:in|during) {_YEAR}\b", _date),
    (rf"{_YEAR}年", _date),
    (rf"(?P<name>{'|'.join(_DAYS_BACK)})(?![-_.]\w)", _named_day),
    (rf"\b(?:on|last) (?P<name>{'|'.join(_WEEKDAYS)})\b", _weekday),
    ("(?P<earlier_week>上个?)?(?:周|星期|礼拜)(?P<name>[一二三四五六日天])", _weekday),
    (rf"\b(?P<count>\d\d?|a|{'|'.join(COUNTS[1:])}) (?P<unit>day|week|month|year)s? ago\b", _ago),
    (rf"(?P<count>(?<!\d)\d{{1,3}}|{_HAN_NUMBER})个?(?P<unit>天|周|星期|月|年)[以之]?前", _ago),
    (r"\b(?:this|(?P<last>last)) (?P<unit>week|month|year)\b", _ago),
    ("(?:[这本今]|(?P<last>[上去]))个?(?P<unit>周|星期|礼拜|月|年)", _ago),
]
_PATTERNS = [(re.compile(pattern, re.IGNORECASE | re.ASCII), read) for pattern, read in _READERS]
