"""One thing that a request asks for."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Precedent(NamedTuple):
    """A command from the examples, and of its requests the one that is most like the user's."""

    command: str
    chance: float
    request: str
    likeness: float


@dataclass
class Intent:
    # The name of a file in agents/examples, such as "append".
    action: str
    # The part of the request that asks for it.
    text: str
    # Its arguments, in the user's words. The examples mark file, to, text, detail, old, new, key, command, me, you and
    # tone. Reading and planning add `pasted`, `item` (an entry of a list), `path` and `material` (files, once found),
    # and three that only say how: `once`, `in_place` and `at_the_end`.
    slots: dict[str, str] = field(default_factory=dict[str, str])
    confidence: float = 1
    # For "shell", the likeliest first.
    precedents: list[Precedent] = field(default_factory=list[Precedent])

    @property
    def order(self) -> str:
        """The first line. Any others are pasted material."""
        return self.text.partition("\n")[0]
