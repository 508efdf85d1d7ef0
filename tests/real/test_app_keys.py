"""The real app in a real terminal, driven by the bytes that keyboards send."""

import time

from support.terminal import SAYSO, Terminal
from support.waiting import wait_until

# Longer than every wait that tells a lone letter from typing.
QUIET_S = 1.2


def test_only_a_lone_y_approves(real_model, workspace):
    made = workspace / "made"
    with Terminal([SAYSO, "--model", real_model], cwd=workspace, size=(80, 24)) as terminal:
        terminal.wait_for("Transcript")
        terminal.type("!touch made\r")
        terminal.wait_for("switches to coder")
        terminal.press("Tab", "Enter")
        terminal.wait_for("y approve")
        for keys in ("\r", "y\r", "\x1b[200~y\x1b[201~", "yes and ", "yyyyyy", "请帮我看一下文件"):
            terminal.type(keys)
            time.sleep(QUIET_S)
            assert "y approve" in terminal.screen() and not made.exists()
        # A hold: the key, the system's wait for the first repeat, then the repeats.
        terminal.tmux("send-keys", "y", ";", "run-shell", "-d", "0.4", ";", "send-keys", "yyy")
        time.sleep(QUIET_S)
        assert "y approve" in terminal.screen() and not made.exists()
        terminal.press("y")
        wait_until(made.exists, "the approved command to run", 30)
        terminal.wait_for("yyes and yyyyyy请帮我看一下文件")
        terminal.press("C-q")
        assert terminal.wait_for_exit() == 0


def test_output_is_copied_through_tmux_and_cannot_drive_the_terminal(real_model, workspace):
    (workspace / "title").write_text("\x1b]2;taken\x07[b]plain\n")
    with Terminal([SAYSO, "--model", real_model], cwd=workspace) as terminal:
        terminal.wait_for("Transcript")
        terminal.type("\t!cat title\r")
        terminal.wait_for("y approve")
        terminal.press("y")
        terminal.wait_for(r"␛\]2;taken␇\[b\]plain")
        assert "taken" not in terminal.tmux("display-message", "-p", "#{pane_title}")
        terminal.press("F5")
        wait_until(lambda: "[b]plain" in terminal.tmux("list-buffers"), "the copy", 10)
        terminal.press("C-q")
        assert terminal.wait_for_exit() == 0
