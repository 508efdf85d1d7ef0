"""Putting text on a clipboard, in a tmux pane or in the focused window. It never presses Enter."""

import asyncio
import base64
import contextlib
import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

from ..core.errors import SaysoError
from ..core.events import Clipboard, Emit

CLIPBOARD = "clipboard"
DEADLINE_S = 10
COPYING_S = 10
_RECEIPT_CHARACTERS = 160

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


class Copier(NamedTuple):
    copy: tuple[str, ...]
    # The options for each selection, the clipboard first. Some terminals paste the other, the primary one.
    selections: tuple[tuple[str, ...], ...]
    # For a program that may return before the text is there.
    read: tuple[str, ...] = ()


_PBCOPY = Copier(("env", "LC_ALL=en_US.UTF-8", "pbcopy"), ((),))
_WL_COPY = Copier(("wl-copy", "--type", "text/plain;charset=utf-8"), ((), ("--primary",)))
_XCLIP = Copier(("xclip",), (("-selection", "clipboard"), ("-selection", "primary")), ("xclip", "-o"))
_XSEL = Copier(("xsel", "--input"), (("--clipboard",), ("--primary",)), ("xsel", "--output"))

# Shift+Insert pastes in terminals too, and on every keyboard layout.
_XDOTOOL = ("xdotool", "key", "--clearmodifiers", "shift+Insert")
_YDOTOOL = ("ydotool", "key", "42:1", "110:1", "110:0", "42:0")
# Firefox misses the last key of the keymap that wtype makes up, so one that does nothing is put after Insert.
_WTYPE = ("wtype", "-M", "shift", "-k", "Insert", "-m", "shift", "-p", "VoidSymbol")
_OSASCRIPT = ("osascript", "-e", 'tell application "System Events" to keystroke "v" using command down')


async def deliver(text: str, target: str, emit: Emit) -> None:
    """From the app, to CLIPBOARD or a tmux pane."""
    if target == CLIPBOARD:
        emit(Clipboard(text=_pasteable(text)))
    else:
        await to_pane(text, target)


def receipt(text: str, target: str) -> str:
    """What was sent, and where. Of a long text, its two ends."""
    words, half = _one_line(text), _RECEIPT_CHARACTERS // 2
    if len(words) > _RECEIPT_CHARACTERS:
        words = f"{words[:half].rstrip()} … {words[-half:].lstrip()}"
    return f"Sent to {'the clipboard' if target == CLIPBOARD else f'pane {target}'}: “{words}”"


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
    if copier := _desktop_copier():
        await _copy(text, copier, copier.selections[0])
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
    _pasting()


async def to_window(text: str) -> None:
    """Pasted, because made-up keys are slow, go through the input method, and can be lost or taken for Enter."""
    copier, paste = _pasting()
    if line := _one_line(text):
        for selection in copier.selections:
            await _copy(line, copier, selection)
        await _run(*paste)


async def _copy(text: str, copier: Copier, selection: tuple[str, ...]) -> None:
    """Returns once a paste would give this text, and not what was there before."""
    await _run(*copier.copy, *selection, text=text)
    deadline = time.monotonic() + COPYING_S
    while copier.read:
        # An empty selection is an error to xclip.
        with contextlib.suppress(SaysoError):
            if await _run(*copier.read, *selection) == text:
                return
        if time.monotonic() > deadline:
            raise SaysoError("The clipboard did not take the text.")
        await asyncio.sleep(0.02)


async def _follows_a_word(pane: str) -> bool:
    """Whether text would run into what is before the cursor, such as the last dictation. Chinese needs no gap."""
    column, row = (await _run("tmux", "display-message", "-p", "-t", pane, "#{cursor_x} #{cursor_y}")).split()
    line = await _run("tmux", "capture-pane", "-p", "-t", pane, "-S", row, "-E", row)
    return bool(re.fullmatch("[A-Za-z0-9.,!?]", line[int(column) - 1 : int(column)]))


def _pasting() -> tuple[Copier, tuple[str, ...]]:
    """What copies on this desktop, and what presses its paste key."""
    if sys.platform == "darwin":
        return _PBCOPY, _OSASCRIPT
    if "WAYLAND_DISPLAY" in os.environ:
        # GNOME and KDE lack the protocol that wtype uses.
        closed = re.search("GNOME|KDE", os.environ.get("XDG_CURRENT_DESKTOP", ""))
        copiers, keys = [_WL_COPY], [_YDOTOOL] if closed else [_WTYPE, _YDOTOOL]
    elif "DISPLAY" in os.environ:
        copiers, keys = [_XCLIP, _XSEL], [_XDOTOOL]
    else:
        raise SaysoError("There is no desktop here to type into.", "Send the text to the clipboard or a tmux pane.")
    copier, paste = _installed(copiers), next((key for key in keys if shutil.which(key[0])), None)
    if copier and paste:
        return copier, paste
    needs = f"{keys[0][0]} and {copiers[0].copy[0]}"
    raise SaysoError(f"Typing into a window needs {needs}.", "Install them with your package manager.")


def _desktop_copier() -> Copier | None:
    if sys.platform == "darwin" and "SSH_CONNECTION" not in os.environ:
        return _PBCOPY
    displays = ((_WL_COPY, "WAYLAND_DISPLAY"), (_XCLIP, "DISPLAY"), (_XSEL, "DISPLAY"))
    return _installed([copier for copier, display in displays if display in os.environ])


def _installed(copiers: list[Copier]) -> Copier | None:
    return next((copier for copier in copiers if shutil.which(copier.copy[0])), None)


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
            done = subprocess.run(command, input=text.encode(), stdout=output, stderr=output, timeout=DEADLINE_S)
        except FileNotFoundError as error:
            raise SaysoError(f"{command[0]} is not installed.", "Install it with your package manager.") from error
        except subprocess.TimeoutExpired as error:
            raise SaysoError(f"`{' '.join(command)}` did not finish.") from error
        output.seek(0)
        said = output.read().decode(errors="replace").rstrip()
    if done.returncode:
        raise SaysoError(f"`{' '.join(command)}` failed: {said}.")
    return said
