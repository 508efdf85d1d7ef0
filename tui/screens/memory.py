"""The memory screen: browse, search, edit and forget."""

from rich.text import Text
from textual.binding import Binding

from ...core.commands import EditMemory, ForgetMemory, ListMemories, Send
from ...core.errors import SaysoError
from ...core.events import Event, MemoriesListed, MemoryEntry
from ...core.text import visible
from ..blocks import day, line
from ..palette import AMBER, BLUE, MUTED, VIOLET
from .browser import Browser

_COLOURS = {"fact": BLUE, "preference": VIOLET, "todo": AMBER, "turn": MUTED}
_FILTERS = (None, *_COLOURS)


class MemoryScreen(Browser[MemoryEntry]):
    TITLE = "Memory"
    KEYS = (("Enter", "edit"), ("Ctrl+D", "forget"), ("Tab", "kind"))
    EMPTY = "Nothing here. Say “remember that…” to add something."
    BINDINGS = [Binding("ctrl+d", "forget", priority=True), Binding("tab", "next_kind", priority=True)]

    def __init__(self, send: Send) -> None:
        super().__init__()
        self._send = send
        self._kind: str | None = None

    def look_up(self) -> None:
        self._send(ListMemories(query=self.search.text, kind=self._kind))

    def apply(self, event: Event) -> None:
        if isinstance(event, MemoriesListed) and event.query == self.search.text:
            self.list_items(event.memories)

    def row(self, item: MemoryEntry) -> Text:
        kind = (f"{item.kind:<12}", _COLOURS[item.kind])
        return Text.assemble((f"{day(item.created)}  ", MUTED), kind, line(item.text.replace("\n", " · ")))

    def details(self, item: MemoryEntry) -> Text:
        return Text(visible(item.text[:1000]))

    def choose(self, item: MemoryEntry) -> None:
        def save(text: str) -> None:
            if not text.strip():
                raise SaysoError("A memory cannot be empty.", "Ctrl+D in the list forgets it.")
            self._send(EditMemory(id=item.id, text=text))
            self.look_up()

        self.ask("Edit this memory", item.text, save)

    def action_forget(self) -> None:
        self.ask_to_delete(lambda item: self._send(ForgetMemory(id=item.id)))

    def action_next_kind(self) -> None:
        self._kind = _FILTERS[(_FILTERS.index(self._kind) + 1) % len(_FILTERS)]
        self.heading = f"Memory · {self._kind}s" if self._kind else "Memory"
        self.redraw()
        self.look_up()
