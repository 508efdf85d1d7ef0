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

        def is_still_asking(draft):
            # The quiet counts from when the app has the keys, however late that is.
            terminal.wait_for(draft)
            time.sleep(QUIET_S)
            return terminal.wait_for("y approve") and not made.exists()

        # These leave only a passing hint or a single letter, so the digits after them show that they have arrived.
        for keys in ("\r", "y\r", "\x1b[200~y\x1b[201~"):
            terminal.type(keys)
            time.sleep(QUIET_S)
        terminal.type("1234")
        draft = "y1234"
        assert is_still_asking(draft)
        # Each in one write, since a stall after a y would leave it alone. tests/tui has the held key's slow repeat.
        for keys in ("yes and ", "yyyyyy", "请帮我看一下文件"):
            terminal.type(keys)
            draft += keys
            assert is_still_asking(draft)
        terminal.press("y")
        wait_until(made.exists, "the approved command to run")
        terminal.wait_for(draft)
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
        wait_until(lambda: "[b]plain" in terminal.tmux("list-buffers"), "the copy")
        terminal.press("C-q")
        assert terminal.wait_for_exit() == 0
