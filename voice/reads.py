"""What the approved reads showed, put together from their events."""

from dataclasses import dataclass

from ..core.events import Event, ToolFinished, ToolOutput, ToolStarted

READING_TOOLS = ("read_file", "list_files")
_KEPT_CHARACTERS = 20_000


@dataclass
class Read:
    id: str
    # None for a folder's listing.
    path: str | None
    # Its beginning, if it is long.
    text: str = ""


class Reads:
    def __init__(self) -> None:
        self._running: Read | None = None

    def finished_by(self, event: Event) -> Read | None:
        """Give it every event. Returns the read that this one completes."""
        read = self._running
        if isinstance(event, ToolStarted):
            self._running = Read(event.id, event.path) if event.tool in READING_TOOLS else None
        elif read and isinstance(event, ToolOutput) and event.id == read.id:
            read.text = (read.text + event.text)[:_KEPT_CHARACTERS]
        elif read and isinstance(event, ToolFinished) and event.id == read.id:
            self._running = None
            return read if event.status == "done" else None
        return None
