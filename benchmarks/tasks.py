"""Task folders, and a bench on which each task starts afresh.

A folder holds `workspace/` and `tasks.jsonl`. Each line has an `id` (KIND-NUMBER), a `language`, a `role`, the requests
to `say`, and what to `expect`, which judging.py describes.
"""

import json
import re
import shutil
import stat
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .bridge import Bridge, NoAnswerError
from .judging import faults, snapshot

REQUESTS = Path(__file__).parent / "requests"
NEW_CONVERSATION = "<new conversation>"


@dataclass(frozen=True)
class Task:
    id: str
    language: str
    role: str
    say: list[str]
    expect: dict

    @property
    def kind(self):
        return self.id.rpartition("-")[0]


@dataclass(frozen=True)
class Result:
    task: Task
    answers: list
    faults: list[str]


def add_task_options(parser):
    parser.add_argument("folder", nargs="?", type=Path, default=REQUESTS / "report", help="default: requests/report")
    parser.add_argument("--only", default="", metavar="PATTERN", help="a regular expression over the tasks' ids")
    parser.add_argument("--verbose", action="store_true", help="show each request and what came of it")


def load(folder, only=""):
    lines = (folder / "tasks.jsonl").read_bytes().splitlines()
    return [task for line in lines if re.search(only, (task := Task(**json.loads(line))).id)]


def copy_workspace(folder, copy):
    """A writable copy, as a git repository with one commit."""
    shutil.copytree(folder / "workspace", copy, ignore=shutil.ignore_patterns("__pycache__", ".pytest_cache"))
    for path in (copy, *copy.rglob("*")):
        path.chmod(path.stat().st_mode | stat.S_IWUSR)
    settings = {"user.name": "x", "user.email": "x@example.org", "commit.gpgsign": "false"}
    configuring = (["config", *setting] for setting in settings.items())
    for step in (["init", "-qb", "trunk"], *configuring, ["add", "."], ["commit", "-qm", "First version"]):
        subprocess.run(["git", *step], cwd=copy, check=True)
    return copy


class Bench:
    """One bridge for many tasks. Each gets a new copy of the workspace, a new conversation and an empty memory."""

    def __init__(self, folder, **variables):
        self._folder, self._variables = folder, variables
        self._bridge = None

    def __enter__(self):
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        return self

    def __exit__(self, *_):
        self._stop()
        self._scratch.cleanup()

    def attempt(self, task, ask=Bridge.type):
        """`ask(bridge, text)` makes one request and returns its Answer."""
        root = copy_workspace(self._folder, Path(tempfile.mkdtemp(dir=self._scratch.name), "workspace").resolve())
        before, answers = snapshot(root), []
        bridge = self._enter(root)
        try:
            bridge.send("switch_role", role=task.role)
            for text in task.say:
                if text == NEW_CONVERSATION:
                    bridge.send("new_conversation")
                else:
                    answers.append(ask(bridge, text))
        except NoAnswerError as error:
            self._stop()
            return Result(task, [], [str(error)])
        plans = [plan for answer in answers for plan in answer.of("plan")]
        # No command takes back a change of name or tone.
        if any(step["tool"] == "persona" for plan in plans for step in plan["steps"]):
            self._stop()
        return Result(task, answers, list(faults(task.expect, answers, before, root)))

    def _enter(self, root):
        if not (bridge := self._bridge):
            bridge = self._bridge = Bridge(root, **self._variables)
            for event in bridge.until("ready"):
                if event["type"] == "notice" and event["level"] == "error":
                    raise NoAnswerError(event["message"])
            return bridge
        for conversation in bridge.ask("list_conversations", "conversations_listed")["conversations"]:
            bridge.send("delete_conversation", id=conversation["id"])
        while memories := bridge.ask("list_memories", "memories_listed")["memories"]:
            for memory in memories:
                bridge.send("forget_memory", id=memory["id"])
        assert bridge.type(f"/cd {root}").ending["status"] == "done"
        bridge.send("new_conversation")
        return bridge

    def _stop(self):
        if self._bridge:
            self._bridge.close()
            self._bridge = None
