"""Live words that grow and settle, where each new decode on its own would flicker."""

import re

from ..core.text import HAN

_WORD = re.compile(rf"\s*(?:[{HAN}]|[^\s{HAN}]+)")


class Captions:
    def __init__(self) -> None:
        self._shown: list[str] = []
        self._previous: list[str] = []

    def hear(self, text: str) -> str:
        """A word on show changes only when two decodes in a row agree. The last word may be half said, so it waits."""
        words: list[str] = _WORD.findall(text)
        agreed = 0
        while agreed < min(len(words), len(self._previous)) and words[agreed] == self._previous[agreed]:
            agreed += 1
        if words[:agreed] != self._shown[:agreed]:
            self._shown = words[:agreed]
        self._shown += words[len(self._shown) : max(len(words) - 1, 1)]
        self._previous = words
        return "".join(self._shown).rstrip(".。,，")

    def settle(self, text: str) -> str:
        self._shown = _WORD.findall(text)
        self._previous = []
        return text
