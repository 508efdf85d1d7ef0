"""The rare names in a text that was just read, such as Okafor, which the user may well say next."""

import re
from collections.abc import Callable

from ..core.text import TITLES

_WORD = re.compile(r"(?<![\w./])[A-Za-z]{3,20}(?![\w(]|\.\w)")
_CAPITALISED = re.compile(r"(?:[A-Z][a-z]+){1,2}")
_MID_SENTENCE = re.compile(rf"(?:[A-Za-z,]|\b(?:{TITLES})\.) $")
_MOST_CANDIDATES = 200


class ProperNames:
    def __init__(self, text: str = "") -> None:
        self._text = text
        self._found: list[str] | None = None

    def rare(self, is_common: Callable[[str], bool]) -> list[str]:
        """The likeliest first. They are looked for once, by the thread that hears."""
        if self._found is None:
            self._found = [word for word in _candidates(self._text) if not is_common(word)]
        return self._found


def _candidates(text: str) -> list[str]:
    words = list(_WORD.finditer(text))
    written = {word[0] for word in words}
    names = [word for word in words if _CAPITALISED.fullmatch(word[0]) and word[0].lower() not in written]
    # Any word has a capital at the start of a sentence.
    names.sort(key=lambda word: not _MID_SENTENCE.search(text[max(word.start() - 6, 0) : word.start()]))
    return list(dict.fromkeys(word[0] for word in names))[:_MOST_CANDIDATES]
