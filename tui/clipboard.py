"""Putting text on the clipboard of the machine that the user sits at."""

import contextlib
import os
import subprocess
from functools import partial

from textual.app import App


def copy(app: App[None], text: str) -> None:
    # A file's name may hold bytes that are no text, and failing to encode them would end the app.
    text = text.encode(errors="replace").decode()
    app.copy_to_clipboard(text)
    if "TMUX" in os.environ:
        app.run_worker(partial(_through_tmux, text), thread=True)


def _through_tmux(text: str) -> None:
    # By default tmux drops a program's OSC 52, but it sends its own when asked.
    with contextlib.suppress(OSError, subprocess.TimeoutExpired):
        subprocess.run(["tmux", "load-buffer", "-w", "-"], input=text.encode(), capture_output=True, timeout=5)
