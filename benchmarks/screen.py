"""The app in a pseudo-terminal: first frame, key to paint under load, bytes sent, a large diff, and memory.

Launches are those of the real command. The rest use the real app on a scripted engine, so that only the screen
is measured. Run: python -m benchmarks.screen
"""

import contextlib
import fcntl
import itertools
import os
import pty
import select
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import threading
import time
from pathlib import Path

import psutil
from support.terminal import SAYSO

from .measuring import compile_source, duration, heading, row

SCRIPTED = [sys.executable, "-m", "benchmarks.screen", "--scripted"]
MODEL = os.environ.get("SAYSO_MODEL") or "hub:HuggingFaceTB/SmolLM2-1.7B-Instruct"
BARE_TEXTUAL = """
from textual.app import App
from textual.widgets import Static, TextArea
class Bare(App):
    def compose(self): return [Static("Transcript"), TextArea()]
Bare().run()
"""
PARAGRAPH = "The **quick** brown fox reads `notes.md`, 然后写下摘要。 " * 6 + "\n\n```python\nprint(1 + 2)\n```\n\n"


class Terminal:
    def __init__(self, command, home, cwd=None, **variables):
        self.master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 140, 0, 0))
        env = os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor", "SAYSO_HOME": home} | variables
        self.started = time.perf_counter()
        self.process = subprocess.Popen(command, stdin=slave, stdout=slave, stderr=slave, env=env, cwd=cwd)
        os.close(slave)

    def read(self, seconds, until=None):
        seen, deadline = b"", time.perf_counter() + seconds
        while (left := deadline - time.perf_counter()) > 0:
            if select.select([self.master], [], [], left)[0]:
                seen += os.read(self.master, 1 << 16)
                if until and until.encode() in seen:
                    return seen
        if until:
            raise TimeoutError(f"{until!r} never appeared; the end was {seen[-500:]!r}")
        return seen

    def time_to(self, keys, shown):
        started = time.perf_counter()
        os.write(self.master, keys.encode())
        self.read(60, until=shown)
        return time.perf_counter() - started

    def close(self):
        os.write(self.master, b"\x11")
        # Reading fails once the app has gone.
        with contextlib.suppress(OSError):
            self.read(10)
        self.process.kill()
        self.process.wait()
        os.close(self.master)


def launched(command, home, workspace):
    return contextlib.closing(Terminal(command, home, workspace, SAYSO_MODEL=MODEL))


def launch_to(shown, command, home, workspace):
    times = []
    for _ in range(5):
        with launched(command, home, workspace) as terminal:
            terminal.read(30, until=shown)
            times.append(time.perf_counter() - terminal.started)
    return duration(statistics.median(times))


def converse(home, workspace, turns):
    from sayso.core.settings import Settings
    from sayso.memory.conversations import Conversations
    from sayso.memory.database import Database

    with contextlib.closing(Database(Path(home, "memory.db"))) as database:
        conversations = Conversations(database, Settings(), lambda: workspace, print, lambda _: None)
        for event in itertools.chain.from_iterable(map(turn, range(turns))):
            conversations.record(event)


def turn(number):
    from sayso.core import events

    yield events.TurnStarted(text=f"request {number}", role="coder")
    yield events.ToolOutput(id=str(number), text=f"a line of output from turn {number}\n" * 50)
    yield events.Text(delta=f"{PARAGRAPH}answered-{number}")
    yield events.TurnEnded(status="done")


def launches(home, workspace):
    yield "First frame of `sayso`", launch_to("Transcript", [SAYSO], home, workspace), "500 ms"
    bare = [sys.executable, "-c", BARE_TEXTUAL]
    yield "First frame of a bare Textual text box", launch_to("Transcript", bare, home, workspace), ""
    converse(home, workspace, 2000)
    yield "Launch to a conversation of 2,000 turns", launch_to("answered-1999", [SAYSO], home, workspace), "1 s"
    with launched([SAYSO], home, workspace) as terminal:
        terminal.read(30, until="answered-1999")
        terminal.time_to("!echo $((6 * 7))\r", "approve")
        yield "Launch to a first card, typed at once", duration(time.perf_counter() - terminal.started), ""
        terminal.time_to("n", "Denied")
        yield "Open the history, with those 2,000 turns", duration(terminal.time_to("\x1bOQ", "2,001 turns")), ""


def key_to_paint(terminal, load):
    terminal.time_to(f"{load}\r", "Working")
    terminal.read(2)
    times = []
    for letter in "αβγδεζηθικλμνξοπρστυφχψωабвгдежзийклмноп":
        times.append(terminal.time_to(letter, letter))
        terminal.read(0.07)
    terminal.time_to("\x03\x03", "Stopped")
    return f"{duration(statistics.median(times))}, 95th percentile {duration(statistics.quantiles(times, n=20)[-1])}"


def under_load(home):
    with contextlib.closing(Terminal(SCRIPTED, home, SSH_CONNECTION="benchmark")) as terminal:
        terminal.read(30, until="scripted")
        terminal.read(1)
        yield "Sent in 5 s idle, over SSH", f"{len(terminal.read(5))} bytes", "0"
        terminal.time_to(" ", "listening")
        yield "Sent while recording", f"{len(terminal.read(5)) / 5000:.1f} KB/s", "30 KB/s"
        terminal.time_to("\x1b", "Stopped")
        yield "Key to paint, reply at 200 words a second", key_to_paint(terminal, "reply"), "50 ms"
        yield "Key to paint, output at 10 MB a second", key_to_paint(terminal, "output"), "50 ms"
        for lines in (2_000, 100_000):
            shown = terminal.time_to(f"diff {lines}\r", "more below") + terminal.time_to("\x1b[F", "the end")
            yield f"Show a diff of {lines:,} lines, then its end", duration(shown), ""
            terminal.time_to("\x1b", "Stopped")
        sizes = []
        for count in (100, 500):
            terminal.time_to(f"turns {count}\r", f"finished-{count}")
            sizes.append(psutil.Process(terminal.process.pid).memory_info().rss / 1e6)
        yield "Memory after 100 turns, and 500 more", f"{sizes[0]:.0f} MB, {sizes[1]:.0f} MB", "flat"


def scripted():
    os.environ["TEXTUAL_DISABLE_KITTY_KEY"] = "1"
    from sayso.core import commands, events
    from sayso.core.settings import Settings
    from sayso.tui.app import SaysoApp

    stop = threading.Event()

    def paced(stream, seconds):
        for event in stream:
            if stop.wait(seconds):
                return
            app.receive(event)

    def speech():
        yield events.Microphone(state="recording", name="laptop (ssh)")
        for tick in itertools.count():
            yield events.Level(level=tick * 7 % 10 / 10, speech=True)
            if tick % 10 == 0:
                yield events.Heard(text="some more words " * (tick // 10), final=False)

    def answer(text):
        app.receive(events.TurnStarted(text=text, role="coder"))
        match text.split():
            case ["reply"]:
                paced((events.Text(delta=f"{word} ") for word in itertools.cycle(PARAGRAPH.split(" "))), 0.005)
            case ["output"]:
                chunks = (f"{number:9} {'x' * 40}\n" * 1000 for number in itertools.count())
                paced((events.ToolOutput(id="flood", text=chunk) for chunk in chunks), 0.005)
            case ["diff", lines]:
                diff = "+value = compute(value, 1)\n" * int(lines) + "+the end"
                about = {"step": "1", "tool": "write_file", "arguments": {}, "title": "Write", "confined": True}
                app.receive(events.ApprovalRequested(id=lines, preview=diff, preview_kind="diff", **about))
            case [_, count]:
                paced((event for number in range(int(count)) for event in turn(number)), 0.01)
                app.receive(events.Notice(message=f"finished-{count}"))

    def send(command):
        if isinstance(command, commands.Interrupt):
            stop.set()
            app.receive(events.Microphone(state="closed", name="laptop (ssh)"))
            app.receive(events.TurnEnded(status="interrupted"))
            return
        stop.clear()
        is_talk = isinstance(command, commands.StartRecording)
        work = (lambda: paced(speech(), 0.05)) if is_talk else (lambda: answer(command.text))
        threading.Thread(target=work, daemon=True).start()

    app = SaysoApp(Settings(), send, lambda: None)
    app.receive(events.Ready())
    app.receive(events.ModelChanged(model="scripted"))
    app.run()


def main():
    compile_source()
    heading("The screen, at 140x40", "Measured", "Target")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home, tempfile.TemporaryDirectory() as workspace:
        for cells in itertools.chain(launches(home, os.path.realpath(workspace)), under_load(home)):
            row(*cells)


if __name__ == "__main__":
    scripted() if "--scripted" in sys.argv else main()
