import errno
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from support.gates import NO, YES, User, fill, tree

from sayso.tools.undo import store


def another_sayso(workspace, body):
    program = f"""
import asyncio, os, pathlib
from support.gates import User, fill
root = pathlib.Path({str(workspace)!r})
async def main():
    {body}
asyncio.run(main())
"""
    return subprocess.Popen([sys.executable, "-c", program], cwd=Path(__file__).parents[1])


def cap_pages(monkeypatch):
    """SQLite then fails just as it does on a full disk."""
    connect = store._connect

    def capped(name):
        db = connect(name)
        db.execute("PRAGMA max_page_count = 1")
        return db

    monkeypatch.setattr(store, "_connect", capped)


async def test_a_command_is_undone_after_sayso_was_killed_during_it(workspace):
    fill(workspace, {"a": "one"})
    before, user = tree(workspace), User(workspace)
    killed = another_sayso(
        workspace, "await User(root).command(lambda: (os.remove(root / 'a'), os.kill(os.getpid(), 9)))"
    )
    assert (killed.wait(), tree(workspace)) == (-signal.SIGKILL, {})
    await user.run("undo", NO)
    assert "was not recorded" in user.notes
    await user.run("make_folder", path="later")
    await user.run("undo", count=2)
    assert tree(workspace) == before


async def test_several_saysos_share_the_store(tmp_path):
    roots = [tmp_path.resolve() / name for name in "abc"]
    for root in roots:
        fill(root, {"f": "start"})
    body = "for n in range(8): assert (await User(root).command(lambda: fill(root, {'f': str(n)}))).changed"
    assert [process.wait() for process in [another_sayso(root, body) for root in roots]] == [0, 0, 0]
    for root in roots:
        assert (await User(root).run("undo", count=99)).summary == "Undid the last 8 actions"
        assert (root / "f").read_text() == "start"


async def test_the_store_stays_under_its_cap_by_dropping_the_oldest(workspace, sayso_home):
    user, versions = User(workspace, undo_megabytes=1), [os.urandom(200_000) for _ in range(12)]
    for version in versions:
        await user.command(lambda version=version: fill(workspace, {"f": version}))
        assert (sayso_home / "undo.db").stat().st_size < 1_020_000
    undone = 0
    while (await user.run("undo")).status == "done":
        undone += 1
        assert (workspace / "f").read_bytes() == versions[-1 - undone]
    assert 2 <= undone <= 5
    assert (sayso_home / "undo.db").stat().st_mode & 0o077 == 0


async def test_with_no_room_for_copies_the_user_is_told_and_asked_again(workspace, monkeypatch):
    fill(workspace, {"a": os.urandom(100_000)})
    user = User(workspace)
    await user.run("make_folder", path="d")
    cap_pages(monkeypatch)
    await user.run("delete_file", YES, NO, path="a")
    assert "cannot be undone" in user.notes
    assert "disk is full" in user.notes
    assert (workspace / "a").exists()
    outcome = await user.run("delete_file", path="a")
    assert (outcome.status, outcome.changed) == ("done", False)


async def test_a_command_that_filled_the_disk_can_be_undone(workspace, monkeypatch):
    user, files = User(workspace), {f"file-{number}": "x" for number in range(200)}
    await user.run("make_folder", path="d")
    cap_pages(monkeypatch)
    assert (await user.command(lambda: fill(workspace, files))).changed
    assert "disk is full" in user.of_type("notice")[0].message
    await user.run("undo")
    assert os.listdir(workspace) == ["d"]


async def test_an_undo_that_fails_can_be_tried_again(workspace, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    fill(workspace, {"d/a": "one"})
    before, user = tree(workspace), User(workspace)
    await user.run("delete_file", path="d")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert (await user.run("undo")).status == "failed"
    await user.run("undo")
    assert tree(workspace) == before


async def test_a_newer_or_damaged_store_is_left_untouched(workspace, sayso_home):
    file, user = sayso_home / "undo.db", User(workspace)
    with closing(sqlite3.connect(file)) as db:
        db.execute(f"PRAGMA user_version = {store.VERSION + 1}")
    for data, cause in ((file.read_bytes(), "newer Sayso"), (b"damaged" * 999, "if it is damaged")):
        file.write_bytes(data)
        assert cause in (await user.run("undo")).summary
        assert (await user.run("make_folder", path=cause)).status == "done"
        assert cause in user.notes
        assert file.read_bytes() == data


async def test_private_undo_works_and_leaves_nothing_behind(workspace, sayso_home):
    fill(workspace, {"a": "secret"})
    user = User(workspace, private=True)
    await user.run("delete_file", path="a")
    assert os.listdir(sayso_home) == []
    await user.run("undo")
    assert (workspace / "a").read_text() == "secret"
