"""What holds for every command, with no sandbox. tests/real/test_confinement.py covers the sandboxes."""

import asyncio
import shlex
import subprocess
import sys
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.commands import perform, prepare, running, sh, unique_sleep
from support.gates import NO, YES, User, fill, tree
from support.waiting import eventually

from sayso.core.errors import SaysoError
from sayso.core.settings import Settings
from sayso.tools.base import Context
from sayso.tools.confinement import sandbox
from sayso.tools.confinement.check import check
from sayso.tools.confinement.output import KEPT_BYTES, SHOWN_BYTES, Output
from sayso.tools.shell import run_snippet


@pytest.fixture(autouse=True)
def no_sandbox(monkeypatch):
    monkeypatch.setattr(sandbox, "choose", lambda: sandbox.Choice(None, ("bubblewrap is not installed",)))


def stubborn(sleep):
    """Ignores SIGTERM, and on Linux also leaves its session and its parent."""
    leave = "os.fork() and os._exit(0); os.setsid(); " if sys.platform == "linux" else ""
    code = f"import os; {leave}os.execvp('sleep', {sleep.split()})"
    return f"trap '' TERM; {shlex.join([sys.executable, '-c', code])} & {sleep}"


def test_without_a_sandbox_the_card_and_doctor_say_so(workspace):
    action = prepare(workspace, "ls")
    assert (action.confined, action.standing, action.can_unconfine) == (False, None, False)
    assert "Not confined" in action.notes[1]
    [found] = check(Settings())
    assert not found.ok
    assert found.fix


@pytest.mark.parametrize(
    ("command", "status", "summary", "text"),
    [
        ("echo 好; echo err >&2", "done", "Ran echo 好; echo err >&2", "好\nerr\n"),
        ("exit 3", "failed", "Exit status 3", ""),
        ("kill -9 $$", "failed", "Exit status 137", ""),
        ("read line", "failed", "Exit status 1", ""),
        (
            "test -t 0 || test -t 1 || (: < /dev/tty) 2> /dev/null || echo none",
            "done",
            "Ran test -t 0 || test -t 1 || (: < /dev/tty) 2> /dev/null || ech…",
            "none\n",
        ),
        ("yes | head -n 1", "done", "Ran yes | head -n 1", "y\n"),
        ("printf '\\377'", "done", "Ran printf '\\377'", "\ufffd"),
    ],
)
async def test_results(workspace, command, status, summary, text):
    shown = []
    result = await sh(workspace, command, show=shown.append)
    assert (result.status, result.summary, result.text, "".join(shown)) == (status, summary, text, text)


@pytest.mark.parametrize("command", ["", " \n", "a\0b", "\ud800", "x" * 200_000], ids=range(5))
def test_what_cannot_run_is_refused(workspace, command):
    with pytest.raises((SaysoError, ValueError)):
        prepare(workspace, command)


def test_nothing_runs_in_sayso_s_own_folder(sayso_home):
    with pytest.raises(SaysoError, match="protected"):
        prepare(sayso_home, "ls")


async def test_a_vanished_workspace_is_reported(workspace):
    action = prepare(workspace, "pwd")
    workspace.rmdir()
    with pytest.raises(SaysoError, match="did not start"):
        await perform(action)


async def test_a_snippet_imports_from_the_workspace_and_leaves_nothing(workspace):
    (workspace / "mine.py").write_text("answer = 42")
    action = run_snippet.prepare(Context(workspace, Settings()), {"code": "import mine\nprint(mine.answer)"})
    assert (await perform(action)).text == "42\n"
    assert [path.name for path in workspace.iterdir()] == ["mine.py"]


async def test_keys_never_reach_a_command(workspace, monkeypatch):
    for name in ("OPENAI_API_KEY", "HF_TOKEN", "PGPASSWORD", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "hunter2")
    monkeypatch.setenv("SSH_AUTH_SOCK", "agent")
    text = (await sh(workspace, "env")).text
    assert "hunter2" not in text
    assert "SSH_AUTH_SOCK=agent" in text


async def test_endless_output_neither_extends_the_deadline_nor_piles_up(workspace):
    shown = []
    result = await sh(workspace, "yes", deadline_s=1.5, show=shown.append)
    assert (result.status, result.summary) == ("timed_out", "Stopped at its deadline of 1.5 s")
    assert len(result.text) < 2 * KEPT_BYTES + 100
    assert len("".join(shown)) < SHOWN_BYTES + 2 * KEPT_BYTES


async def test_output_streams_and_cancelling_kills_everything(workspace):
    sleep, shown = unique_sleep(), []
    task = asyncio.create_task(sh(workspace, f"echo early; {stubborn(sleep)}", show=shown.append))
    await eventually(lambda: shown == ["early\n"] and len(running(sleep)) == 2)
    task.cancel()
    await eventually(lambda: task.cancelled() and not running(sleep))


async def test_the_background_ends_with_the_command(workspace):
    sleep = unique_sleep()
    assert (await sh(workspace, f"{sleep} & sleep 0.1")).status == "done"
    assert not running(sleep)


async def test_commands_die_when_sayso_is_killed(workspace):
    sleep = unique_sleep()
    code = (
        "import asyncio, sys; from sayso.tools.base import Terms; from sayso.tools.confinement.process import *; "
        "asyncio.run(run(Launch(['/bin/sh', '-c', sys.argv[1]], Path.cwd(), dict(os.environ)), Terms(print, 60)))"
    )
    with subprocess.Popen([sys.executable, "-P", "-c", code, stubborn(sleep)], cwd=workspace) as sayso:
        try:
            await eventually(lambda: len(running(sleep)) == 2)
        finally:
            sayso.kill()
    await eventually(lambda: not running(sleep))


@given(st.text(), st.integers(1, 5))
def test_output_is_whole_however_it_is_split(text, size):
    shown, data = [], text.encode()
    output = Output(shown.append)
    for start in range(0, len(data), size):
        output.add(data[start : start + size])
        output.flush()
    output.flush(final=True)
    assert "".join(shown) == output.text() == text


def test_long_output_keeps_its_head_and_tail():
    shown = []
    output = Output(shown.append)
    for chunk in (b"first", *[b"x" * 50_000] * 40, b"last"):
        output.add(chunk)
    output.flush(final=True)
    for text, kept in ((output.text(), 2 * KEPT_BYTES), ("".join(shown), SHOWN_BYTES + KEPT_BYTES)):
        assert text.startswith("first")
        assert text.endswith("last")
        assert f"{2_000_009 - kept:,} bytes left out" in text


async def test_output_and_undo_name_the_command_without_its_keys(workspace):
    user = User(workspace)
    await user.run("run_command", command="touch a # password=hunter2hunter2")
    await user.run("undo")
    assert user.cards[0].title.startswith("Undo “Run touch a") and "hunter2" not in user.cards[0].title
    assert user.cards[0].preview.startswith("Remove a\n")


async def test_an_approved_rm_is_undone(workspace):
    fill(workspace, {"notes.txt": "milk\n"})
    before, user = tree(workspace), User(workspace)
    await user.run("run_command", command="rm notes.txt")
    assert tree(workspace) == {}
    await user.run("undo")
    assert tree(workspace) == before


async def test_a_standing_ls_does_not_cover_what_is_chained_to_it(workspace, monkeypatch):
    box = SimpleNamespace(name="a stand-in", confines=True, gaps=lambda _: [], wrap=lambda _: [])
    monkeypatch.setattr(sandbox, "choose", lambda: sandbox.Choice(box))
    fill(workspace, {"x": ""})
    user = User(workspace)
    await user.run("run_command", {**YES, "standing": True}, command="ls")
    assert ((await user.run("run_command", NO, command="ls")).text, user.cards) == ("x\n", [])
    assert (await user.run("run_command", NO, command="ls; rm x")).status == "denied"
    assert (user.cards[0].preview, (workspace / "x").exists()) == ("ls; rm x", True)
