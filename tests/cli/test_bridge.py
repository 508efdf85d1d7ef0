"""The real `sayso bridge` process: its protocol, and the faults that it must outlive."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
from support.processes import Bridge, gone, run
from support.terminal import SAYSO
from support.waiting import wait_until

from sayso.cli.json_lines import LONGEST_LINE
from sayso.core import events as e

CHAT = "why is the sky blue?"
FORKING = "!sleep 600 & echo started; sleep 600"


def coder(workspace, ollama):
    bridge = Bridge(cwd=workspace, env=ollama.env)
    bridge.send("switch_role", role="coder")
    return bridge


def test_the_lines_have_the_promised_fields(workspace, ollama):
    promised = {
        "plan": {"steps"},
        "approval_requested": {"id", "tool", "arguments", "preview", "confined"},
        "approval_resolved": {"id", "approved"},
        "text": {"delta"},
        "tool_finished": {"id", "status"},
        "notice": {"level", "message"},
        "heard": {"text", "final"},
        "turn_ended": {"status", "tokens", "timings"},
    }
    ollama.replies = ["Two\u2028lines 好"]
    commands = [{"type": "submit", "text": CHAT}, {"type": "submit", "text": "list files"}, {"type": "audio_end"}]
    lines = "\n".join(map(json.dumps, commands)).encode()
    done = subprocess.run([SAYSO, "bridge"], cwd=workspace, env=os.environ | ollama.env, input=lines, stdout=-1)
    events = [json.loads(line) for line in done.stdout.decode().splitlines()]
    assert {"type": "text", "delta": "Two\u2028lines 好"} in events
    last = {event["type"]: event for event in events}
    assert all(fields <= last[type].keys() for type, fields in promised.items())
    assert {"tool", "arguments", "status"} <= last["plan"]["steps"][0].keys()
    assert [event["status"] for event in events if event["type"] == "turn_ended"] == ["done", "denied", "not_heard"]
    assert done.returncode == 0


def test_a_bad_line_gets_a_notice_and_the_bridge_goes_on(workspace, ollama):
    bad = [
        *(b"hello", b"[]", b"null", b"{}", b"\xff\xfe\xfd", b'{"type": "submit", "text": "\xff"}', b"[" * 100_000),
        *(b'{"type": "dance"}', b'{"type": "\\ud800"}', b'{"type": []}', b'{"type": "submit", "text": 1}'),
        *(b'{"type": "decide", "id": "x", "approve": "yes"}', b'{"type": "decide", "id": "x", "approve": true}'),
        b'{"type": "resume_conversation", "id": 99999999999999999999}',
        b'{"type": "switch_role", "role": "\\ud800"}',
        b'{"type": "audio", "pcm": "\\u4f60"}',
        b'{"type": "submit", "text": "' + b"x" * LONGEST_LINE + b'"}',
    ]
    with Bridge(cwd=workspace, env=ollama.env) as bridge:
        bridge.until(e.Ready)
        for line in bad:
            bridge.write(b"\n" + line + b"\n")
            (notice,) = bridge.until(e.Notice)
            assert notice.level != "info" and "went wrong" not in notice.message, line[:50]
        bridge.write(b'\xef\xbb\xbf{"type": "submit", "text": "why is \\ud83d blue?", "extra": 1}\r\n')
        assert bridge.finish(approve=False).of(e.TurnStarted)[0].text == "why is ? blue?"
        assert not bridge.end().of(e.Ready | e.TurnEnded) and bridge.status() == 0


def test_the_end_of_input_denies_what_is_pending(workspace, ollama):
    with coder(workspace, ollama) as bridge:
        for text in ("!touch one", "!touch two", "!touch three"):
            bridge.send("submit", text=text)
        bridge.send("decide", id=bridge.until(e.ApprovalRequested)[-1].id, approve=True)
        rest = bridge.end()
        assert bridge.status() == 0
    assert [end.status for end in rest.of(e.TurnEnded)] == ["done", "denied", "denied"]
    assert os.listdir(workspace) == ["one"] and "not waiting" not in rest.notices


def test_after_each_fault_of_the_model_server_the_next_turn_works(workspace, ollama):
    def killed():
        yield ollama.line("Because")
        raise ConnectionError

    def silent():
        ollama.closing.wait()
        yield from ()

    def fails_with(message):
        turn = bridge.ask(CHAT)
        assert turn.status == "failed" and message in turn.notices

    ollama.stop()
    with Bridge(cwd=workspace, env=ollama.env) as bridge:
        assert "Cannot reach Ollama" in bridge.until(e.Ready).notices
        fails_with("Cannot reach Ollama")
        assert bridge.ask("list files").status == "done"
        ollama.restart()
        for reply, message in [
            (killed, "connection to Ollama was lost"),
            (lambda: iter([ollama.line("Because")]), "stopped before the reply was complete"),
            (lambda: iter([{"error": "out of memory"}]), "out of memory"),
        ]:
            ollama.replies.append(reply)
            fails_with(message)
            assert bridge.ask(CHAT).status == "done"

        ollama.installed.clear()
        fails_with("not installed")
        ollama.add("mock")

        ollama.replies.append(silent)
        bridge.send("submit", text=CHAT)
        wait_until(lambda: not ollama.replies, "the call")
        bridge.send("interrupt")
        assert bridge.finish().status == "interrupted"
        assert bridge.ask(CHAT).reply == "Very well."


def test_commands_that_want_input_flood_or_fork_all_end(workspace, ollama):
    with coder(workspace, ollama) as bridge:
        assert bridge.ask("!read line").status == "failed"
        for command in ("!yes", FORKING):
            bridge.ask(command, until=e.ToolOutput)
            started = bridge.descendants()
            bridge.send("interrupt")
            assert bridge.finish().status == "interrupted" and started and gone(started)
        assert bridge.ask('!echo "[$OPENBLAS_NUM_THREADS]"').output == "[]\n"


@pytest.mark.parametrize("stop", [signal.SIGHUP, signal.SIGTERM, signal.SIGKILL], ids=lambda stop: stop.name)
def test_a_signal_leaves_no_process_and_loses_nothing(workspace, ollama, stop):
    (workspace / "a.txt").write_text("kept")
    with coder(workspace, ollama) as bridge:
        bridge.ask("delete a.txt")
        bridge.ask(FORKING, until=e.ToolOutput)
        started = bridge.descendants()
        bridge.process.send_signal(stop)
        ends = [end.status for end in bridge.until().of(e.TurnEnded)]
        assert ends == ([] if stop == signal.SIGKILL else ["interrupted"]) and started and gone(started)
    with coder(workspace, ollama) as bridge:
        assert bridge.until(e.ConversationOpened)[-1].prompt_history == ["delete a.txt", FORKING]
        assert bridge.ask("/undo").status == "done"
    assert (workspace / "a.txt").read_text() == "kept"


def test_a_client_that_dies_takes_its_command_with_it(workspace, ollama):
    with subprocess.Popen([SAYSO, "bridge"], cwd=workspace, env=os.environ | ollama.env, stdin=-1, stdout=-1) as bridge:

        def send(**command):
            os.write(bridge.stdin.fileno(), json.dumps(command).encode() + b"\n")

        send(type="switch_role", role="coder")
        send(type="submit", text=FORKING)
        while not isinstance(event := e.parse_event(bridge.stdout.readline()), e.ToolOutput):
            if isinstance(event, e.ApprovalRequested):
                send(type="decide", id=event.id, approve=True)
        started = psutil.Process(bridge.pid).children(recursive=True)
    assert started and gone(started)


def test_kill_9_at_any_moment_loses_no_turn_that_ended(workspace, ollama):
    ended = []
    for round, delay in enumerate((0, 0.005, 0.02, 0.05)):
        with coder(workspace, ollama) as bridge:
            assert set(ended) <= set(bridge.until(e.ConversationOpened)[-1].prompt_history)
            ended.append(f"!echo {round} >> log")
            assert bridge.ask(ended[-1]).status == "done"
            bridge.send("submit", text="!touch cut")
            bridge.send("decide", id=bridge.until(e.ApprovalRequested)[-1].id, approve=True)
            time.sleep(delay)
    assert (workspace / "log").read_text().split() == list("0123")
    assert run("history", cwd=workspace).returncode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can limit a process that is already running")
def test_a_full_disk_loses_nothing_and_the_next_turn_works(workspace, ollama):
    (workspace / "a.txt").write_text("kept")
    with coder(workspace, ollama) as bridge:
        bridge.ask("read a.txt")
        process = psutil.Process(bridge.process.pid)
        room = process.rlimit(psutil.RLIMIT_FSIZE)
        process.rlimit(psutil.RLIMIT_FSIZE, (0, room[1]))
        talk = bridge.ask(CHAT)
        bridge.send("submit", text="delete a.txt")
        bridge.send("decide", id=bridge.until(e.ApprovalRequested)[-1].id, approve=True)
        deletion = bridge.finish(approve=False)
        process.rlimit(psutil.RLIMIT_FSIZE, room)
        assert talk.reply == "Very well." and "not being saved" in talk.notices
        assert deletion.status == "denied" and "cannot be undone" in deletion.cards[0].notes[0]
        assert (workspace / "a.txt").read_text() == "kept"
        assert bridge.ask("delete a.txt").status == "done"
        bridge.send("new_conversation")
        assert bridge.until(e.ConversationOpened)[-1].prompt_history == ["read a.txt", "delete a.txt"]


def test_nothing_in_the_workspace_is_loaded(workspace, ollama, tmp_path):
    trap = f"open({str(tmp_path / 'loaded')!r}, 'w')\n"
    for name in ("sayso", "json", "typer", "numpy", "pydantic", "ollama", "sitecustomize", "ctypes", "tools/mine"):
        (workspace / name).parent.mkdir(exist_ok=True)
        (workspace / f"{name}.py").write_text(trap)
    (workspace / ".env").write_text("SAYSO_READ_ONLY=true\nSAYSO_MODEL=other\n")
    (workspace / "config.toml").write_text("read_only = true\nnot toml")
    with coder(workspace, ollama) as bridge:
        assert bridge.ask("!touch made").status == "done"
        assert bridge.ask(CHAT)[-1].model == "mock"
    assert (workspace / "made").exists() and not (tmp_path / "loaded").exists()


def test_a_file_name_that_is_no_text_does_not_break_a_line(workspace, ollama):
    # macOS refuses such a name, so there is nothing to survive there.
    with suppress(OSError):
        (workspace / os.fsdecode(b"caf\xe9.txt")).touch()
    (workspace / "cafe.txt").touch()
    with Bridge(cwd=workspace, env=ollama.env) as bridge:
        turns = [bridge.ask(text) for text in ("list files", CHAT)]
        bridge.send("complete", word="@caf")
        assert len(bridge.until(e.Completions)[-1].items) == len(os.listdir(workspace))
    assert [turn.status for turn in turns] == ["done", "done"]


def test_flags_count_before_or_after_the_name_and_a_failed_import_is_outlived(workspace, ollama, sayso_home):
    with Bridge("--private", "--read-only", "--model", "hub:none/none", cwd=workspace, env=ollama.env) as bridge:
        bridge.send("switch_role", role="coder")
        assert "hub:none/none is not installed" in bridge.ask(CHAT).notices
        assert "read-only" in bridge.ask("!touch made").reply
    assert run("--read-only", "run", "--private", "--role", "coder", "!ls", cwd=workspace).stdout.count("read-only")
    assert os.listdir(sayso_home) == []
