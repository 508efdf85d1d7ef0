"""The real `sayso` command as a child process, and a mock Ollama for it."""

import json
import os
import pty
import queue
import select
import subprocess
import threading
from contextlib import suppress
from http.server import ThreadingHTTPServer

import psutil
from support.engine import NO_EMBEDDER, Events
from support.model_server import FakeModelServer
from support.terminal import SAYSO
from support.waiting import PATIENCE, wait_until

from sayso.core import events as e


class MockOllama(FakeModelServer):
    """Each of `replies` is a text, or a function that gives the lines to stream."""

    def __init__(self):
        super().__init__()
        self.replies = []
        self.add("mock")
        self.routes["/api/chat"] = self._chat
        # Sayso never starts a real Ollama at an address with a path.
        self.routes = {f"/mock{path}": route for path, route in self.routes.items()}
        self.env = {
            "OLLAMA_HOST": f"{self.address}/mock",
            "SAYSO_MODEL": "mock",
            "SAYSO_EMBEDDING_MODEL": NO_EMBEDDER,
            "SAYSO_SPEECH_MODEL": "/no/such/model",
            "HF_HUB_OFFLINE": "1",
        }

    def stop(self):
        self._http.shutdown()
        self._http.server_close()

    def restart(self):
        self._http = ThreadingHTTPServer(self._http.server_address, self._http.RequestHandlerClass)
        self.__enter__()

    @staticmethod
    def line(text, done=False):
        return {"message": {"role": "assistant", "content": text}, "done": done, "eval_count": 3}

    def _chat(self, body):
        if body["model"] not in self.installed:
            return 404, {"error": "not found"}
        reply = self.replies.pop(0) if self.replies and body["options"]["num_predict"] > 1 else "Very well."
        return reply() if callable(reply) else iter([self.line(reply), self.line("", done=True)])


def run(*arguments, cwd, env=None):
    """With no terminal."""
    return subprocess.run(
        [SAYSO, *arguments],
        cwd=cwd,
        env=os.environ | (env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=PATIENCE,
    )


def gone(processes):
    def is_alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return wait_until(lambda: not any(map(is_alive, processes)), f"{processes} to end")


class _Child:
    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def status(self):
        return self.process.wait(PATIENCE)


class OnTerminal(_Child):
    """On a pseudo-terminal, which needs no system program."""

    def __init__(self, *arguments, cwd, env):
        master, slave = pty.openpty()
        self.terminal = os.fdopen(master, "r+b", buffering=0)
        self.shown = b""
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), slave)
        env = os.environ | {"COLUMNS": "120", "LINES": "40", "TERM": "xterm-256color"} | env
        self.process = subprocess.Popen([SAYSO, *arguments], cwd=cwd, env=env, start_new_session=True, **streams)
        os.close(slave)

    def type(self, text):
        self.terminal.write(text.encode())

    def wait_for(self, text):
        def look():
            with suppress(OSError):
                while select.select([self.terminal], [], [], 0)[0] and (more := self.terminal.read(65536)):
                    self.shown += more
            return text.encode() in self.shown

        wait_until(look, repr(text))


class Bridge(_Child):
    def __init__(self, *flags, cwd, env, program=SAYSO):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([program, "bridge", *flags], cwd=cwd, env=os.environ | env, **pipes)
        self._lines = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        for line in self.process.stdout:
            self._lines.put(line)
        self._lines.put(b"")

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send(self, type, **fields):
        self.write(json.dumps({"type": type} | fields).encode() + b"\n")

    def until(self, kind=()):
        """The events up to the next of this kind, or with no kind, to the end of the output."""
        events = Events()
        while line := self._lines.get(timeout=PATIENCE):
            events.append(e.parse_event(line))
            if isinstance(events[-1], kind):
                return events
        assert not kind, f"The bridge ended after {events}"
        return events

    def finish(self, approve=True, until=e.TurnEnded):
        turn = self.until(e.ApprovalRequested | until)
        while isinstance(card := turn[-1], e.ApprovalRequested):
            self.send("decide", id=card.id, approve=approve)
            turn += self.until(e.ApprovalRequested | until)
        return turn

    def ask(self, text, approve=True, until=e.TurnEnded):
        self.send("submit", text=text)
        return self.finish(approve, until)

    def end(self):
        self.process.stdin.close()
        return self.until()
