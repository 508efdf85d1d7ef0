"""A gate with a scripted user, and a view of a folder to compare."""

import os
import stat
import subprocess
import sys

from sayso.core.commands import Decide
from sayso.core.events import ApprovalRequested
from sayso.core.settings import Settings
from sayso.tools.base import Action, Context, Result, threaded, tool
from sayso.tools.builtin import builtin_tools
from sayso.tools.gate import Gate

YES, NO = {"approve": True}, {"approve": False}


@tool(changes=True)
def script(context: Context, code: str) -> Action:
    """Stands in for a command, with no need of a shell or a sandbox."""

    def work(terms):
        subprocess.run([sys.executable, "-S", "-c", f"import os\n{code}"], cwd=context.root, check=True)
        return Result("Ran")

    return Action(
        title="Run a script",
        preview=code,
        preview_kind="command",
        confined=True,
        perform=threaded(work),
        changes="workspace",
        editable="code",
        standing=code,
        can_unconfine=True,
        deadline_s=600,
    )


def as_command(change):
    """A tool that calls `change()`, recorded as a command is."""

    @tool(changes=True)
    def command(context: Context) -> Action:
        def work(terms):
            change()
            return Result("Ran")

        return Action("Run a command", "", "command", True, threaded(work), changes="workspace")

    return command


class User:
    """Answers each card with the next of `answers`, then with yes. A callable is given the card; None waits."""

    def __init__(self, root, **settings):
        self.events, self.answers = [], []
        self.tools = {**builtin_tools(), "script": script}
        self.context = Context(root, Settings(**settings))
        self.gate = Gate(self.context, self.tools, self._receive)

    def _receive(self, event):
        self.events.append(event)
        if isinstance(event, ApprovalRequested):
            answer = self.answers.pop(0) if self.answers else YES
            answer = answer(event) if callable(answer) else answer
            if answer is not None:
                self.gate.decide(Decide(id=event.id, **answer))

    async def run(self, tool, *answers, **arguments):
        self.events, self.answers = [], list(answers)
        return await self.gate.run("step", tool, arguments, self.tools)

    async def command(self, change, *answers):
        self.tools["command"] = as_command(change)
        return await self.run("command", *answers)

    def of_type(self, name):
        return [event for event in self.events if event.type == name]

    @property
    def cards(self):
        return self.of_type("approval_requested")

    @property
    def notes(self):
        return " ".join(self.cards[-1].notes)


def after(change):
    """An answer of yes, given once `change()` has happened behind the card."""

    def answer(card):
        change()
        return YES

    return answer


def fill(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def tree(root):
    """Every path, with its mode and its bytes or target."""
    found = {}
    for folder, folders, files in os.walk(root):
        for path in (root / folder / name for name in folders + files):
            mode = path.lstat().st_mode
            content = os.readlink(path) if stat.S_ISLNK(mode) else path.read_bytes() if stat.S_ISREG(mode) else None
            found[str(path.relative_to(root))] = (mode, content)
    return found
