import json
import shlex
import sys

import pytest

from sayso.core import folders
from sayso.core.errors import SaysoError
from sayso.core.events import Clipboard
from sayso.voice import delivery
from sayso.voice.dictation_switch import toggle

RECORDER = "import json, sys; print(json.dumps([*sys.argv[2:], sys.stdin.read()]), file=open(sys.argv[1], 'a'))"


@pytest.fixture
def desktop(tmp_path, monkeypatch):
    """Installs programs that only note how they were called, and returns a way to read the notes."""
    for name in ("TMUX", "DISPLAY", "WAYLAND_DISPLAY", "XDG_CURRENT_DESKTOP", "SSH_CONNECTION"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "platform", "linux")

    def install(*programs, **variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        for program in programs:
            command = shlex.join([sys.executable, "-Ic", RECORDER, str(tmp_path / "calls"), program])
            (tmp_path / program).write_text(f'#!/bin/sh\nexec {command} "$@"')
            (tmp_path / program).chmod(0o755)
        return lambda: [json.loads(line) for line in (tmp_path / "calls").read_text().splitlines()]

    return install


async def test_the_clipboard_keeps_lines_but_no_controls_or_final_line_break(desktop):
    events = []
    await delivery.deliver("one\r\n\x1b[201~two\n", "clipboard", events.append)
    assert events == [Clipboard(text="one\n[201~two")]


async def test_inside_tmux_the_clipboard_is_set_through_tmux(desktop):
    calls = desktop("tmux", TMUX="x")
    await delivery.to_clipboard("one")
    assert calls() == [["tmux", "load-buffer", "-w", "-", "one"]]


@pytest.mark.parametrize(("session", "pasted_by"), [("sway", "wtype"), ("ubuntu:GNOME", "ydotool")])
async def test_wayland_gets_one_line_through_what_its_desktop_allows(desktop, session, pasted_by):
    calls = desktop("wtype", "wl-copy", "ydotool", WAYLAND_DISPLAY="w", XDG_CURRENT_DESKTOP=session)
    await delivery.to_window("ls\n\t-l\r\n")
    assert [(call[0], call[-1]) for call in calls()] == [("wl-copy", "ls -l"), ("wl-copy", "ls -l"), (pasted_by, "")]


async def test_what_was_on_the_clipboard_before_is_never_pasted(desktop, monkeypatch):
    calls = desktop("xclip", "xdotool", DISPLAY=":1")
    monkeypatch.setattr(delivery, "COPYING_S", 0)
    with pytest.raises(SaysoError, match="did not take"):
        await delivery.to_window("one")
    assert {call[0] for call in calls()} == {"xclip"}


async def test_a_missing_program_or_desktop_is_named(desktop):
    with pytest.raises(SaysoError, match="no desktop"):
        delivery.check_window()
    desktop(DISPLAY=":1")
    with pytest.raises(SaysoError, match="needs xdotool"):
        delivery.check_window()
    with pytest.raises(SaysoError, match="tmux is not installed"):
        await delivery.deliver("one", "%1", print)


def test_the_second_run_stops_the_first_and_the_third_starts_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(folders, "sockets", lambda: tmp_path.relative_to(tmp_path))
    with toggle() as first, toggle() as second:
        assert second is None
        first.settimeout(5)
        first.accept()[0].close()
    with toggle() as third:
        assert third


def test_a_receipt_names_the_place_and_shows_both_ends_of_a_long_text():
    assert delivery.receipt("one\ntwo", "%3") == "Sent to pane %3: “one two”"
    long = delivery.receipt(f"Dear Sam, {'and so on ' * 500}goodbye.", "clipboard")
    assert long.startswith("Sent to the clipboard: “Dear Sam") and long.endswith("goodbye.”") and len(long) < 200
