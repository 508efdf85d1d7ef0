"""Talk that needs no model, and that a small one gets wrong: thanks, the clock and plain sums."""

import operator
import re
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal

from ..turn import Turn
from ..understanding.wording import is_thanks
from .numbers import in_digits

_LEAD_IN = r"(?:(?:so|and|hey|oh|um|ok(?:ay)?|by the way|quick(?:ly)?|please|sorry|tell me|对了|请问|那)[\s,.，]*)*"
_TIME = re.compile(
    rf"{_LEAD_IN}(?:what time is it|what(?:['’]s| is) the (?:current )?time|(?:现在是?)?几点(?:钟|了)*|现在是?什么时间)"
    r"(?: right)?(?: now)?\W*",
    re.IGNORECASE,
)
_DATE = re.compile(
    rf"{_LEAD_IN}(?:what(?:['’]s| is) (?:the date|today['’]s date)|what (?:day|date)(?: of the week)? is (?:it|today)|"
    r"今天是?(?:几月)?(?:几号|星期几|周几|礼拜几|几日)了?)(?: today)?\W*",
    re.IGNORECASE,
)
_OPERATIONS: dict[str, tuple[str, Callable[[Decimal, Decimal], Decimal]]] = {
    r"\+|plus|加上?": ("+", operator.add),
    r"-|minus|减去?": ("−", operator.sub),
    r"[*×x]|times|multiplied by|乘以?": ("×", operator.mul),
    r"[/÷]|divided by|over|除以": ("÷", Decimal.__truediv__),
    r"(?:%|percent|per cent) of": ("% ×", lambda share, whole: share * whole / 100),
}
_AMOUNT = r"(\d{1,3}(?:,\d{3}){1,4}|\d{1,12})(\.\d{1,6})?"
_SUM = re.compile(
    rf"{_LEAD_IN}(?:what(?:['’]s| is)|how much is|calculate|work out|算一?下)? ?{_AMOUNT} ?"
    rf"({'|'.join(_OPERATIONS)}) ?{_AMOUNT} ?(?:(?:等于|是|得)(?:多少|几))?[\s.?=。？]*",
    re.IGNORECASE,
)


def reply_at_once(turn: Turn, request: str) -> str | None:
    if len(request) > 80:
        return None
    if is_thanks(request):
        return turn.phrase("welcome")
    now = datetime.now()
    if _TIME.fullmatch(request):
        return turn.phrase("the_time", now=now)
    if _DATE.fullmatch(request):
        return turn.phrase("the_date", now=now, weekday="一二三四五六日"[now.weekday()])
    return _worked_out(in_digits(request))


def _worked_out(request: str) -> str | None:
    if not (found := _SUM.fullmatch(request)):
        return None
    left, right = (Decimal(found[at].replace(",", "") + (found[at + 1] or "")) for at in (1, 4))
    sign, operate = next(how for words, how in _OPERATIONS.items() if re.fullmatch(words, found[3], re.IGNORECASE))
    if sign == "÷" and not right:
        return None
    exact = operate(left, right)
    result = Decimal(f"{exact:.6f}")
    return f"{left} {sign} {right} {'=' if result == exact else '≈'} {f'{result:f}'.rstrip('0').rstrip('.')}"
