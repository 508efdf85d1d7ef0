"""Tells a new name of several words, as in "save it as landlord letter.md", from words that lead up to a name."""

# ruff: noqa: SIM905

import re

from .lexicon import Lexicon, split_extension
from .likeness import letters
from .spelling import SMALL_WORDS, VERBS

_WORDS = re.compile(r"[a-z]+(?: [a-z0-9]+){1,2}\.\w+", re.IGNORECASE | re.ASCII)
# "Write a script to parse data.csv" names nothing, so a verb with other uses needs a pronoun, or "as".
_GIVING = re.compile(
    r"\b(?:(?P<rename>rename)\b(?: \S+){0,6}? (?:to|into)"
    r"|(?:copy|move|save|store|export|duplicate|back)\b(?: (?!to |into |and )\S+){0,6} (?:to|into)"
    r"|(?:write|put) (?:it|that|this|them)(?: \w+)? (?:to|into)"
    r"|(?:rename|copy|save|store|export|duplicate|back|write|keep)\b(?: \S+){0,6} (?P<as>as)) $",
    re.IGNORECASE,
)
# These say what to do with a file, or what kind it is.
_LEADING_UP = frozenset(
    "replace overwrite update match become use folder directory existing same current plain text markdown well "
    "usual before".split()
)


def is_given(heard: str, lead: str, lexicon: Lexicon) -> bool:
    """Whether all of `heard`, which ends in an extension and comes after `lead`, is one new name."""
    if not _WORDS.fullmatch(heard) or not (giving := _GIVING.search(lead)):
        return False
    stem, extension = split_extension(heard.lower())
    *first, last = stem.split()
    if set(first) & (SMALL_WORDS - {"my", "new"} | _LEADING_UP):
        return False
    if giving["as"] or giving["rename"]:
        return True
    # A destination may exist already: "copy a.txt to my pantry.txt". A file is never copied onto itself, though.
    exists = extension in lexicon.files and lexicon.files[extension].exact(letters(last))
    is_source = f"{last}.{extension}" in lead.lower()
    return first[0] not in VERBS and not lexicon.folders.exact(letters(first[0])) and (is_source or not exists)
