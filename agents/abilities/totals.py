"""Adding up a table's column, which a small model gets wrong."""

import csv
import re
from decimal import Decimal
from typing import NamedTuple

from ..understanding.keywords import keywords

_ADDING_UP = r"\b(?:totals?|sum|altogether|in all|adds? up)\b|一共|总共|合计|总计|总[金数]?额|加起来"
# Any other word may be a condition, such as "before June", that is not understood here.
_ASKING = re.compile(
    rf"{_ADDING_UP}|\b(?:how much|spen[dt]|spending|cost|did|have|all|come|amounts?|column|file|please|tell|up|add)\b"
    r"|多少钱?|[花用]了|[我的里是中]",
    re.IGNORECASE,
)
_AMOUNT = re.compile(r" *[$£€¥￥]?(-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?) *")
_NO_QUANTITY = re.compile(r"(?:^|[\W_])(?:id|no|number|year|month|day|date)$|编号|序号|[年月]份?$|日期", re.IGNORECASE)


class Total(NamedTuple):
    column: str
    rows: int
    amount: Decimal


def total_in(text: str, question: str) -> Total | None:
    """None unless the text is a CSV table and every word of the question is accounted for. Blocks."""
    if not re.search(_ADDING_UP, question, re.IGNORECASE):
        return None
    try:
        head, *rows = [row for row in csv.reader(text.splitlines()) if row] or [[]]
    except csv.Error:
        return None
    if not rows or any(len(row) != len(head) or re.search(_ADDING_UP, ",".join(row), re.IGNORECASE) for row in rows):
        return None
    asked = keywords(_ASKING.sub(" ", question))
    columns = [at for at, name in enumerate(head) if _is_a_quantity(name, [row[at] for row in rows])]
    columns = [at for at in columns if keywords(head[at]) & keywords(question)] or columns
    if len(columns) != 1 or _AMOUNT.fullmatch(head[at := columns[0]]):
        return None
    wanted = asked - keywords(head[at])
    amounts = [_AMOUNT.sub(r"\1", row[at]) for row in rows if wanted <= keywords(" ".join(row[:at] + row[at + 1 :]))]
    total = sum((Decimal(amount.replace(",", "")) for amount in amounts), Decimal())
    return Total(head[at].strip(), len(amounts), total) if amounts else None


def _is_a_quantity(name: str, cells: list[str]) -> bool:
    in_one_currency = len({sign for cell in cells for sign in re.findall("[$£€¥￥]", cell)}) < 2
    return not _NO_QUANTITY.search(name.strip()) and all(map(_AMOUNT.fullmatch, cells)) and in_one_currency
