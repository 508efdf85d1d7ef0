import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.agents.abilities.cleaning import code_in, prose_in
from sayso.agents.abilities.literal_edits import literal_edit
from sayso.agents.abilities.passages import span_of_part
from sayso.agents.budget import clipped, parts_of, tokens_in
from sayso.agents.naming import sensible_name
from sayso.agents.project import command_to_run, command_to_test
from sayso.agents.understanding.finder import Finder
from sayso.core.names import Names

FILES = ("README.md", "app.toml", "todo.txt", "cart.py", "test_cart.py", "docs/board-minutes.md", "docs/周报.md")


async def no_embedder(_):
    return None


@pytest.mark.parametrize(
    ("phrase", "found"),
    [
        ("the config", ["app.toml"]),
        ("配置文件", ["app.toml"]),
        ("my to-do list", ["todo.txt"]),
        ("the read me", ["README.md"]),
        ("the cart script", ["cart.py"]),
        ("the board minutes", ["docs/board-minutes.md"]),
        ("那份周报", ["docs/周报.md"]),
        ("周报.md", ["docs/周报.md"]),
        ("readme.md", ["README.md"]),
        ("the shopping list", []),
        ("art.py", []),
    ],
)
async def test_loose_names_find_real_files_and_nothing_else(workspace, phrase, found):
    assert await Finder(workspace, Names(FILES, ("docs",)), no_embedder).find(phrase) == found


@pytest.mark.parametrize(
    ("text", "said", "slots", "after"),
    [
        ("port = 80\nsupport = 80\n", "set port to 81", {"key": "port", "new": "81"}, "port = 81\nsupport = 80\n"),
        ('{\n  "name": "a",\n}\n', "set the name to b", {"key": "the name", "new": "b"}, '{\n  "name": "b",\n}\n'),
        ("DEBUG = False\n", "set debug to on", {"key": "debug", "new": "on"}, "DEBUG = True\n"),
        ("port: 80\n", "change port to 81", {"old": "port", "new": "81"}, "port: 81\n"),
        ("cat catalog cat\n", "replace cat with dog", {"old": "cat", "new": "dog"}, "dog catalog dog\n"),
        ("load_user()\n", "rename load user to get", {"old": "load user", "new": "get"}, "get()\n"),
        ("- eggs\n- rice\n", "take eggs off the list", {"old": "eggs"}, "- rice\n"),
        ("周三开会\n", "把周三改成周五", {"old": "周", "new": "周五"}, "周五开会\n"),
        ("a\n", "replace b with c", {"old": "b", "new": "c"}, None),
    ],
)
def test_literal_edits(text, said, slots, after):
    assert literal_edit(text, said, slots) == after


@pytest.mark.parametrize(
    ("said", "part"),
    [("the second paragraph", "c"), ("第一段", "a\nb"), ("the last two lines", "\nd"), ("line 3", "a"), ("all", None)],
)
def test_parts_of_a_text(said, part):
    text = "# T\n\na\nb\n\nc\n\nd"
    start, end = span_of_part(text, said)
    assert text[start:end] == (text if part is None else part)


def test_wrapping_is_removed():
    assert code_in("Here you go:\n```python\nx = 1\n```\nEnjoy.", opened=True) == "x = 1\n"
    assert code_in("x = 1\n```\nThis sets x.", opened=True) == "x = 1\n"
    assert prose_in("好的，以下是总结：\n下周发布。") == "下周发布。\n"
    assert prose_in("Here lies a cat.") == "Here lies a cat.\n"


@given(st.text(max_size=600), st.integers(5, 60))
def test_parts_hold_the_whole_text_and_each_fits(text, limit):
    parts = list(parts_of(text, limit))
    assert "".join(parts) == text
    assert all(tokens_in(part) <= limit for part in parts)


def test_long_output_keeps_its_head_and_tail():
    short = clipped("".join(f"line {n}\n" for n in range(10_000)), 100)
    assert short.startswith("line 0\n")
    assert short.endswith("line 9999\n")
    assert "left out" in short


@pytest.mark.parametrize(
    ("marker", "command"),
    [
        ("package.json", "npm test"),
        ("Cargo.toml", "cargo test"),
        ("go.mod", "go test ./..."),
        ("Makefile", "make test"),
        ("test_a.py", "python3 -m "),
    ],
)
def test_the_test_command_suits_the_project(workspace, marker, command):
    (workspace / marker).write_text("test:\n")
    assert command_to_test(workspace, Names((marker,))).startswith(command)


def test_a_name_stays_one_word_of_a_command(workspace):
    assert command_to_run(workspace, "-a b;c.py") == "python3 './-a b;c.py'"


def test_a_made_up_name_is_free_and_hides_no_standard_module():
    assert sensible_name("write a random script", ".py", lambda _: False) == "random_script.py"
    assert sensible_name("a poem about rain", ".txt", {"poem-rain.txt"}.__contains__) == "poem-rain_2.txt"
