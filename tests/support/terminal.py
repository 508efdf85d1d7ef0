"""A real terminal: a private tmux server with one pane.

with Terminal([SAYSO], cwd=workspace, env=sound.env) as terminal:
    terminal.wait_for("Transcript")
    terminal.type("hello")
    terminal.press("Enter")
"""

import os
import re
import secrets
import subprocess
import sys
from pathlib import Path

from support.waiting import PATIENCE, wait_until

SAYSO = str(Path(sys.executable).with_name("sayso"))


class Terminal:
    def __init__(self, command, *, cwd=None, env=None, size=(120, 36)):
        self._name = f"sayso-test-{secrets.token_hex(4)}"
        self._env = os.environ | {"LANG": "C.UTF-8"} | (env or {})
        self._env.pop("TMUX", None)
        self._start = ["new-session", "-d", "-x", size[0], "-y", size[1], "-c", cwd or os.getcwd(), "env", *command]

    def __enter__(self):
        self.tmux("start-server", ";", "set", "-g", "remain-on-exit", "on", ";", *self._start)
        self.socket = self._show("socket_path")
        # With this in its environment, a program's own tmux commands reach this server.
        self.env = {"TMUX": f"{self.socket},0,0"}
        return self

    def __exit__(self, *_):
        self.tmux("kill-server")
        Path(self.socket).unlink(missing_ok=True)

    def tmux(self, *arguments):
        command = ["tmux", "-u", "-L", self._name, "-f", os.devnull, *map(str, arguments)]
        return subprocess.check_output(command, env=self._env, encoding="utf-8", timeout=PATIENCE)

    def press(self, *keys):
        """Keys by their tmux names: Space, Enter, Tab, Escape, C-q, y."""
        self.tmux("send-keys", *keys)

    def type(self, text):
        self.tmux("send-keys", "-H", *(f"{byte:x}" for byte in text.encode()))

    def screen(self):
        return self.tmux("capture-pane", "-p", "-J")

    def wait_for(self, pattern, timeout=PATIENCE):
        """The screen, once this regular expression matches on it, in any case."""
        self._wait(lambda: re.search(pattern, self.screen(), re.IGNORECASE), repr(pattern), timeout)
        return self.screen()

    def wait_for_exit(self, timeout=PATIENCE):
        def status():
            # tmux can miss the signal that a pane has ended. Another child's end makes it look again.
            # In the background, since it can miss that child's end too.
            self.tmux("run-shell", "-b", "true")
            return self._show("pane_dead_status")

        return int(self._wait(status, "the command to end", timeout))

    def _wait(self, condition, what, timeout):
        try:
            return wait_until(condition, what, timeout)
        except AssertionError as error:
            raise AssertionError(f"{error}. The screen:\n{self.screen()}") from None

    def _show(self, variable):
        return self.tmux("display-message", "-p", f"#{{{variable}}}").strip()
