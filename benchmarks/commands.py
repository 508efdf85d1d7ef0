"""What confinement, long output and the workspace index cost, each beside the plain way of doing it."""

import asyncio
import os
import statistics
import subprocess
import tempfile
import time
import tracemalloc
from contextlib import suppress
from functools import partial
from pathlib import Path

from sayso.core.settings import Settings
from sayso.tools.base import Context, Terms
from sayso.tools.confinement.sandbox import choose
from sayso.tools.extensions.load import load_extensions
from sayso.tools.index import scan_paths
from sayso.tools.shell import run_command

from .measuring import duration, heading, median_seconds, row
from .workspaces import grow


def median_time(work, runs):
    return duration(median_seconds(work, runs))


async def perform(context, command, unconfined=False, show=lambda _: None):
    result = await run_command.prepare(context, {"command": command}).perform(Terms(show, 60, unconfined))
    assert result.status == "done", result


async def stopping(context):
    started = asyncio.Event()
    task = asyncio.create_task(perform(context, "trap '' TERM; yes", show=lambda _: started.set()))
    await started.wait()
    pressed = time.perf_counter()
    task.cancel()
    with suppress(asyncio.CancelledError):
        await task
    return time.perf_counter() - pressed


def commands(context):
    def ours(command, unconfined=False):
        return lambda: asyncio.run(perform(context, command, unconfined))

    def plain(command):
        return lambda: subprocess.run(["sh", "-c", command], capture_output=True, check=True)

    yield "Choosing the sandbox, once", median_time(choose, 1), ""
    yield "Preparing a card", median_time(lambda: run_command.prepare(context, {"command": "true"}), 50), ""
    baseline = f"{median_time(plain('true'), 20)} (sh)"
    box = choose().sandbox
    yield f"`true` under {box.name if box else 'no sandbox'}", median_time(ours("true"), 20), baseline
    yield "`true` unconfined", median_time(ours("true", unconfined=True), 20), baseline
    for megabytes in (10, 100):
        command = f"yes 'a line of some build log' | head -c {megabytes * 10**6}"
        tracemalloc.start()
        ours(command)()
        peak = tracemalloc.get_traced_memory()[1] / 10**6
        tracemalloc.stop()
        cost = f"{median_time(ours(command), 3)}, {peak:.1f} MB allocated at most"
        yield f"{megabytes} MB of output", cost, f"{median_time(plain(command), 3)} (sh, captured)"
    seconds = statistics.median(asyncio.run(stopping(context)) for _ in range(5))
    yield "Stopping a command that ignores SIGTERM", duration(seconds), ""
    yield "Loading no extensions", median_time(lambda: asyncio.run(load_extensions(context.settings, print)), 5), ""


def indexes(root):
    patterns = [pattern for n in range(25) for pattern in (f"*.x{n}", f"out{n}/", f"/gen{n}/*", f"**/tmp{n}/*.o")]
    (root / ".gitignore").write_text("\n".join(patterns))
    for first, count in ((0, 10_000), (10_000, 100_000)):
        grow(root, first, count)
        assert len(scan_paths(root).files) == count + 1
        baseline = f"{median_time(lambda: list(os.walk(root)), 3)} (os.walk)"
        yield f"Index of {count:,} files, 100 ignore patterns", median_time(partial(scan_paths, root), 3), baseline


def main():
    with tempfile.TemporaryDirectory() as name:
        top = Path(name).resolve()
        os.environ.update(SAYSO_HOME=str(top / "home"), XDG_CACHE_HOME=str(top / "cache"))
        root = top / "workspace"
        root.mkdir()
        heading("Work", "Sayso", "Baseline")
        for cells in (*commands(Context(root, Settings())), *indexes(root)):
            row(*cells)


if __name__ == "__main__":
    main()
