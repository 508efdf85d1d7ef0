"""A client of the real `sayso bridge`."""

import base64
import json
import os
import queue
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass

from support.terminal import SAYSO

from sayso.agents.models.catalog import COMPACT

MODEL = os.environ.get("SAYSO_MODEL") or COMPACT.name
PATIENCE_S = 180
CHUNK_S = 0.04


class NoAnswerError(Exception):
    pass


@dataclass
class Answer:
    """The events of one turn. Each has `at`, the moment that it came."""

    asked_at: float
    events: list[dict]

    def of(self, kind):
        return [event for event in self.events if event["type"] == kind]

    @property
    def reply(self):
        return "".join(event["delta"] for event in self.of("text"))

    @property
    def output(self):
        return "".join(event["text"] for event in self.of("tool_output"))

    @property
    def cards(self):
        return self.of("approval_requested")

    @property
    def ending(self):
        return self.events[-1]

    @property
    def seconds(self):
        return self.ending["at"] - self.asked_at

    @property
    def first_result_s(self):
        """An action is timed to its card, whatever was said before it; anything else to its first word."""
        words = [event for event in self.of("text") if event["delta"].strip()]
        return (self.cards or words or [self.ending])[0]["at"] - self.asked_at


def environment(home, **variables):
    return os.environ | {"SAYSO_HOME": str(home), "SAYSO_MODEL": MODEL} | variables


def in_real_time(pcm):
    """Base64 chunks of 16 kHz s16le sound, each with the seconds from the start at which a microphone would have it."""
    size = round(CHUNK_S * 32_000)
    for start in range(0, len(pcm), size):
        yield min(start + size, len(pcm)) / 32_000, base64.b64encode(pcm[start : start + size]).decode()


class Bridge:
    """It starts with a home of its own, and so with no settings and no memory."""

    def __init__(self, workspace, **variables):
        self._stack = ExitStack()
        self.home = self._stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        self._events = queue.SimpleQueue()
        self.started_at = time.perf_counter()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen(
            [SAYSO, "bridge"], cwd=workspace, env=environment(self.home, **variables), **pipes
        )
        threading.Thread(target=self._listen, daemon=True).start()

    def close(self):
        with suppress(OSError, subprocess.TimeoutExpired):
            self.process.stdin.close()
            self.process.wait(10)
        self.process.kill()
        self.process.wait()
        self._stack.close()

    def send(self, command, /, **fields):
        try:
            self.process.stdin.write(json.dumps({"type": command, **fields}).encode() + b"\n")
            self.process.stdin.flush()
        except BrokenPipeError:
            raise NoAnswerError("the bridge has ended") from None

    def until(self, kind):
        """The events up to and including the next of this kind. Confined actions are approved, and others denied."""
        events = []
        while not events or events[-1]["type"] != kind:
            try:
                event = self._events.get(timeout=PATIENCE_S)
            except queue.Empty:
                event = None
            if not event:
                raise NoAnswerError(f"the bridge sent no {kind}")
            if event["type"] == "approval_requested":
                self.send("decide", id=event["id"], approve=event["confined"])
            events.append(event)
        return events

    def ask(self, command, answer, /, **fields):
        self.send(command, **fields)
        return self.until(answer)[-1]

    def type(self, text):
        return self._turn("submit", text=text)

    def say(self, pcm):
        """Stream the sound as a microphone would, and release the key at its end."""
        began = time.perf_counter()
        for due, chunk in in_real_time(pcm):
            time.sleep(max(began + due - time.perf_counter(), 0))
            self.send("audio", pcm=chunk)
        return self._turn("audio_end")

    def _turn(self, command, **fields):
        asked_at = time.perf_counter()
        self.send(command, **fields)
        return Answer(asked_at, self.until("turn_ended"))

    def _listen(self):
        try:
            with self.process.stdout as lines:
                for line in lines:
                    self._events.put({"at": time.perf_counter(), **json.loads(line)})
        finally:
            self._events.put(None)
