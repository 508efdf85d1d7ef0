"""The model picker."""

from rich.text import Text
from textual.binding import Binding

from ...core.commands import ListModels, Send, Submit
from ...core.events import Event, ModelEntry, ModelsListed
from ..blocks import column, line
from ..palette import GREEN, MUTED
from ..state import State
from .browser import Browser


class ModelsScreen(Browser[ModelEntry]):
    TITLE = "Models"
    KEYS = (("Enter", "use"), ("Tab", "use for this role only"))
    EMPTY = "No models. Type the name of one."
    BINDINGS = [Binding("tab", "choose_for_role", priority=True)]

    def __init__(self, send: Send, state: State) -> None:
        super().__init__()
        self._send, self._state = send, state
        self._models: list[ModelEntry] | None = None
        self.search.placeholder = " Type to search, or name any other model"
        send(ListModels())

    def look_up(self) -> None:
        wanted = self.search.text.strip()
        found = [model for model in self._models or [] if wanted.lower() in model.name.lower()]
        if wanted and wanted not in (model.name for model in found):
            found.append(ModelEntry(name=wanted, size=None, installed=False))
        if found or self._models is not None:
            self.list_items(found)

    def apply(self, event: Event) -> None:
        if isinstance(event, ModelsListed):
            self._models = event.models
            self.look_up()

    def row(self, item: ModelEntry) -> Text:
        in_use = self._state.model and self._state.model.model == item.name
        status = ("in use", GREEN) if in_use else ("installed" if item.installed else "download", MUTED)
        size = f"{item.size / 1e9:.1f} GB" if item.size else ""
        return Text.assemble(column(item.name, 48), (f"{size:>8}   ", MUTED), status)

    def details(self, item: ModelEntry) -> Text:
        return Text.assemble(line(item.name), "\n", line(item.note, MUTED))

    def choose(self, item: ModelEntry, role: str = "") -> None:
        self._send(Submit(text=f"/model {item.name} {role}".strip()))
        self.dismiss()

    def action_choose_for_role(self) -> None:
        self.on_text_area_changed()
        if item := self.menu.chosen:
            self.choose(item, self._state.role)
