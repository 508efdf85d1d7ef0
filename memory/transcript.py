"""A stored turn, read back: its actions, its gist as a memory, and its Markdown."""

import re
from dataclasses import dataclass
from datetime import datetime

from ..core import events as e

# A turn's memory is its request, then a line that starts with each of these.
DID = "\nDid: "
REPLIED = "\nReplied: "
# What stands in for a line that was forgotten.
FORGOTTEN = "[forgotten]"


@dataclass
class Action:
    proposed: str
    preview: str = ""
    decision: str = "unanswered"
    status: str = "not run"
    summary: str = ""
    output: str = ""

    @property
    def outcome(self) -> str:
        return f"{self.status}: {self.summary}" if self.summary else self.status


@dataclass
class Turn:
    number: int
    created: datetime
    text: str
    role: str
    events: list[e.Event]

    @property
    def reply(self) -> str:
        return "".join(event.delta for event in self.events if isinstance(event, e.Text)).strip()

    @property
    def actions(self) -> list[Action]:
        actions: dict[str, Action] = {}
        for event in self.events:
            match event:
                case e.ApprovalRequested():
                    named = event.preview_kind == "command" and event.preview not in event.title
                    title = f"{event.title}: {shortened(event.preview, 120)}" if named else event.title
                    actions[event.id] = Action(title, event.preview)
                case e.ApprovalResolved() if event.id in actions:
                    actions[event.id].decision = "approved" if event.approved else "denied"
                case e.ToolStarted():
                    actions.setdefault(
                        event.id, Action(event.title, decision="standing approval")
                    ).status = "unfinished"
                case e.ToolOutput() if event.id in actions:
                    actions[event.id].output += event.text
                case e.ToolFinished() if event.id in actions:
                    actions[event.id].status, actions[event.id].summary = event.status, event.summary
                case _:
                    pass
        return list(actions.values())

    def gist(self, *, with_reply: bool) -> str:
        done = [
            action.proposed if action.status == "done" else f"{action.proposed} ({action.status})"
            for action in self.actions
        ]
        reply = self.reply if with_reply else ""
        lines = [("", self.text, 2000), (DID, "; ".join(done), 400), (REPLIED, reply, 400)]
        return "".join(label + shortened(text, longest) for label, text, longest in lines if text)

    def markdown(self) -> str:
        parts = [f"## {self.created:%Y-%m-%d %H:%M}, {self.role}", re.sub("(?m)^", "> ", self.text)]
        for action in self.actions:
            parts.append(f"**{action.proposed}** ({action.decision}; {action.outcome})")
            parts += [_fenced(text) for text in (action.preview, action.output) if text]
        return "\n\n".join([*parts, self.reply]).strip() + "\n"


def without_reply(gist: str) -> str:
    return gist.partition(REPLIED)[0]


def request_of(gist: str) -> str:
    return without_reply(gist).partition(DID)[0]


def shortened(text: str, longest: int) -> str:
    """On one line."""
    text = " ".join(text.split())
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text.rstrip()}\n{fence}"
