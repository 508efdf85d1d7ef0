"""Edits change what was asked and nothing else."""

import pytest
from support.engine import Client

from sayso.agents.abilities.cleaning import code_in, is_closed, prose_in
from sayso.agents.abilities.definitions import with_definition
from sayso.agents.abilities.literal_edits import literal_edit
from sayso.agents.abilities.passages import names_a_part, span_of_part

README = "# T\n\nTeh tool.\n\n```bash\npip install x\n```\n\nMore text.\n"
FIXED = README.replace("Teh", "The")
PORTS = "[server]\nport = 1\n[database]\nport = 2\n"
LIST = "- buy milk\n- oat milk for Anna\n- pay rent\n"
CODE = "def a():\n    return 2\n\n\ndef slug_of():\n    return 2\n"


@pytest.mark.parametrize(
    "answer", [f"{FIXED}````\nDone.", f"{FIXED}```\nDone.", FIXED, f"```md\n{FIXED}```", f"Here:\n````\n{FIXED}````"]
)
async def test_a_fence_in_the_file_is_part_of_its_text(workspace, answer):
    async with Client(workspace, list(answer), role="coder", files={"README.md": README}) as sayso:
        await sayso.ask("fix the typo in README.md")
    assert (workspace / "README.md").read_text() == FIXED


def test_a_fence_in_a_string_does_not_end_the_code():
    code = 'mark = "```"\nprint(mark)\n'
    assert not any(is_closed(code[:end]) for end in range(len(code)))
    assert code_in(f"{code}```\nIt prints.", opened=True) == code


async def test_an_answer_that_drops_most_of_the_text_is_not_offered(workspace):
    text = "".join(f"Teh paragraph {n}.\n\n" for n in range(11))
    async with Client(workspace, "The one.\n", "The one.\n", role="coder", files={"a.md": text}) as sayso:
        turn = await sayso.ask("fix the typo in a.md")
    assert (turn.status, turn.tools) == ("failed", ["read_file"])


async def test_a_line_that_is_not_there_is_not_the_whole_file(workspace):
    async with Client(workspace, role="coder", files={"a.txt": "a cat\nb cat\n"}) as sayso:
        turn = await sayso.ask("in a.txt replace cat with dog on line 99")
    assert (turn.cards, turn.reply) == ([], "That text has no such part.")


@pytest.mark.parametrize(
    ("text", "said", "slots", "after"),
    [
        ("5 0.5 1.5.2\n", "change 5 to 6", {"old": "5", "new": "6"}, "6 0.5 1.5.2\n"),
        ("cat cat\n", "change the first cat to dog", {"old": "cat", "new": "dog"}, "dog cat\n"),
        ("cat cat\n", "change the last cat to dog", {"old": "cat", "new": "dog"}, "cat dog\n"),
        ("cat cat\n", "change the second cat to dog", {"old": "cat", "new": "dog"}, None),
        ("cat\ncat\n", "change cat to dog on line 2", {"old": "cat", "new": "dog"}, "cat\ndog\n"),
        ("wait = 30\n", "increase wait by 10", {"key": "wait", "new": "10"}, None),
        ("wait = 30\n", "把wait减少到10", {"key": "wait", "new": "10"}, "wait = 10\n"),
        ("wait = 30\n", "set wait to five seconds", {"key": "wait", "new": "five seconds"}, "wait = 5\n"),
        *[
            ("wait = 3\n", f"set wait to {n}", {"key": "wait", "new": n}, None)
            for n in ("10k", "two hundred", "2 hours")
        ],
        (PORTS, "set the database port to 3", {"key": "port", "new": "3"}, PORTS.replace("2", "3")),
        ("debug = false\n", "turn on debug", {}, "debug = true\n"),
        ("Debug: Yes\n", "把debug关掉", {}, "Debug: No\n"),
        ("debug = true\n", "Disable debug", {"key": "debug", "new": "Disable"}, "debug = false\n"),
        ("a\nb\n", "put c before b", {"text": "c", "old": "b"}, "a\nc\nb\n"),
        ("debug = 3\n", "turn on debug", {}, None),
        ("[alerts]\nenabled = true\n", "turn alerts off", {}, "[alerts]\nenabled = false\n"),
        ("a = 1; b = 2\n", "set a to x", {"key": "a", "new": "x"}, None),
        ('{\n"a": "x", "b": "y"\n}\n', "set a to z", {"key": "a", "new": "z"}, None),
        ('a = "x"\n', 'set a to 5" nails', {"key": "a", "new": '5" nails'}, None),
        ("title: x\n", "set title to Part 2: Rain", {"key": "title", "new": "Part 2: Rain"}, 'title: "Part 2: Rain"\n'),
        ("wait = 3\n", "set wait to forty five", {"key": "wait", "new": "forty five"}, "wait = 45\n"),
        (
            "1. Get Node 18.\n2. Wait 5 s.\n",
            "Node should be 20",
            {"old": "Node", "new": "20"},
            "1. Get Node 20.\n2. Wait 5 s.\n",
        ),
        ("We meet on Monday at 9.\n", "make it Friday", {"new": "Friday"}, "We meet on Friday at 9.\n"),
        ("Rent is due on Monday.\n", "move the party to Friday", {"key": "the party", "new": "Friday"}, None),
        ("Rent is 9 a month.\n", "set the deposit to 5 a month", {"key": "the deposit", "new": "5"}, None),
        ("Guests: TBD, room 4\n", 'replace "TBD" with "5"', {"old": "TBD", "new": "5"}, "Guests: 5, room 4\n"),
        ("Bring 2 cups. Pay 5.\n", "make it 7", {"new": "7"}, None),
        (LIST, "remove milk from the list", {"old": "milk"}, "- oat milk for Anna\n- pay rent\n"),
        (LIST, "remove all lines with milk", {"old": "milk"}, "- pay rent\n"),
        (LIST, "remove pay rent from a.txt", {}, "- buy milk\n- oat milk for Anna\n"),
        (LIST, "remove the duplicates from a.txt", {}, None),
        ("a very big cat\n", "remove very from line 1", {}, "a big cat\n"),
        ("a\nb\nc\n", "delete the last line of a.txt", {}, "a\nb\n"),
        ("a\nb\nc\n", "删除计划的第一行", {"file": "计划"}, "b\nc\n"),
        ("a\n\nb\n\nc\n", "delete the second paragraph", {}, "a\n\nc\n"),
        ("One. Two. Three.\n", "delete the second sentence", {}, "One. Three.\n"),
        ("a, b\n", "remove the comma in the last line", {}, None),
        (LIST, "clear a.txt", {}, ""),
        (LIST, "清空 a.txt", {}, ""),
        (LIST, "clear up the wording in a.txt", {}, None),
        (LIST, "remove it", {}, None),
        ("a\n", 'add "# Todo" at the top of a.txt', {"text": "# Todo"}, "# Todo\na\n"),
        ("a\n", "在a.txt最前面加上标题", {"text": "标题"}, "标题\na\n"),
        ("a\n", "add a title at the top", {"text": "a title"}, None),
        ("a\n", "add milk at the top of the dairy part", {"text": "milk"}, None),
        (LIST, "insert fly after pay rent in a.txt", {"text": "fly"}, f"{LIST}- fly\n"),
        ("a\nb", "insert c before line 2", {"text": "c"}, "a\nc\nb"),
        ("买菜\n做饭", "在做饭后面加上洗碗", {"text": "洗碗"}, "买菜\n做饭\n洗碗\n"),
    ],
)
def test_spelled_out_edits(text, said, slots, after):
    assert literal_edit(text, said, slots) == after


def test_a_named_function_bounds_an_edit():
    assert literal_edit(CODE, "in a change 2 to 3", {"old": "2", "new": "3"}, "python") == CODE.replace("2", "3", 1)
    assert literal_edit(CODE, "remove the slug_of function from m.py", {}, "python") == "def a():\n    return 2\n"
    assert literal_edit(CODE, "remove return from slug_of", {"old": "return"}, "python") is None


@pytest.mark.parametrize("said", ["change the output format", "make it print total", "tidy it so it prints neatly"])
def test_only_words_to_print_replace_what_is_printed(said):
    assert literal_edit('total = 1\nprint("hello")\n', said, {}, "python") is None


def test_what_code_should_remove_is_not_removed_from_it():
    assert literal_edit(CODE, "slug_of should take the 2 off", {"old": "2"}, "python") is None


def test_a_function_that_is_there_is_not_added_again():
    assert with_definition(CODE, "def a():\n    return 1\n", "python") == CODE


def test_a_very_long_line_is_no_setting():
    assert literal_edit(" " * 50_000 + "x = 1\n", "set x to 2", {"key": "x", "new": "2"}, "ini") is None


def test_what_belongs_to_the_text_is_not_taken_for_wrapping():
    text = "Here is what we decided:\n\n- a\n\nLet me know if Friday works.\n"
    assert prose_in(text) == text


@pytest.mark.parametrize(
    ("said", "lines"),
    [("lines 2 to 4", "2 3 4"), ("第2到3行", "2 3"), ("第二十一行", "21"), ("change line 2 to 4", "2")],
)
def test_ranges_and_chinese_numbers(said, lines):
    text = "\n".join(map(str, range(1, 30)))
    assert text[slice(*span_of_part(text, said))].split() == lines.split()


def test_a_word_that_starts_like_a_part_is_none():
    assert not names_a_part("the first pointer")


@pytest.mark.parametrize("reason", ["no, I still need it for b.txt", "keep a.txt", "b.txt depends on it", "不用了"])
async def test_a_refusal_proposes_nothing_else(workspace, reason):
    async with Client(workspace, role="coder", files={"a.txt": "a\n", "b.txt": "b\n"}) as sayso:
        turn = await sayso.ask("delete a.txt", approve=[{"reason": reason}])
    assert (turn.status, len(turn.cards)) == ("denied", 1)


@pytest.mark.parametrize(
    ("reason", "paths"),
    [("not now", []), ("y.txt", ["y.txt"]), ("no, call it y.txt", ["y.txt"]), ("改成 y.txt", ["y.txt"])],
)
async def test_another_name_is_taken_up(workspace, reason, paths):
    async with Client(workspace) as sayso:
        turn = await sayso.ask('create x.txt with "hi"', approve=[{"reason": reason}])
    assert [card.arguments["path"] for card in turn.cards[1:]] == paths
    assert not sayso.model.calls
