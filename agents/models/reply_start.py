"""Takes off the start of a reply what some servers leave there: thinking in tags, and the opening that we gave."""

from .base import Chunk

_THINK, _END_THINK = "<think>", "</think>"


class ReplyStart:
    def __init__(self, opening: str) -> None:
        self._opening = opening
        self._held = ""
        self._thinking = False
        self._thought = False
        self._passed = False

    def feed(self, text: str) -> Chunk:
        """What can be passed on so far."""
        if self._passed:
            return Chunk(text=text)
        self._held += text
        thinking = self._take_thinking()
        undecided = _THINK.startswith(self._held.lstrip()) or self._opening[:-1].startswith(self._held)
        if self._thinking or undecided:
            return Chunk(thinking=thinking)
        self._passed = True
        text, self._held = self._held.removeprefix(self._opening), ""
        return Chunk(text=text, thinking=thinking)

    def rest(self) -> Chunk:
        return Chunk(thinking=self._held) if self._thinking else Chunk(text=self._held.removeprefix(self._opening))

    def _take_thinking(self) -> str:
        thinking = ""
        if not self._thought and self._held.lstrip().startswith(_THINK):
            self._held = self._held.lstrip().removeprefix(_THINK)
            self._thinking = self._thought = True
        if self._thinking:
            thinking, ended, self._held = self._held.partition(_END_THINK)
            if not ended:
                # The closing tag may be cut in two.
                thinking, self._held = thinking[: -len(_END_THINK)], thinking[-len(_END_THINK) :]
            self._thinking = not ended
        if self._thought and not self._thinking:
            self._held = self._held.lstrip("\n")
        return thinking
