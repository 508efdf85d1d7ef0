"""Each feature through the real command: `run`, the bridge and the subcommands, on an input and on ten times that."""

import argparse
import json
import os
import pty
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil
from support.speech import synthesize, write_wav
from support.terminal import SAYSO

from .bridge import PATIENCE_S, Bridge, environment
from .measuring import compile_source, duration, heading, median_seconds, row
from .memory import sentence
from .workspaces import grow

SCALES = (1, 10)
SEARCH = "search for find_9999_items"


def sayso(home, root, *arguments, shows=""):
    """The seconds that the command takes on a terminal, where every question is answered yes."""
    ours, theirs = pty.openpty()
    began, seen = time.perf_counter(), bytearray()
    ends = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen([SAYSO, *map(str, arguments)], cwd=root, env=environment(home), **ends) as process:
        os.close(theirs)
        # Reading fails once the command has gone.
        with suppress(OSError):
            while chunk := os.read(ours, 1 << 16):
                seen += chunk
                if b"[y/N" in chunk:
                    os.write(ours, b"y\n")
    os.close(ours)
    if process.returncode or shows.encode() not in seen:
        sys.exit(f"sayso {' '.join(map(str, arguments))} went wrong:\n{seen[-1000:].decode(errors='replace')}")
    return time.perf_counter() - began


def turn(bridge, text, shows=""):
    answer = bridge.type(text)
    if answer.ending["status"] != "done" or shows not in answer.output + answer.reply:
        sys.exit(f"{text} went wrong: {answer.of('notice')} {answer.reply}")
    return answer.seconds


def scaled(title, work):
    row(title, *(duration(work(scale)) for scale in SCALES))


def write_lines(file, count):
    file.write_text("".join(f"line {number}\n" for number in range(count)) + "colour = amber\n")
    return file.name


def recolour(root, scale):
    return f"change amber to green in {write_lines(root / 'long.txt', 10_000 * scale)}"


def flood(megabytes):
    return f"!yes 'a line of some build log' | head -c {megabytes * 10**6}"


def start_up(home, root):
    def bridge(ready):
        with closing(Bridge(root)) as bridge:
            return ready(bridge) - bridge.started_at

    heading("Start-up", "Time")
    row("Python alone", duration(median_seconds(lambda: subprocess.run([sys.executable, "-c", ""], check=True), 5)))
    row("`sayso --help`", duration(statistics.median(sayso(home, root, "--help", shows="bridge") for _ in range(5))))
    file = write_lines(root / "short.txt", 1)
    for title, request, shows in (
        ("a command", "!echo $((6 * 7))", "42"),
        ("a plain request", f"read {file}", "amber"),
        ("a request in other words", f"I wonder what is written in {file}", "amber"),
    ):
        row(
            f"`sayso run`, {title}, to its end",
            duration(sayso(home, root, "run", "--role=coder", request, shows=shows)),
        )
    row("Bridge: a first card", duration(bridge(lambda bridge: bridge.type(f"read {file}").cards[0]["at"])))
    row("Bridge: everything warm", duration(bridge(lambda bridge: bridge.until("ready")[-1]["at"])))


def subcommands(home, root):
    def run(*arguments, shows=""):
        return sayso(home, root, *arguments, shows=shows)

    def read(scale):
        return run("run", f"read {write_lines(root / 'long.txt', 10_000 * scale)}", shows="line 9")

    def edit(scale):
        return run("run", "--role=coder", recolour(root, scale), shows="+colour = green")

    def undo(scale):
        grow(root / "old", 0, 100 * scale)
        run("run", "--role=coder", "!rm -r old")
        seconds = run("undo")
        (root / "old").rename(root / f"restored{scale}")
        return seconds

    def import_memories(scale):
        lines = (json.dumps({"text": sentence()}) + "\n" for _ in range(100 * scale))
        (root / "memories.jsonl").write_text("".join(lines), encoding="utf-8")
        return sayso(home / str(scale), root, "memory", "import", "memories.jsonl")

    def transcribe(scale):
        speech = synthesize("The last train had left before we reached the station.") * scale
        return run("transcribe", write_wav(root / "speech.wav", speech), shows="station")

    heading("Commands, from start to exit", "Usual", "Ten times that")
    scaled("`run`: read 10,000 lines", read)
    scaled("`run`: edit a file of 10,000 lines", edit)
    scaled("`run`: 10 MB of output", lambda scale: run("run", "--role=coder", flood(10 * scale), shows="build log"))
    scaled("`undo`: the removal of 100 files", undo)
    scaled("`memory import`: 100", import_memories)
    scaled("`memory search`: among 100", lambda s: sayso(home / str(s), root, "memory", "search", "fix", shows="fix"))
    scaled("`transcribe`: one sentence", transcribe)


def bridged(_, root):
    def undo(scale):
        grow(root / "old", 0, 100 * scale)
        turn(bridge, "!rm -r old")
        seconds = turn(bridge, "/undo")
        (root / "old").rename(root.with_name(f"restored{scale}"))
        return seconds

    def complete():
        assert bridge.ask("complete", "completions", word="@file9999")["items"]

    def in_a_large_workspace(scale):
        grow(large := root.with_name(f"large{scale}"), 0, 10_000 * scale)
        turn(bridge, f"/cd {large}")
        entered = time.perf_counter()
        while not bridge.ask("complete", "completions", word="@file9999")["items"]:
            assert time.perf_counter() < entered + PATIENCE_S
            time.sleep(0.05)
        yield "Entering 10,000 files, until names complete", time.perf_counter() - entered
        yield "Completing a name among 10,000", median_seconds(complete, 9)
        yield "Searching 10,000 files, just after entering", turn(bridge, SEARCH, "file9999.py")
        yield "Reading one of 10,000 files", turn(bridge, "read file9999.py", "find_9999_items")
        yield "Searching 10,000 files again", statistics.median(turn(bridge, SEARCH, "file9999.py") for _ in range(3))
        yield "`run`, cold: searching 10,000 files", sayso(bridge.home, large, "run", SEARCH, shows="file9999.py")

    def after_turns(count):
        seconds = statistics.median(turn(bridge, "read short.txt", "amber") for _ in range(count))
        megabytes = psutil.Process(bridge.process.pid).memory_info().rss / 1e6
        return duration(seconds), f"{megabytes:.0f} MB", duration(sayso(bridge.home, root, "history", shows="short"))

    with closing(Bridge(root)) as bridge:
        bridge.until("ready")
        bridge.send("switch_role", role="coder")
        heading("The bridge, warm", "Usual", "Ten times that")
        write_lines(root / "short.txt", 1)
        titles = ("A turn, over 50 turns", "Memory in use after 50 turns", "`sayso history` after 50 turns")
        for cells in zip(titles, after_turns(50), after_turns(450), strict=True):
            row(*cells)
        scaled("Read 10,000 lines", lambda s: turn(bridge, f"read {write_lines(root / 'long.txt', 10_000 * s)}"))
        scaled("Edit a file of 10,000 lines", lambda scale: turn(bridge, recolour(root, scale)))
        scaled("10 MB of output", lambda scale: turn(bridge, flood(10 * scale), "build log"))
        scaled("Undo the removal of 100 files", undo)
        for (title, usual), (_, larger) in zip(*[list(in_a_large_workspace(scale)) for scale in SCALES], strict=True):
            row(title, duration(usual), duration(larger))


def main():
    parts = {"start": start_up, "commands": subcommands, "bridge": bridged}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    compile_source()
    # Whatever set-up has not yet made, such as what is learned from the examples, is no part of any figure.
    with tempfile.TemporaryDirectory() as empty, closing(Bridge(empty)) as bridge:
        bridge.until("ready")
    for part in parser.parse_args().only:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            (root := Path(scratch, "workspace")).mkdir()
            parts[part](Path(scratch, "home"), root)


if __name__ == "__main__":
    main()
