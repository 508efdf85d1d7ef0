import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pathspec import GitIgnoreSpec
from support.commands import move_home
from support.gates import fill

from sayso.core.errors import DeadlineError
from sayso.tools import index


def test_ignored_generated_and_protected_files_are_left_out(workspace, monkeypatch):
    move_home(monkeypatch, workspace)
    left_out = ["x.log", "build/a", "a/top", "node_modules/m.js", "env/pyvenv.cfg", ".ssh/id", ".git/HEAD"]
    fill(workspace, dict.fromkeys([*left_out, "会议 记录.md", "a/keep.log", "a/b/top", "a/build"], ""))
    fill(workspace, {".gitignore": "*.log\nbuild/\n\\\n[z-a]\n", "a/.gitignore": "!keep.log\n/top\n"})
    names = index.scan_paths(workspace)
    assert names.files == (".gitignore", "会议 记录.md", "a/.gitignore", "a/build", "a/keep.log", "a/b/top")
    assert names.folders == ("a", "env", "a/b")


def test_loops_and_pipes_do_not_hang(workspace):
    (workspace / "loop").symlink_to(".")
    (workspace / "self").symlink_to("self")
    for name in (".gitignore", "pipe.py", ".git"):
        os.mkfifo(workspace / name)
    names = index.scan(workspace)
    assert (names.files, names.folders) == ((".gitignore", "pipe.py", "self"), ("loop",))


@pytest.mark.parametrize(("bound", "value"), [("MAX_ENTRIES", 1), ("WALK_SECONDS", 0)])
def test_past_a_bound_the_shallow_names_remain(workspace, monkeypatch, bound, value):
    fill(workspace, {"top": "", "a/deep": ""})
    monkeypatch.setattr(index, bound, value)
    assert index.scan_paths(workspace).files == ("top",)
    with pytest.raises(DeadlineError):
        list(index.walk(workspace))


def test_symbols_and_branches(workspace):
    fill(workspace, {".git/HEAD": "", ".git/objects/x": "", ".git/refs/heads/fix/login": ""})
    fill(workspace, {".git/packed-refs": "# pack\n0 refs/heads/main\n0 refs/tags/v1\n"})
    fill(workspace, {"src/a.py": "class Cart:\n  def __init__(s): ...\n  async def add_item(s): ..."})
    fill(workspace, {"src/b.go": "func (c *Cart) Total() int {", "src/c.md": "def prose"})
    names = index.scan(workspace / "src")
    assert (names.symbols, names.branches) == (("Cart", "add_item", "Total"), ("fix/login", "main"))


parts = st.lists(st.sampled_from(["a", "b.c", "*", "**", "*.c", "[ab]", "?"]), min_size=1, max_size=3).map("/".join)


@given(st.sampled_from(["", "/"]), parts, st.lists(st.sampled_from(["a", "b", "b.c"]), min_size=1, max_size=4))
def test_the_shortcut_agrees_with_pathspec(start, pattern, names):
    ignores = index._Ignores("", start + pattern)
    steps = [("/".join(names[: depth + 1]), name, depth + 1 < len(names)) for depth, name in enumerate(names)]
    expected = GitIgnoreSpec.from_lines([start + pattern]).match_file("/".join(names))
    assert any(ignores.verdict(*step) for step in steps) == expected


def test_paths_that_are_known_are_not_walked_again(workspace, monkeypatch):
    (workspace / "a.py").write_text("def fetch_rows(): pass")
    paths = index.scan_paths(workspace)
    monkeypatch.delattr(index, "walk")
    names = index.scan(workspace, paths)
    assert (names.files, names.symbols) == (("a.py",), ("fetch_rows",))
