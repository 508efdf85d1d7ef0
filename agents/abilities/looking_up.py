"""Answers that can be read off a text with no model: quicker, and not made up."""

import re
from typing import NamedTuple

from ..phrases import as_code, as_text, phrase
from ..understanding.items import is_list, item_called
from ..understanding.keywords import keywords
from ..understanding.rows import table_in
from ..understanding.wording import asked_after
from .counting import count_asked_for
from .setting_edits import setting_asked_for
from .tables import row_asked_for, worked_out

_NEGATION = re.compile(r"\b(?:no|not|without|never)\b", re.IGNORECASE)


class Answer(NamedTuple):
    sentence: str
    # What "that" means afterwards.
    result: str


def looked_up(text: str, question: str, *, chinese: bool, is_settings: bool) -> Answer | None:
    """Blocks."""
    if count := count_asked_for(text, question):
        key = f"count_{count.what}s" if count.what in ("word", "line", "item") else "count_entries"
        return Answer(phrase(key, chinese, **count._asdict()), str(count.number))
    if is_settings:
        setting = setting_asked_for(text, question)
        return setting and Answer(
            phrase("setting_is", chinese, name=as_code(setting[0]), value=as_code(setting[1])), setting[1]
        )
    item = item_called(text, thing) if (thing := asked_after(question)) and is_list(text) else None
    if item and keywords(thing) <= keywords(item) and not _NEGATION.search(item):
        return Answer(phrase("on_it", chinese, item=as_text(item)), item)
    table = table_in(text)
    if found := worked_out(table, question):
        facts = found._asdict() | {"column": as_text(found.column), "label": as_text(found.label)}
        return Answer(
            phrase("stands_out" if found.label else "total", chinese, **facts), found.label or str(found.amount)
        )
    row = row_asked_for(table, question)
    return Answer(as_text(row), row) if row else None
