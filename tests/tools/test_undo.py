import asyncio
import os
import shutil
from contextlib import chdir, suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.gates import NO, User, after, fill, tree

from sayso.tools.undo import journal, restore, snapshot

FILES = {"a": "one\n", "d/b": "two\n", "d/e/c": b"\0binary", ".gitignore": "ignored\n", "ignored": "x", "-名 字": "好"}


@pytest.fixture
def user(workspace, monkeypatch):
    fill(workspace, FILES)
    monkeypatch.chdir(workspace)
    return User(workspace)


@pytest.mark.parametrize(
    "code",
    [
        "shutil.rmtree('d'); os.remove('ignored'); os.remove('-名 字')",
        "open('t', 'w').write('ONE'); os.replace('t', 'a')",
        "s = os.stat('a'); open('a', 'w').write('ONE\\n'); os.utime('a', ns=(s.st_atime_ns, s.st_mtime_ns))",
        "os.rename('d', 'x'); os.remove('x/e/c')",
        "os.replace('a', 'd/b')",
        "os.chmod('a', 0o700); os.chmod('d', 0o500)",
        "os.remove('a'); os.makedirs('a/x'); shutil.rmtree('d'); os.symlink('..', 'd')",
    ],
)
async def test_a_command_is_taken_back_after_a_restart(user, workspace, code):
    before = tree(workspace)
    assert (await user.run("script", code=f"import shutil; {code}")).changed
    assert (await User(workspace).run("undo")).summary == "Undid “Run a script”"
    assert tree(workspace) == before
    assert "nothing to undo" in (await user.run("undo")).summary


async def test_undo_has_a_card_and_passes_over_what_changed_nothing(user, workspace):
    await user.run("append_file", path="a", content="more")
    assert not (await user.command(lambda: os.utime("a"))).changed
    await user.run("undo", NO)
    assert "Restore a\n--- a/a\n+++ b/a\n@@ -1,2 +1,1 @@\n one\n-more\n" in user.cards[0].preview
    assert (user.notes, (workspace / "a").read_text()) == ("", "one\nmore\n")


async def test_a_plan_is_rolled_back_with_one_card(user, workspace):
    await user.run("make_folder", path="stays")
    before = tree(workspace)
    await user.run("create_file", path="new/deep/f", content="1")
    await user.run("move_file", source="new", destination="d")
    await user.run("write_file", path="d/new/deep/f", content="2")
    await user.run("undo", count=3)
    assert (len(user.cards), user.notes, tree(workspace)) == (1, "", before)


async def test_what_the_user_did_since_is_left_alone(user, workspace):
    await user.command(lambda: (fill(workspace, {"new/f": "", "a": "edit"}), os.chmod("ignored", 0o600)))
    mine = {"data.csv": "1", "new/mine": "2", "d/b": "3", "ignored": "4"}
    fill(workspace, mine)
    assert (await user.run("undo")).summary.endswith("except for new")
    assert {name: (workspace / name).read_text() for name in [*mine, "a"]} == {**mine, "a": "one\n"}
    assert (user.notes, os.listdir("new")) == ("", ["mine"])


async def test_a_file_added_after_an_edit_is_left_alone(user, workspace):
    before = tree(workspace)
    await user.run("edit_file", path="a", old="one", new="two")
    fill(workspace, {"data.csv": "1,2\n"})
    added = tree(workspace)["data.csv"]
    await user.run("undo")
    assert tree(workspace) == before | {"data.csv": added}


async def test_the_card_says_when_a_later_edit_would_be_lost(user, workspace):
    await user.run("write_file", path="a", content="new")
    await user.run("undo", after(lambda: fill(workspace, {"a": "mine\n"})), NO)
    assert "overwrites later edits, which will be lost: a." in user.notes
    assert (workspace / "a").read_text() == "mine\n"


async def test_a_link_that_was_swapped_in_is_not_followed(user, workspace, tmp_path):
    await user.command(lambda: fill(workspace, {"a": "x", "d/b": "x", "d/new": "x"}))
    outside = tmp_path / "outside"
    shutil.move("d", outside)
    os.symlink(outside, "d")
    os.remove("a")
    os.symlink(outside / "b", "a")
    before = tree(outside)
    await user.run("undo")
    assert "its place has changed since: d/b" in user.notes
    assert (tree(outside), (workspace / "a").read_text()) == (before, "one\n")


async def test_git_s_own_state_is_never_touched(user, workspace):
    fill(workspace, {".git/HEAD": "old"})
    await user.command(lambda: fill(workspace, {".git/HEAD": "new", "a": "x"}))
    assert user.notes == "Undo leaves out git's own state: .git."
    await user.run("undo")
    await user.command(lambda: os.rename(".git", "was-git"))
    await user.run("undo")
    assert (workspace / "was-git/HEAD").read_text() == "new"


async def test_a_large_file_is_named_beforehand_and_what_may_be_left_of_it_is_kept(user, workspace, monkeypatch):
    monkeypatch.setattr(journal, "MAX_FILE_BYTES", 50)
    fill(workspace, {"big": "x" * 100})
    await user.command(lambda: (fill(workspace, {"big.gz": "packed"}), os.remove("big")))
    assert user.notes == "Undo leaves out files that are too large to keep: big."
    assert (await user.run("undo")).summary.endswith("except for big, big.gz")
    assert (workspace / "big.gz").exists()


async def test_a_move_of_any_size_comes_back(user, workspace, monkeypatch):
    monkeypatch.setattr(journal, "MAX_FILE_BYTES", 50)
    fill(workspace, {"big": "x" * 100, "d/big": "y" * 100, "d/.git/HEAD": ""})
    before = tree(workspace)
    await user.command(lambda: os.replace("big", "a"))
    await user.run("move_file", source="d", destination="new/place")
    assert "too large" not in user.notes
    await user.run("undo", count=2)
    assert (user.notes, tree(workspace)) == ("", before)


async def test_the_card_is_asked_again_if_undo_would_leave_out_more(user, workspace, monkeypatch):
    monkeypatch.setattr(journal, "MAX_FILE_BYTES", 50)
    await user.command(lambda: os.remove("big"), after(lambda: fill(workspace, {"big": "x" * 100})), NO)
    assert "too large to keep: big" in user.notes
    assert "nothing to undo" in (await user.run("undo")).summary


async def test_the_home_folder_is_covered_only_near_its_top(user, workspace, monkeypatch, sayso_home):
    monkeypatch.setenv("HOME", str(workspace))
    monkeypatch.setattr(snapshot, "MAX_HOME_ENTRIES", 12)
    fill(workspace, {".ssh/id": "PRIVATE KEY", **{f"many/{number}": "deep" for number in range(20)}})
    await user.command(lambda: (os.remove("a"), os.remove("many/1"), fill(workspace, {"many/new": ""})))
    assert "too many files to go through: many" in user.notes
    assert b"PRIVATE KEY" not in (sayso_home / "undo.db").read_bytes()
    await user.run("undo")
    assert (os.path.exists("a"), len(os.listdir("many"))) == (True, 20)


async def test_a_later_command_reads_only_what_changed(user, workspace, monkeypatch):
    await asyncio.sleep(0.1)
    await user.command(lambda: None)
    read, read_bytes = [], journal.read_bytes
    monkeypatch.setattr(journal, "read_bytes", lambda path, count: read.append(path) or read_bytes(path, count))
    await User(workspace).command(lambda: fill(workspace, {"a": "x"}))
    assert read == [str(workspace / "a")]


PATHS = st.sampled_from(["a", "d", "d/b", "d/e", "d/e/c", "n", "n/b", "n/e/c"])
TEXT = st.sampled_from(["", "one\n", "two\n"])
CALLS = st.one_of(
    st.tuples(st.sampled_from([os.replace, os.renames, os.symlink, shutil.copy]), PATHS, PATHS),
    st.tuples(st.sampled_from([os.remove, os.makedirs, shutil.rmtree]), PATHS),
    st.tuples(st.just(os.chmod), PATHS, st.sampled_from([0o700, 0o755])),
    st.tuples(st.just(lambda path, text: fill(Path(), {path: text})), PATHS, TEXT),
)
ACTIONS = st.one_of(
    st.tuples(st.just("command"), st.lists(CALLS, min_size=1, max_size=6)),
    st.tuples(st.sampled_from(["write_file", "append_file"]), st.fixed_dictionaries({"path": PATHS, "content": TEXT})),
    st.tuples(st.sampled_from(["delete_file", "make_folder"]), st.fixed_dictionaries({"path": PATHS})),
    st.tuples(
        st.sampled_from(["move_file", "copy_file"]), st.fixed_dictionaries({"source": PATHS, "destination": PATHS})
    ),
)


@settings(max_examples=200)
@given(actions=st.lists(ACTIONS, min_size=1, max_size=8), count=st.sampled_from([1, 2, 8]))
def test_any_sequence_of_actions_undone_restores_the_tree(tmp_path_factory, actions, count):
    root = tmp_path_factory.mktemp("tree").resolve()
    fill(root, FILES)

    def make(calls):
        for function, *arguments in calls:
            with suppress(OSError):
                function(*arguments)

    async def play():
        user, states = User(root, private=True), []
        for tool, drawn in actions:
            before = tree(root)
            outcome = await (
                user.command(lambda calls=drawn: make(calls)) if tool == "command" else user.run(tool, **drawn)
            )
            if outcome.changed:
                states.append(before)
            else:
                assert tree(root) == before
        while states:
            assert (await user.run("undo", count=count)).status == "done"
            assert (user.notes, tree(root)) == ("", states[-count:][0])
            del states[-count:]

    with chdir(root):
        asyncio.run(play())


async def test_every_restored_file_is_on_the_disk_before_its_copy_is_dropped(user, workspace, monkeypatch):
    await user.command(lambda: (os.remove("a"), fill(workspace, {"d/b": "changed"})))
    synced = set()
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.add(os.fstat(descriptor).st_ino))
    await user.run("undo")
    assert synced == {os.stat(name).st_ino for name in ("a", "d/b")}


async def test_an_undo_that_fails_halfway_syncs_what_it_wrote(user, monkeypatch):
    await user.command(lambda: (os.remove("a"), os.remove("d/b")))
    synced, replacing = set(), restore.replacing

    def only_the_first(path, *arguments, **options):
        if path.name == "b":
            raise OSError("The disk is full")
        return replacing(path, *arguments, **options)

    monkeypatch.setattr(restore, "replacing", only_the_first)
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.add(os.fstat(descriptor).st_ino))
    assert (await user.run("undo")).status == "failed"
    assert synced == {os.stat("a").st_ino}
