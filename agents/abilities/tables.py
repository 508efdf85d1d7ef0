"""Questions about a CSV table that a small model gets wrong: a row, a column's total, its least and greatest."""

import re
from decimal import Decimal
from typing import NamedTuple

from ..understanding.keywords import keywords, singular
from ..understanding.rows import Table

_ADDING_UP = r"\b(?:totals?|sum|altogether|in all|adds? up)\b|一共|总共|合计|总计|总[金数]?额|加起来"
_LEAST = r"\b(?:fewest|least|lowest|smallest|cheapest)\b|最(?:少|低|小|便宜)"
_GREATEST = r"\b(?:most|highest|biggest|largest|dearest)\b|最(?:多|高|大|贵)"
# Any other word may be a condition, such as "before June", that is not understood here.
_ASKING = re.compile(
    rf"{_ADDING_UP}|{_LEAST}|{_GREATEST}|\b(?:how much|spen[dt]|spending|costs?|expensive|did|ha(?:ve|s)|got|all|come|"
    r"amounts?|sold|sells?|column|file|please|tell|up|add|things?|left|according)\b|多少钱?|[花用]了|哪[个项样种]?|什么|[我的里是中]",
    re.IGNORECASE,
)
_LOOKING_UP = re.compile(r"\b(?:how many|about|stock)\b|[有几呢]", re.IGNORECASE)
# Words of a question, and the names of the columns that they point to.
_HINTS = {
    r"cheap|expensive|dear|cost|spen|便宜|贵|花": r"price|cost|amount|价|金额",
    r"fewest|(?:most|least) of|sold|最[多少]": r"quantity|qty|count|units|sold|stock|数量|库存",
}
_AMOUNT = re.compile(r" *[$£€¥￥]?(-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?) *")
_NO_QUANTITY = re.compile(r"(?:^|[\W_])(?:id|no|number|year|month|day|date)$|编号|序号|[年月]份?$|日期", re.IGNORECASE)


class Finding(NamedTuple):
    column: str
    amount: Decimal
    # How many rows were added up, or else what the row that stands out is called.
    rows: int = 0
    label: str = ""


def worked_out(table: Table, question: str) -> Finding | None:
    """None unless every word of the question is accounted for."""
    adds, least, greatest = (bool(re.search(words, question, re.I)) for words in (_ADDING_UP, _LEAST, _GREATEST))
    if adds + least + greatest != 1 or len(table) < 2:
        return None
    head, *rows = table
    if (at := _column(head, rows, question)) is None or any(re.search(_ADDING_UP, ",".join(r), re.I) for r in rows):
        return None
    wanted = _words(_ASKING.sub(" ", question)) - _words(head[at] if adds else f"{head[0]} {head[at]}")
    rows = [row for row in rows if wanted <= _words(" ".join(row[:at] + row[at + 1 :]))]
    if not (amounts := [Decimal(_AMOUNT.sub(r"\1", row[at]).replace(",", "")) for row in rows]):
        return None
    if adds:
        return Finding(head[at].strip(), sum(amounts, Decimal()), len(rows))
    # Where a name has several rows, they may have to be added up first.
    names = [next((cell for cell in row if re.search(r"[^\W\d]", cell)), "") for row in rows]
    if len(set(names) - {""}) < len(rows):
        return None
    extreme = min(amounts) if least else max(amounts)
    label = ", ".join(name for name, amount in zip(names, amounts, strict=True) if amount == extreme)
    return Finding(head[at].strip(), extreme, label=label)


def row_asked_for(table: Table, question: str) -> str | None:
    """The one row that a question names, with its columns' names, if the question asks for nothing more."""
    head, *rows = table or [[]]
    asked = _words(_ASKING.sub(" ", _LOOKING_UP.sub(" ", question))) - _words(" ".join(head))
    if not asked or re.search(f"{_ADDING_UP}|{_LEAST}|{_GREATEST}", question, re.IGNORECASE):
        return None
    if len(named := [row for row in rows if asked <= _words(row[0])]) != 1 or any(map(_AMOUNT.fullmatch, head)):
        return None
    cells = (f"{name.strip()} {cell}" for name, cell in zip(head[1:], named[0][1:], strict=True))
    return f"{named[0][0]}: {', '.join(cells)}"


def _words(text: str) -> set[str]:
    """Whole words and whole dates too: "transport" starts as "transfer" does."""
    return keywords(text) | {singular(word) for word in re.findall(r"[a-z]{6,}|\d+(?:[-/.]\d+)+", text.lower())}


def _column(head: list[str], rows: list[list[str]], question: str) -> int | None:
    columns = [at for at, name in enumerate(head) if _is_a_quantity(name, [row[at] for row in rows])]
    hinted = [names for words, names in _HINTS.items() if re.search(words, question, re.IGNORECASE)]
    named = [at for at in columns if keywords(head[at]) & keywords(question)]
    # The cost of everything in a table of prices and quantities is no one column's total.
    if not named and hinted and not re.search(_ADDING_UP, question, re.IGNORECASE):
        named = [at for at in columns if re.search(hinted[0], head[at], re.IGNORECASE)]
    columns = named or columns
    return columns[0] if len(columns) == 1 and not _AMOUNT.fullmatch(head[columns[0]]) else None


def _is_a_quantity(name: str, cells: list[str]) -> bool:
    in_one_currency = len({sign for cell in cells for sign in re.findall("[$£€¥￥]", cell)}) < 2
    return not _NO_QUANTITY.search(name.strip()) and all(map(_AMOUNT.fullmatch, cells)) and in_one_currency
