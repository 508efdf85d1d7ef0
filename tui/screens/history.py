"""The history screen: search, resume, export and delete past conversations."""

from rich.text import Text
from textual.binding import Binding

from ...core.commands import DeleteConversation, ExportConversation, ListConversations, ResumeConversation, Send
from ...core.events import ConversationEntry, ConversationsListed, Event
from ..blocks import day, line, short_path
from ..palette import MUTED
from .browser import Browser


class HistoryScreen(Browser[ConversationEntry]):
    TITLE = "History"
    KEYS = (("Enter", "resume"), ("Ctrl+E", "export"), ("Ctrl+D", "delete"))
    EMPTY = "No conversations."
    BINDINGS = [Binding("ctrl+d", "delete", priority=True), Binding("ctrl+e", "export", priority=True)]

    def __init__(self, send: Send) -> None:
        super().__init__()
        self._send = send

    def look_up(self) -> None:
        self._send(ListConversations(query=self.search.text))

    def apply(self, event: Event) -> None:
        if isinstance(event, ConversationsListed) and event.query == self.search.text:
            self.list_items(event.conversations)

    def row(self, item: ConversationEntry) -> Text:
        return Text.assemble((f"{day(item.updated)} {item.updated.astimezone():%H:%M}  ", MUTED), line(item.title))

    def details(self, item: ConversationEntry) -> Text:
        turns = f"{item.turns:,} turn{'s' * (item.turns != 1)}"
        return line(f"{short_path(item.workspace)} · {turns} · {item.tokens:,} tokens", MUTED)

    def choose(self, item: ConversationEntry) -> None:
        self._send(ResumeConversation(id=item.id))
        self.dismiss()

    def action_export(self) -> None:
        if item := self.menu.chosen:
            self._send(ExportConversation(id=item.id))

    def action_delete(self) -> None:
        self.ask_to_delete(lambda item: self._send(DeleteConversation(id=item.id)))
