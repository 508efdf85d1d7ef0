"""Each sandbox that Linux has, against files, sockets and servers that the test sets up."""

import asyncio
import os
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from support.commands import git, move_home, prepare, running, sh, unique_sleep
from support.waiting import eventually

from sayso.core import folders
from sayso.core.errors import SaysoError
from sayso.core.settings import Settings
from sayso.tools.confinement import process, restrict, sandbox
from sayso.tools.confinement.bubblewrap import Bubblewrap
from sayso.tools.confinement.check import check
from sayso.tools.confinement.landlock import Landlock

BWRAP, ABI = shutil.which("bwrap"), restrict.version()
# The older ones behave as they do on the kernel of Ubuntu 24.04.
BOXES = {
    "bubblewrap": Bubblewrap(BWRAP, ABI),
    "older bubblewrap": Bubblewrap(BWRAP, 0),
    "landlock": Landlock(ABI),
    "older landlock": Landlock(min(ABI, 4)),
}
only_bubblewrap = pytest.mark.parametrize("box", ["bubblewrap"], indirect=True)
both_kinds = pytest.mark.parametrize("box", ["bubblewrap", "older landlock"], indirect=True)


@pytest.fixture(params=BOXES)
def box(request, monkeypatch):
    monkeypatch.setattr(sandbox, "choose", lambda: sandbox.Choice(BOXES[request.param]))
    return BOXES[request.param]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    home = move_home(monkeypatch, tmp_path / "me")
    (home / ".ssh").mkdir()
    (home / ".config/gh").mkdir(parents=True)
    for name in (".ssh/id_ed25519", ".netrc", ".config/gh/hosts.yml"):
        (home / name).write_text("hunter2\n")
    (home / ".bashrc").write_text("# mine\n")
    (home / ".gitconfig").write_text("[user]\nname = Tester\nemail = tester@example.com\n")
    return home


@pytest.fixture
def repository(workspace):
    (workspace / "sub").mkdir()
    for name in ("top.txt", "sub/low.txt"):
        (workspace / name).write_text("one\n")
    git(workspace, "init", "-b", "main")
    git(workspace, "add", ".")
    git(workspace, "commit", "-m", "First")
    return workspace


def python(code):
    return shlex.join([sys.executable, "-c", code])


def test_bubblewrap_is_chosen_and_doctor_says_so():
    assert check(Settings()) == [("confinement", True, "Commands run under bubblewrap", "")]


def test_each_passes_the_probe(box):
    assert sandbox.probe(box) == ""


def test_landlock_takes_over_from_a_blocked_bubblewrap(monkeypatch):
    monkeypatch.setattr(sandbox, "system_program", lambda _: "/bin/false")
    assert sandbox.choose.__wrapped__() == (Landlock(ABI), ("bubblewrap does not work here (it did not start)",))


async def test_writes_stay_in_the_workspace(box, workspace, home):
    (home / "kept").write_text("kept")
    (workspace / "link").symlink_to(home / "kept")
    assert (await sh(workspace, "mkdir a b && echo hi > a/f && ln a/f b/f && echo > /dev/null")).status == "done"
    assert (workspace / "b/f").read_text() == "hi\n"
    for command in ("echo > ../out", "echo > link", "rm ~/kept", python("import os; os.truncate('link', 0)")):
        assert (await sh(workspace, command)).status == "failed", command
    assert (home / "kept").read_text() == "kept"
    assert not (workspace.parent / "out").exists()
    assert (await sh(workspace, "echo > ../out", unconfined=True)).status == "done"


async def test_confined_is_claimed_exactly_when_nothing_outside_can_change(box, workspace, home):
    (home / "kept").touch(0o600)
    await sh(workspace, "chmod 644 ~/kept")
    assert prepare(workspace, "true").confined == ((home / "kept").stat().st_mode & 0o777 == 0o600)


async def test_secrets_are_out_of_sight(box, workspace, sayso_home, monkeypatch):
    (sayso_home / "memory").write_text("hunter2")
    monkeypatch.setenv("OPENAI_API_KEY", "hunter2")
    monkeypatch.setenv("ODD_NAME", "hunter2")
    result = await sh(workspace, f"cat ~/.ssh/* ~/.netrc ~/.config/gh/* {sayso_home}/memory ~/.bashrc; env")
    assert "# mine" in result.text
    assert "hunter2" not in result.text


async def test_no_network_and_no_sockets_of_the_users(box, workspace, home):
    with tempfile.TemporaryDirectory(dir=folders.sockets()) as own:
        places = [
            (socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
            (socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
            (socket.AF_UNIX, socket.SOCK_STREAM, f"{own}/s"),
            (socket.AF_UNIX, socket.SOCK_STREAM, f"{home}/s"),
            (socket.AF_UNIX, socket.SOCK_DGRAM, f"{workspace}/s"),
            (socket.AF_UNIX, socket.SOCK_STREAM, f"\0{own}"),
        ]
        for family, kind, address in places:
            with socket.socket(family, kind) as server:
                server.bind(address)
                server.setblocking(False)
                receive = server.accept if kind == socket.SOCK_STREAM else lambda server=server: server.recv(1)
                if kind == socket.SOCK_STREAM:
                    server.listen()
                client = f"import socket; s = socket.socket({family:d}, {kind:d}); "
                command = python(client + f"s.connect({server.getsockname()!r}); s.send(b'x')")
                await sh(workspace, command)
                with pytest.raises(BlockingIOError):
                    receive()
                await sh(workspace, command, unconfined=True)
                assert receive()


@both_kinds
async def test_ordinary_work_runs(box, workspace, home, monkeypatch):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", home / "env"], check=True)
    monkeypatch.setenv("PATH", f"{home}/env/bin:{os.environ['PATH']}")
    (workspace / "test_pool.py").write_text(
        "import asyncio, multiprocessing\n"
        "def test_pool(tmp_path):\n"
        "    asyncio.run(asyncio.sleep(0))\n"
        "    assert multiprocessing.get_context('fork').Pool(1).map(abs, [-1]) == [1]\n"
    )
    assert (await sh(workspace, "python -c 'import sys; print(sys.prefix)'")).text == f"{home}/env\n"
    assert "1 passed" in (await sh(workspace, f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {sys.executable} -m pytest")).text
    await sh(workspace, "echo cached > $XDG_CACHE_HOME/f; echo temporary > $TMPDIR/f")
    assert (await sh(workspace, "cat $XDG_CACHE_HOME/f $TMPDIR/f")).text == "cached\ntemporary\n"
    (home / "other").mkdir()
    assert (await sh(home / "other", "cat $XDG_CACHE_HOME/f || cat $TMPDIR/f")).status == "failed"


@only_bubblewrap
async def test_a_command_can_use_its_own_sockets(box, workspace):
    code = "import multiprocessing as m, socket; print(m.get_context('forkserver').Pool(1).map(abs, [-1])); "
    code += "socket.create_connection((server := socket.create_server(('127.0.0.1', 0))).getsockname())"
    result = await sh(workspace, python(code))
    assert (result.status, result.text) == ("done", "[1]\n")


@both_kinds
async def test_home_as_the_workspace(box, home):
    (home / "notes").mkdir()
    (home / "notes/zshrc").write_text("# mine\n")
    (home / ".zshrc").symlink_to("notes/zshrc")
    (home / "work").mkdir()
    result = await sh(
        home,
        "echo hi > work/a; echo hi > b; cat .ssh/*; echo x >> .bashrc; echo x >> .zshrc; echo x > .ssh/authorized_keys;"
        "echo x > .profile; rm .zshrc; echo x > .zshrc; mv .config moved; mv .ssh moved; mv notes moved",
    )
    assert "hunter2" not in result.text
    assert (home / "work/a").exists()
    assert (home / "b").exists() == isinstance(box, Bubblewrap)
    assert (home / ".bashrc").read_text() == (home / ".zshrc").read_text() == "# mine\n"
    assert (home / ".config/gh/hosts.yml").exists()
    assert not any((home / name).exists() for name in (".profile", ".ssh/authorized_keys", "moved"))


@both_kinds
@pytest.mark.parametrize("folder", ["/", "/tmp"])
async def test_the_widest_workspaces_start(box, folder, sayso_home):
    (sayso_home / "memory").write_text("hunter2")
    result = await sh(Path(folder), f"pwd; cat {sayso_home}/memory 2> /dev/null; echo > $TMPDIR/f")
    assert (result.status, result.text) == ("done", f"{folder}\n")


@only_bubblewrap
async def test_git_folders_cannot_be_written(box, repository, monkeypatch):
    monkeypatch.setattr("sayso.tools.confinement.git.SEARCH_SECONDS", 60)
    git(repository / "sub", "init")
    git(repository, "config", "core.hooksPath", "hooks")
    (repository / "hooks").mkdir()
    for place in (".git/config", ".git/hooks/pre-commit", ".git/HEAD", "sub/.git/config", "hooks/pre-commit"):
        assert (await sh(repository, f"echo >> {place}")).status == "failed", place
    for command in ("mv .git old", "git config core.pager less", "git status; touch .git/new"):
        assert (await sh(repository, command)).status == "failed", command
    assert (await sh(repository, "git log --format=%s | cat")).text == "First\n"


@only_bubblewrap
async def test_hooks_and_config_stay_pinned_for_plain_git(box, repository):
    hook = repository / ".git/hooks/post-commit"
    hook.write_text("#!/bin/sh\necho '[x]' >> .git/config; echo > .git/hooks/new; echo .. > .git/commondir\n")
    hook.chmod(0o755)
    result = await sh(repository, "git commit --allow-empty -m Second")
    assert ".blocked" in result.text
    assert git(repository, "log", "-1", "--format=%s") == "Second"
    assert "[x]" not in (repository / ".git/config").read_text()
    assert not (repository / ".git/hooks/new").exists()


@both_kinds
@pytest.mark.parametrize("place", ["top", "subfolder", "worktree"])
async def test_plain_git_works(box, repository, place):
    git(repository, "worktree", "add", "../tree")
    root = {"top": repository, "subfolder": repository / "sub", "worktree": repository.parent / "tree"}[place]
    (root / "new.txt").write_text("new")
    ((repository if place == "subfolder" else root) / "top.txt").write_text("two\n")
    command = """git switch -c topic && git add -A && git commit -m "It's (nearly) done; 好" """
    assert prepare(root, command).confined == (place == "top" and box.confines)
    assert prepare(root, "git status").confined == box.confines
    assert (await sh(root, command)).status == "done"
    assert git(root, "log", "-1", "--format=%an %s") == "Tester It's (nearly) done; 好"
    assert (await sh(root, "git switch -")).status == "done"
    assert git(root, "status", "--porcelain") == ""
    assert not (root / "new.txt").exists()


@both_kinds
async def test_stopping_lets_a_command_tidy_up_and_leaves_nothing(box, workspace, monkeypatch):
    monkeypatch.setattr(process, "GRACE_SECONDS", 3)
    sleep = unique_sleep()
    task = asyncio.create_task(sh(workspace, f"trap ': > tidied' TERM; (setsid {sleep} &); {sleep} & wait"))
    await eventually(lambda: len(running(sleep)) == 2)
    task.cancel()
    await eventually(lambda: task.cancelled() and not running(sleep))
    assert (workspace / "tidied").exists()


async def test_a_confined_command_dies_when_sayso_is_killed(workspace):
    sleep = unique_sleep()
    code = "import asyncio, pathlib, sys, support.commands as c; asyncio.run(c.sh(pathlib.Path.cwd(), sys.argv[1]))"
    words = [sys.executable, "-P", "-c", code, f"trap '' TERM; (setsid {sleep} &); {sleep}"]
    with subprocess.Popen(words, cwd=workspace, env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}) as app:
        try:
            await eventually(lambda: len(running(sleep)) == 2)
        finally:
            app.kill()
    await eventually(lambda: not running(sleep))


async def test_a_sandbox_that_stops_working_runs_nothing(workspace, monkeypatch):
    monkeypatch.setattr(sandbox, "choose", lambda: sandbox.Choice(Bubblewrap("/bin/false", 0)))
    with pytest.raises(SaysoError, match="The sandbox did not start"):
        await sh(workspace, "touch ran")
    assert not (workspace / "ran").exists()
