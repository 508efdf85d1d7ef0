"""Putting text on a clipboard, in a tmux pane or in the focused window. It never presses Enter."""

import asyncio
import base64
import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile

from ..core.errors import SaysoError
from ..core.events import Clipboard, Emit

CLIPBOARD = "clipboard"
DEADLINE_S = 10

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


async def deliver(text: str, target: str, emit: Emit) -> None:
    """From the app, to CLIPBOARD or a tmux pane."""
    if target == CLIPBOARD:
        emit(Clipboard(text=_pasteable(text)))
    else:
        await to_pane(text, target)


async def find_pane(pane: str) -> str:
    """The id of a tmux pane, which goes on naming it when panes are renumbered."""
    try:
        # Of the commands that change nothing, this one refuses a missing pane; display-message would pick another.
        await _run("tmux", "send-keys", "-t", pane.rstrip(";"))
        return await _run("tmux", "display-message", "-p", "-t", pane.rstrip(";"), "#{pane_id}")
    except SaysoError as error:
        raise SaysoError(
            error.problem, "Name a pane such as %3 or work:1.0; `tmux list-panes -a` lists them."
        ) from error


async def to_pane(text: str, pane: str) -> None:
    pane = await find_pane(pane)
    buffer = f"sayso-{secrets.token_hex(4)}"
    if line := _one_line(text):
        gap = " " if await _follows_a_word(pane) else ""
        await _run("tmux", "load-buffer", "-b", buffer, "-", text=gap + line)
        await _run("tmux", "paste-buffer", "-d", "-p", "-b", buffer, "-t", pane)


async def to_clipboard(text: str) -> None:
    """From a shell or a hotkey: the desktop's clipboard, or the terminal's where there is no desktop."""
    text = _pasteable(text)
    if command := _desktop_copier():
        await _run(*command, text=text)
    elif "TMUX" in os.environ:
        # By default tmux ignores a program's OSC 52, but sends its own.
        await _run("tmux", "load-buffer", "-w", "-", text=text)
    else:
        try:
            with open("/dev/tty", "wb") as terminal:
                terminal.write(b"\x1b]52;c;" + base64.b64encode(text.encode()) + b"\a")
        except OSError as error:
            raise SaysoError("There is no clipboard to use.", "Install wl-clipboard or xclip.") from error


def check_window() -> None:
    _typist()


async def to_window(text: str) -> None:
    line = _one_line(text)
    match _typist():
        case "osascript":
            # AppleScript can only type what the keyboard layout has, so the text is pasted.
            await _run("env", "LC_ALL=en_US.UTF-8", "pbcopy", text=line)
            await _run("osascript", "-e", 'tell application "System Events" to keystroke "v" using command down')
        case "wtype":
            await _run("wtype", "-", text=line)
        case "ydotool":
            await _run("wl-copy", text=line)
            # Ctrl+V, as key codes going down and up.
            await _run("ydotool", "key", "29:1", "47:1", "47:0", "29:0")
        case _:
            # Characters that are not on the keyboard borrow a key, and windows need time to notice.
            delay_ms = "1" if line.isascii() else "40"
            options = ["--clearmodifiers", "--delay", delay_ms, "--file", "-"]
            await _run("env", "LC_ALL=C.UTF-8", "xdotool", "type", *options, text=line)


async def _follows_a_word(pane: str) -> bool:
    """Whether text would run into what is before the cursor, such as the last dictation. Chinese needs no gap."""
    column, row = (await _run("tmux", "display-message", "-p", "-t", pane, "#{cursor_x} #{cursor_y}")).split()
    line = await _run("tmux", "capture-pane", "-p", "-t", pane, "-S", row, "-E", row)
    return bool(re.fullmatch("[A-Za-z0-9.,!?]", line[int(column) - 1 : int(column)]))


def _typist() -> str:
    if sys.platform == "darwin":
        programs = ["osascript"]
    elif "WAYLAND_DISPLAY" in os.environ:
        # GNOME and KDE lack the protocol that wtype uses.
        closed = re.search("GNOME|KDE", os.environ.get("XDG_CURRENT_DESKTOP", ""))
        programs = ["ydotool"] if closed else ["wtype", "ydotool"]
    elif "DISPLAY" in os.environ:
        programs = ["xdotool"]
    else:
        raise SaysoError("There is no desktop here to type into.", "Send the text to the clipboard or a tmux pane.")
    if found := next(filter(shutil.which, programs), None):
        return found
    raise SaysoError(f"Typing into a window needs {programs[0]}.", "Install it with your package manager.")


def _desktop_copier() -> list[str] | None:
    commands: list[list[str]] = []
    if sys.platform == "darwin" and "SSH_CONNECTION" not in os.environ:
        return ["env", "LC_ALL=en_US.UTF-8", "pbcopy"]
    if "WAYLAND_DISPLAY" in os.environ:
        commands += [["wl-copy"]]
    if "DISPLAY" in os.environ:
        commands += [["xclip", "-selection", "clipboard"], ["xsel", "--clipboard", "--input"]]
    return next((command for command in commands if shutil.which(command[0])), None)


def _pasteable(text: str) -> str:
    return _CONTROLS.sub("", text).strip()


def _one_line(text: str) -> str:
    """A line break would press Enter, and a tab would move the focus or complete a word."""
    return _pasteable(" ".join(text.split()))


async def _run(*command: str, text: str = "") -> str:
    return await asyncio.to_thread(_run_blocking, command, text)


def _run_blocking(command: tuple[str, ...], text: str) -> str:
    # A file, not a pipe: xclip and wl-copy stay behind to serve the clipboard, and would hold a pipe open.
    with tempfile.TemporaryFile() as output:
        try:
            deadline = DEADLINE_S + len(text) / 10
            done = subprocess.run(command, input=text.encode(), stdout=output, stderr=output, timeout=deadline)
        except FileNotFoundError as error:
            raise SaysoError(f"{command[0]} is not installed.", "Install it with your package manager.") from error
        except subprocess.TimeoutExpired as error:
            raise SaysoError(f"`{' '.join(command)}` did not finish.") from error
        output.seek(0)
        said = output.read().decode(errors="replace").rstrip()
    if done.returncode:
        raise SaysoError(f"`{' '.join(command)}` failed: {said}.")
    return said
