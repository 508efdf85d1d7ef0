"""`sayso`, `sayso run` and `sayso undo` as real processes."""

import os
import re
import signal
import subprocess
import sys
from importlib.metadata import version

import pytest
from support.processes import Bridge, OnTerminal, gone, run
from support.waiting import wait_until

CHAT = "why is the sky blue?"


def test_help_version_and_completion(workspace):
    assert run("--version", cwd=workspace).stdout == f"sayso {version('sayso')}\n"
    assert "--install-completion" in run("--help", cwd=workspace).stdout
    asking = {"_SAYSO_COMPLETE": "complete_bash", "COMP_WORDS": "sayso d", "COMP_CWORD": "1"}
    assert sorted(run(cwd=workspace, env=asking).stdout.split()) == ["dictate", "doctor"]


def test_help_imports_nothing_heavy():
    code = "import sys, sayso.cli.main as m; m.build(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-P", "-c", code], text=True).split()
    assert not {"pydantic", "numpy", "textual", "asyncio", "httpx", "rich"} & set(loaded)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["dance"], 2, "dance"),
        (["run", " "], 2, "--audio"),
        (["run", "hi", "--audio", "a.wav"], 2, "--audio"),
        (["run", "--role", "pirate", "!ls"], 2, "coder"),
        (["undo", "0"], 2, "count"),
        ([], 1, "needs a terminal"),
        (["run", "--audio", "gone.wav"], 1, "no audio file"),
        (["run", "--model", "other", CHAT], 1, "other is not installed"),
        (["run", "--role", "coder", "!touch made"], 3, "no terminal"),
    ],
)
def test_exit_status_and_reason(workspace, ollama, arguments, status, message):
    done = run(*arguments, cwd=workspace, env=ollama.env)
    assert done.returncode == status and message in done.stderr and "Traceback" not in done.stderr
    assert not any(workspace.iterdir())


@pytest.mark.parametrize("arguments", [("add", "I like tea"), ("import", "-")])
def test_private_counts_before_the_memory_command(workspace, ollama, sayso_home, arguments):
    done = run("--private", "memory", *arguments, cwd=workspace, env=ollama.env)
    assert done.returncode == 1 and "private mode" in done.stderr and not any(sayso_home.iterdir())


def test_a_refusal_is_status_3_and_names_the_flag(workspace):
    done = run("run", "!ls", cwd=workspace)
    assert done.returncode == 3 and "--role coder" in done.stderr


def test_standard_output_is_the_reply_alone_as_text(workspace, ollama):
    ollama.replies = ["Scattering \x1b[2J散射"]
    done = run("run", *CHAT.split(), cwd=workspace, env=ollama.env)
    assert (done.returncode, done.stdout) == (0, "Scattering ␛[2J散射\n")
    run("run", "--continue", "why is grass green?", cwd=workspace, env=ollama.env)
    assert "Scattering" in str(ollama.bodies("/mock/api/chat")[-1])


@pytest.mark.parametrize(("answer", "status"), [("y\n", 0), ("\n", 3), ("yeah no\n", 3), ("\x04", 3)])
def test_run_asks_on_a_terminal(workspace, ollama, answer, status):
    with OnTerminal("run", "--role", "coder", "!touch made", cwd=workspace, env=ollama.env) as sayso:
        sayso.type("y\n")
        sayso.wait_for("Approve?")
        assert b"touch made" in sayso.shown and not any(workspace.iterdir())
        sayso.type(answer)
        assert sayso.status() == status
    assert (workspace / "made").exists() == (status == 0)


def test_a_file_read_for_a_summary_is_not_printed(workspace, ollama):
    (workspace / "a.txt").write_text("The walrus is large. " * 60)
    ollama.replies = ["It is big."]
    with OnTerminal("run", "summarize a.txt", cwd=workspace, env=ollama.env) as sayso:
        sayso.wait_for("Approve?")
        sayso.type("y\n")
        sayso.wait_for("It is big.")
        assert sayso.status() == 0 and b"walrus" not in sayso.shown


def test_undo_works_after_a_restart(workspace, ollama):
    (workspace / "a.txt").write_text("kept")
    assert run("undo", cwd=workspace).returncode == 1
    with Bridge(cwd=workspace, env=ollama.env) as bridge:
        bridge.send("switch_role", role="coder")
        bridge.ask("!rm a.txt")
    assert run("undo", cwd=workspace).returncode == 3
    with OnTerminal("undo", cwd=workspace, env={}) as sayso:
        sayso.wait_for("Approve?")
        sayso.type("y\n")
        assert b"a.txt" in sayso.shown and sayso.status() == 0
    assert (workspace / "a.txt").read_text() == "kept"


def test_the_debug_log_holds_faults_and_no_secret(workspace, ollama, sayso_home):
    secret = "sk-" + "a1B2" * 10
    ollama.replies = [lambda: iter([{"error": f"bad key {secret}"}])]
    assert run("run", CHAT, cwd=workspace, env=ollama.env | {"SAYSO_DEBUG": "1"}).returncode == 1
    log = sayso_home / "debug.log"
    assert "bad key" in log.read_text() and secret not in log.read_text() and log.stat().st_mode & 0o077 == 0


def test_a_mistake_in_the_settings_is_one_line(workspace, sayso_home):
    (sayso_home / "config.toml").write_text("\nmodle = 'x'\n")
    done = run("run", CHAT, cwd=workspace)
    assert done.returncode == 1 and done.stderr.endswith("line 2: there is no setting modle. Did you mean model?\n")


@pytest.mark.parametrize("stop", [signal.SIGHUP, signal.SIGTERM], ids=lambda stop: stop.name)
def test_the_app_cleans_up_after_a_signal(workspace, ollama, stop):
    def silent():
        ollama.closing.wait()
        yield from ()

    ollama.replies = [silent]
    with OnTerminal("--new", cwd=workspace, env=ollama.env | {"PULSE_SERVER": f"unix:{os.devnull}"}) as sayso:
        sayso.wait_for("Transcript")
        sayso.type(f"{CHAT}\r")
        wait_until(lambda: sayso.wait_for("") or not ollama.replies, "the call")
        started = sayso.descendants()
        if stop == signal.SIGHUP:
            sayso.terminal.close()
        sayso.process.send_signal(stop)
        if stop == signal.SIGTERM:
            sayso.wait_for("\x1b[?1049l")
        assert sayso.status() == 1 and gone(started)
    # Only a turn that ended in good order is counted.
    assert "why is the sky" in run("run", "/usage", cwd=workspace).stdout


def test_the_app_leaves_the_kitty_keyboard_protocol_off(workspace, ollama, monkeypatch):
    monkeypatch.delenv("TEXTUAL_DISABLE_KITTY_KEY", raising=False)
    with OnTerminal(cwd=workspace, env=ollama.env | {"PULSE_SERVER": f"unix:{os.devnull}"}) as sayso:
        sayso.wait_for("Transcript")
        assert not re.search(rb"\x1b\[>\d+u", sayso.shown)
