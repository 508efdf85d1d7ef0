"""What undo, search and diffs cost: python -m benchmarks.files"""

import asyncio
import difflib
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from sayso.core.commands import Decide
from sayso.core.events import ApprovalRequested
from sayso.core.settings import Settings
from sayso.tools.base import Action, Context, Result, threaded, tool
from sayso.tools.builtin import builtin_tools
from sayso.tools.diffs import unified
from sayso.tools.gate import Gate

from .measuring import duration, heading, row, timed
from .workspaces import grow


@tool(changes=True)
def command(context: Context, remove: str = "") -> Action:
    """Recorded as a command is, with no process to start, so that the time is undo's."""

    def work(terms):
        if remove:
            shutil.rmtree(context.root / remove)
        (context.root / "log.txt").write_text(str(time.time_ns()))
        return Result("Done")

    return Action("Run a command", "", "command", True, threaded(work), changes="workspace")


def approving(root):
    """A function that runs a tool through a gate that hears yes, and gives the seconds and the outcome."""
    tools = {**builtin_tools(), "command": command}

    def approve(event):
        if isinstance(event, ApprovalRequested):
            gate.decide(Decide(id=event.id, approve=True))

    gate = Gate(Context(root, Settings()), tools, approve)

    async def run(name, **arguments):
        started = time.perf_counter()
        outcome = await gate.run("step", name, arguments, tools)
        if outcome.status != "done":
            raise SystemExit(outcome.summary)
        return time.perf_counter() - started, outcome

    return run


def program(root, *line):
    """The seconds that a program takes, if it is installed."""
    if shutil.which(line[0]):
        return timed(subprocess.run, line, cwd=root, check=True, stdout=subprocess.DEVNULL)[1]
    return None


def compare(case, seconds, baseline="", baseline_seconds=None):
    row(case, duration(seconds), f"{duration(baseline_seconds)} ({baseline})" if baseline_seconds else "")


async def snapshots(root, count):
    run, git = approving(root), ["git", f"--git-dir={root}-{count}.git", "--work-tree=."]
    program(root, *git, "init", "-q")
    seconds, _ = await run("command")
    compare(f"Added to the first command, {count:,} files", seconds, "git add -A", program(root, *git, "add", "-A"))
    later = statistics.median([(await run("command"))[0] for _ in range(5)])
    compare(f"Added to a later command, {count:,} files", later, "git add -A", program(root, *git, "add", "-A"))


async def searching(root, count):
    seconds, outcome = await approving(root)("search_files", query="find_9999_items")
    if not outcome.summary.startswith("Found 20 results") or "time for" in outcome.summary:
        raise SystemExit(outcome.summary)
    compare(f"Search {count:,} files", seconds, "grep -rniF", program(root, "grep", "-rniF", "find_9999_items", "."))


def diffing():
    old = [f"row {number % 1000}\n" for number in range(100_000)]
    new = [f"changed {number}\n" if number % 1000 == 500 else line for number, line in enumerate(old)]
    ours = timed(unified, "file", "".join(old), "".join(new))[1]
    compare(
        "Diff 100,000 lines, 100 changed",
        ours,
        "difflib, first fifth only",
        timed(list, difflib.unified_diff(old[:20_000], new[:20_000]))[1],
    )
    compare("Diff 100,000 lines, all changed", timed(unified, "file", "".join(old), "".join(old).upper())[1])


async def main(scratch):
    os.environ["SAYSO_HOME"] = str(scratch / "home")
    root = scratch / "workspace"
    heading("Case", "Sayso", "Baseline")
    grow(root, 0, 2000)
    await snapshots(root, 2000)
    grow(root, 2000, 10_000)
    await searching(root, 10_000)
    grow(root, 10_000, 20_000)
    os.environ["SAYSO_HOME"] = str(scratch / "another home")
    await snapshots(root, 20_000)
    run = approving(root)
    await run("command")
    compare("Undo a change to one file", (await run("undo"))[0])
    await run("command", remove="package0")
    compare("Undo the removal of 1,000 files", (await run("undo"))[0])
    grow(root, 20_000, 100_000)
    await searching(root, 100_000)
    diffing()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(Path(folder).resolve()))
