"""Files of rows: logs and CSV tables, a cell of one, and the form that a new row takes."""

import csv
import re

from .keywords import keywords

Table = list[list[str]]


def is_log(text: str) -> bool:
    """Whether its lines start with a date or a time."""
    lines = text[:2000].strip().splitlines()[:10]
    return 2 * sum(bool(re.match(r"\[?(?:[A-Z][a-z]{2} +\d+ )?\d+[-/:]\d", line)) for line in lines) > len(lines)


def table_in(text: str) -> Table:
    """Its rows, the header first. Empty unless they are all of one width, of two cells or more."""
    rows: Table = []
    try:
        for row in filter(None, csv.reader(text.splitlines())):
            if len(row) < 2 or (rows and len(row) != len(rows[0])):
                return []
            rows.append(row)
    except csv.Error:
        return []
    return rows


def with_cell(text: str, about: str, new: str) -> str | None:
    """The table with one cell changed, if `about` names its column and the start of its row, and nothing is quoted."""
    head, *rows = table_in(text) or [[]]
    said, lines = keywords(about), text.splitlines(keepends=True)
    columns = [at for at, name in enumerate(head) if at and set() < keywords(name) <= said]
    named = [row for row in rows if set() < keywords(row[0]) <= said]
    if len(columns) != 1 or len(named) != 1 or re.search('[,"\n]', new):
        return None
    old, named[0][columns[0]] = ",".join(named[0]), new
    return "".join(line.replace(old, ",".join(named[0])) if line.rstrip("\r\n") == old else line for line in lines)


def as_row(text: str, words: str) -> str:
    """A row said as "pump, quantity 6, price 8", without the columns' names. Any other words stay as they are."""
    head = next(iter(table_in(text.partition("\n")[0])), list[str]())
    cells = re.split(r",? and |, |[，、]", words)
    if len(cells) != len(head) or re.search('[,"\n]', "".join(cells)):
        return words
    names = [name.strip().lower() for name in head]
    label = re.compile(rf"(?:an? )?({'|'.join(map(re.escape, names))})(?: of | is |[:：是] ?| |(?=\d))", re.IGNORECASE)
    row = [""] * len(head)
    for at, cell in enumerate(cells):
        # "Book club" may well be the first cell of a table of books.
        named = label.match(cell) if at else None
        row[names.index(named[1].lower()) if named else at] = cell[named.end() :] if named else cell
    return ",".join(row) if all(row) else words
