"""The Plan pane: each step with its live status."""

from rich.console import Group
from rich.text import Text

from ..core import events
from .blocks import Block, line
from .palette import MUTED, STATUS_MARKS
from .pane import Pane

# The arguments that say what a step is about, most telling first.
_SUBJECTS = ("command", "query", "path", "source", "destination", "target", "url")
_STATUS_WORDS = {"interrupted": "stopped", "timed_out": "timed out"}


class PlanPane(Pane):
    def __init__(self) -> None:
        super().__init__("Plan")
        self._show([])

    def apply(self, event: events.Event) -> None:
        match event:
            case events.Plan():
                self._show(event.steps)
            case events.TurnStarted():
                # It keeps its width until this turn shows what it needs, so that the transcript moves at most once.
                self._show([], resize=False)
            case events.Text() if not self._steps:
                self.add_class("-brief")
            case events.ConversationOpened(earlier=False):
                plans = [past for past in event.events if isinstance(past, events.Plan)]
                self._show(plans[-1].steps if plans else [])
            case _:
                pass

    def _show(self, steps: list[events.Step], *, resize: bool = True) -> None:
        self._steps = steps
        if resize:
            self.set_class(all(step.tool == "reply" for step in steps), "-brief")
        self.blocks = [_block(step) for step in steps] or [Block(Text("No steps.", MUTED))]
        active = (index for index, step in enumerate(steps) if step.status in ("running", "waiting"))
        self.top = next(((index, 0) for index in active), None)


def _block(step: events.Step) -> Block:
    mark, colour = STATUS_MARKS[step.status]
    if step.tool == "reply":
        return Block(line("Reply"), mark, colour)
    named = [str(step.arguments[name]) for name in _SUBJECTS if step.arguments.get(name)]
    named = ["this folder" if name == "." else name for name in named]
    subject = " → ".join(named) or next((value for value in step.arguments.values() if isinstance(value, str)), "")
    style = {"running": "bold", "waiting": "bold", "done": ""}.get(step.status, MUTED)
    heading = line(step.tool.replace("_", " ").capitalize(), style)
    if step.status not in ("pending", "done"):
        heading.append(f" {_STATUS_WORDS.get(step.status, step.status)}", colour)
    return Block(Group(heading, line(subject, MUTED)) if subject else heading, mark, colour)
