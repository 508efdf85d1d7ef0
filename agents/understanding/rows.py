"""Files that are CSV tables, and the form that a new row takes."""

import csv
import re


def table_in(text: str) -> list[list[str]]:
    """Its rows, the header first. Empty unless they are all of one width."""
    try:
        rows = [row for row in csv.reader(text.splitlines()) if row]
    except csv.Error:
        return []
    return rows if len({len(row) for row in rows}) == 1 else []


def as_row(text: str, words: str) -> str:
    """A row said as "pump, quantity 6, price 8", without the columns' names. Any other words stay as they are."""
    head = next(iter(table_in(text.partition("\n")[0])), list[str]())
    cells = re.split(r",? and |, |[，、]", words)
    if len(head) < 2 or len(cells) != len(head) or re.search('[,"\n]', "".join(cells)):
        return words
    label = re.compile(rf"(?:an? )?({'|'.join(re.escape(name.strip()) for name in head)})(?: of| is|[:：是])? *", re.I)
    names = [name.strip().lower() for name in head]
    row = [""] * len(head)
    for at, cell in enumerate(cells):
        named = label.match(cell)
        row[names.index(named[1].lower()) if named else at] = cell[named.end() :] if named else cell
    return ",".join(row) if all(row) else words
