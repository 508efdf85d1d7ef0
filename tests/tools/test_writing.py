import errno
import os
import stat

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.gates import User, fill, tree

from sayso.tools import diffs
from sayso.tools.textfiles import decode

EDIT, APPEND, WRITE = "edit_file", "append_file", "write_file"


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize(
    ("before", "tool", "arguments", "after"),
    [
        ("你好\r\nb\r\nc", EDIT, {"old": "b\nc", "new": "x\ny\nz"}, "你好\r\nx\r\ny\r\nz"),
        ("你好\r\nb\nc\r\n", EDIT, {"old": "\nb\nc", "new": "\nB\nc\nd"}, "你好\r\nB\nc\r\nd\r\n"),
        ("你好\rb\r", EDIT, {"old": "b\n", "new": "c\nd\n"}, "你好\rc\rd\r"),
        ("你好\nb\rc\n", EDIT, {"old": "c", "new": r"\1"}, "你好\nb\r\\1\n"),
        ("你好\r\nb", APPEND, {"content": "c\n"}, "你好\r\nb\r\nc"),
        ("你好\n", APPEND, {"content": "c"}, "你好\nc\n"),
        ("你好\r\n", WRITE, {"content": "再见\nb"}, "再见\r\nb\r\n"),
        ("你好", WRITE, {"content": "a\r\nb\r\n"}, "a\nb"),
        ("你好\nb\r\nc\n", WRITE, {"content": "new\n你好\nb\nc\n"}, "new\n你好\nb\r\nc\n"),
    ],
)
async def test_a_change_keeps_encoding_line_ends_and_mode(workspace, codec, before, tool, arguments, after):
    fill(workspace, {"a": before.encode(codec)})
    (workspace / "a").chmod(0o751)
    await User(workspace, private=True).run(tool, path="a", **arguments)
    assert tree(workspace) == {"a": (stat.S_IFREG | 0o751, after.encode(codec))}


LINES = st.lists(st.sampled_from(["a\n", "a\r\n", "好\n", "\r\n", "\n", "\x0c", " \t", "\u2028"])).map("".join)


@given(head=LINES, tail=LINES, codec=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_an_edit_keeps_every_other_byte(head, tail, codec):
    edited = decode(f"{head}OLD{tail}".encode(codec)).edited("OLD", "新")
    assert edited.encode() == f"{head}新{tail}".encode(codec)


@given(old=st.lists(st.sampled_from("abc")), new=st.lists(st.sampled_from("abc")), limit=st.sampled_from([1, 100]))
def test_the_matcher_s_steps_turn_the_old_lines_into_the_new(old, new, limit):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(diffs, "MAX_DISTANCE", limit)
        steps = diffs.LineMatcher(old, new).get_opcodes()
    assert [line for tag, a, b, c, d in steps for line in (old[a:b] if tag == "equal" else new[c:d])] == new


def test_a_diff_of_a_long_file_shows_only_what_changed():
    same = "same\n" * 20_000
    diff = diffs.unified("f", f"a\n{same}z", f"A\n{same}z\n")
    assert diff == (
        "--- a/f\n+++ b/f\n@@ -1,4 +1,4 @@\n-a\n+A\n same\n same\n same\n"
        "@@ -19999,4 +19999,4 @@\n same\n same\n same\n-z\n\\ No newline at end of file\n+z\n"
    )


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        (EDIT, {"path": "a", "old": "y", "new": ""}, "not in the file"),
        (EDIT, {"path": "a", "old": "xx", "new": ""}, "more than once"),
        (EDIT, {"path": "a", "old": "", "new": "y"}, "more than once"),
        (WRITE, {"path": "a", "content": "xxx"}, "as it is"),
        (WRITE, {"path": "pipe", "content": "x"}, "ordinary"),
        (WRITE, {"path": "out", "content": "x"}, "outside"),
        (WRITE, {"path": "../b", "content": "x"}, "outside"),
        (WRITE, {"path": "d/.git/config", "content": "x"}, "protected"),
        (WRITE, {"path": "a.docx", "content": "x"}, "cannot write"),
        ("create_file", {"path": "a", "content": ""}, "already exists"),
        ("create_file", {"path": "a/b", "content": ""}, "not a folder"),
        ("create_file", {"path": "new/", "content": ""}, "folder's name"),
        ("revise_draft", {"path": "a", "content": ""}, "not a draft"),
        ("move_file", {"source": "a", "destination": "pipe"}, "already exists"),
        ("move_file", {"source": "d", "destination": "d/e"}, "inside itself"),
        ("move_file", {"source": "none", "destination": "b"}, "does not exist"),
        ("copy_file", {"source": "out", "destination": "b"}, "outside"),
        ("copy_file", {"source": "pipe", "destination": "b"}, "pipes"),
        ("delete_file", {"path": ""}, "workspace itself"),
        ("delete_file", {"path": "d"}, "git's own state"),
    ],
)
async def test_refusals_come_before_any_card(workspace, tool, arguments, cause):
    fill(workspace, {"a": "xxx", "d/.git/config": "", "../outside": ""})
    (workspace / "out").symlink_to("../outside")
    os.mkfifo(workspace / "pipe")
    user = User(workspace)
    assert cause in (await user.run(tool, **arguments)).summary
    assert not user.events


async def test_a_folder_that_holds_credentials_is_not_moved_copied_or_deleted(workspace, monkeypatch):
    monkeypatch.setenv("HOME", str(workspace))
    fill(workspace, {".config/gh/hosts.yml": "token"})
    user = User(workspace)
    for tool in ("move_file", "copy_file"):
        assert "protected" in (await user.run(tool, source=".config", destination="x")).summary
    assert "protected" in (await user.run("delete_file", path=".config")).summary
    assert "protected" in (await user.run("append_file", path="~/.bashrc", content="x")).summary


async def test_a_full_disk_leaves_the_old_file_whole(workspace, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    fill(workspace, {"a": "old"})
    before = tree(workspace)
    monkeypatch.setattr(os, "fsync", full)
    outcome = await User(workspace).run(WRITE, path="a", content="new")
    assert (outcome.summary, outcome.changed, tree(workspace)) == ("No space left on device.", False, before)


async def test_a_draft_can_be_revised(workspace):
    user = User(workspace)
    await user.run(APPEND, path="new/draft.md", content="first\n")
    await user.run("revise_draft", path="new/draft.md", content="second")
    assert (workspace / "new/draft.md").read_text() == "second\n"


async def test_a_link_is_written_through_but_deleted_itself(workspace):
    fill(workspace, {"real": "a\n"})
    (workspace / "link").symlink_to("real")
    user = User(workspace)
    await user.run(APPEND, path="link", content="b")
    await user.run("delete_file", path="link")
    assert (os.listdir(workspace), (workspace / "real").read_text()) == (["real"], "a\nb\n")


async def test_moving_and_copying_into_folders(workspace):
    fill(workspace, {"d/run": b"\0binary", "a": "text"})
    (workspace / "d/run").chmod(0o700)
    (workspace / "d/link").symlink_to("run")
    user = User(workspace)
    assert (await user.run("move_file", source="a", destination="d")).summary == "Moved a to d/a"
    await user.run("copy_file", source="d", destination="backup/")
    assert tree(workspace / "backup/d") == tree(workspace / "d")
    assert user.cards[0].preview == "Copy d to backup/d\n  d/a (4 bytes)\n  d/link (a link)\n  d/run (7 bytes)\n"


@pytest.mark.parametrize("tool", ["move_file", "copy_file"])
async def test_a_folder_brings_no_start_up_file_with_it(workspace, monkeypatch, tool):
    monkeypatch.setenv("HOME", str(workspace))
    fill(workspace, {"saved/LaunchAgents/a.plist": "", "books/a.txt": ""})
    user = User(workspace)
    assert "Library/LaunchAgents is protected" in (await user.run(tool, source="saved", destination="Library")).summary
    assert not user.events
    assert (await user.run(tool, source="books", destination="Library")).status == "done"
