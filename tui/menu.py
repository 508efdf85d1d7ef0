"""A list with one row chosen. Only the rows in view are laid out."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from rich.text import Text

from .bars import Sign
from .palette import BLUE

T = TypeVar("T")


class Menu(Sign, Generic[T]):
    def __init__(self, row: Callable[[T], Text], id: str | None = None) -> None:
        super().__init__(id=id)
        self._row = row
        self.items: Sequence[T] = []
        self.index = self._first = 0

    @property
    def chosen(self) -> T | None:
        return self.items[self.index] if self.items else None

    def position(self, height: int) -> str:
        """Such as "3 of 18", if there are more than the rows can show."""
        return f"{self.index + 1} of {len(self.items)}" if len(self.items) > height else ""

    def fill(self, items: Sequence[T]) -> None:
        self.items = items
        self.step(0)

    def step(self, by: int) -> None:
        self.index = max(min(self.index + by, len(self.items) - 1), 0)

    def draw(self, height: int) -> None:
        self._first = max(min(self._first, self.index, len(self.items) - height), self.index - height + 1, 0)
        rows = [
            Text.assemble(("❯ ", BLUE), self._row(item), style="bold")
            if index == self.index
            else Text.assemble("  ", self._row(item))
            for index, item in enumerate(self.items[self._first : self._first + height], self._first)
        ]
        self.show(Text("\n").join(rows))
