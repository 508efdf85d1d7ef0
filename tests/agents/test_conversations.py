"""What is read in the light of the last turn, and what is answered or changed with no model."""

import pytest
from support.engine import Client
from support.work import LETTER, LISTS, after

from sayso.agents.abilities.counting import Count, count_asked_for
from sayso.agents.abilities.literal_edits import literal_edit
from sayso.agents.abilities.looking_up import looked_up
from sayso.agents.abilities.new_tests import with_test
from sayso.agents.abilities.sentences import adds_a_point, dictated_point, with_point
from sayso.agents.abilities.setting_edits import setting_asked_for
from sayso.agents.understanding.situation import Situation

LOG = "09:00 ERROR pump stuck, waiting\n09:05 INFO valve open, waiting\n09:10 ERROR fan slow\n09:20 WARN hot\n"
PAPERS = {"lease.txt": "Rent is due on the 3rd.\nNo dogs.\n", "ideas.md": "- A column on moss\n- Bees\n"}
SETTINGS = "[mail]\nsend_alerts = false\nwait = 30\n[web]\nport = 80\n"


def test_an_undo_leaves_the_situation_and_a_named_file_changes_it():
    coding = Situation().after("edit", "change a.py")
    assert coding.after("undo", "undo that") == coding == Situation("edit", "<code>")
    assert coding.after("read", "show b.txt") == Situation("read", "<file>")


async def test_the_same_words_go_on_a_list_or_into_a_letter(workspace):
    said = "Oh, and the gate needs paint too"
    assert "gate needs paint" in (await after(workspace, LISTS, "Add rice to shopping.txt", said))["shopping.txt"]
    async with Client(workspace, LETTER, "The gate needs paint.", role="writer") as sayso:
        await sayso.ask("Write a letter to Jo about the tap")
        turn = await sayso.ask("Mention that the gate needs paint")
    assert (turn.cards, turn.reply) == ([], LETTER.replace("Best", "The gate needs paint.\n\nBest"))


async def test_the_assistant_can_go_over_what_it_has_just_written(workspace):
    requests = "read jobs.md", "Write a note about lunch", "Add that there will be cake", "Save it as a.txt"
    files = await after(workspace, LISTS, *requests, replies=["Lunch is on Monday."], role="assistant")
    assert files == LISTS | {"a.txt": "Lunch is on Monday. There will be cake.\n"}


async def test_the_writer_changes_a_copy_of_a_file_that_it_may_not_edit(workspace):
    files = {"notice.txt": "We meet on Monday.\n"}
    requests = "read notice.txt", "Change Monday to Friday", "Save it as new.txt"
    assert await after(workspace, files, *requests, role="writer") == files | {"new.txt": "We meet on Friday.\n"}


async def test_a_draft_is_not_replaced_by_an_echo_of_the_last_reply(workspace):
    requests = 'Create a.txt with "So very sorry."', "Make the draft more formal"
    files = await after(workspace, {}, *requests, replies=["Created a.txt."], role="writer")
    assert files == {"a.txt": "So very sorry.\n"}


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("The sauna stays open.", "The pool is shut on Monday. Sorry. The sauna stays open."),
        ("The pool is shut on Monday. Lessons move.", "The pool is shut on Monday. Sorry. Lessons move."),
        ("The pool is shut on Monday for repairs.", "The pool is shut on Monday for repairs. Sorry."),
    ],
)
def test_a_point_is_added_and_nothing_is_lost(written, text):
    assert with_point("The pool is shut on Monday. Sorry.", written) == text


@pytest.mark.parametrize("said", ["Don't mention the rent", "Say it more kindly", "Say Tuesday instead", "Add a title"])
def test_other_changes_add_no_point(said):
    assert not adds_a_point(said)


@pytest.mark.parametrize("before", [[], ["read ideas.md"]])
async def test_a_question_finds_the_paper_that_answers_it(workspace, before):
    async with Client(workspace, files=PAPERS) as sayso:
        for request in before:
            await sayso.ask(request)
        turn = await sayso.ask("When is my rent due?")
    assert [card.arguments for card in turn.cards] == [{"path": "lease.txt"}]


@pytest.mark.parametrize("answer", ["It is due on the 15th. Pay early.", "The text does not mention that."])
async def test_an_answer_that_the_text_belies_gives_way_to_the_text(workspace, answer):
    async with Client(workspace, list(answer), files=PAPERS) as sayso:
        assert (await sayso.ask("When is the rent due, in lease.txt?")).reply == "> Rent is due on the 3rd."
        await sayso.ask("Why is the sky blue?")
    assert "> Rent" not in str(sayso.model.calls[-1].prompt)


@pytest.mark.parametrize(
    ("question", "count"),
    [
        ("How many errors are there?", Count("error", 2)),
        ("有几条警告", Count("warning", 1)),
        ("How many lines does it have?", Count("line", 4)),
        ("How many words are in it?", Count("word", 17)),
        ("How many errors were there before noon?", None),
        ("How many lines have 'the'?", None),
        ("How many visitors are there?", None),
    ],
)
def test_counts(question, count):
    assert count_asked_for(LOG, question) == count


@pytest.mark.parametrize(
    ("question", "setting"),
    [
        ("Are alerts switched on?", ("send_alerts", "false")),
        ("端口是多少", ("port", "80")),
        ("What is the port for?", None),
        ("What are the port and the wait?", None),
        ("Who wrote it?", None),
        ("What is the database port?", None),
        ("What does wait do?", None),
    ],
)
def test_a_setting_is_read_off(question, setting):
    assert setting_asked_for(SETTINGS, question) == setting


@pytest.mark.parametrize(
    ("said", "reply"),
    [
        ("How many words are in jobs.md?", "It has 10 words."),
        ("What is the port in a.ini?", "`port` is `80`."),
        ("Is the shed still on jobs.md?", "Yes: Paint the shed"),
    ],
)
async def test_plain_questions_about_a_file_need_no_model_and_no_shell(workspace, said, reply):
    async with Client(workspace, files=LISTS | {"a.ini": SETTINGS}) as sayso:
        turn = await sayso.ask(said)
    assert (turn.tools, turn.reply, sayso.model.calls) == (["read_file"], reply, [])


@pytest.mark.parametrize(
    ("requests", "shopping"),
    [
        (["Is there any rice on the shopping list?", "Then add it"], "tea\nred onions\nrice\n"),
        (["Is tea on the shopping list?", "Take it off"], "red onions\n"),
        (["read shopping.txt", "Put them in alphabetical order"], "red onions\ntea\n"),
        (["read shopping.txt", "Add figs to the picnic list", "And pears too"], LISTS["shopping.txt"]),
    ],
)
async def test_a_list_is_asked_about_and_changed(workspace, requests, shopping):
    assert await after(workspace, LISTS, *requests) == LISTS | {"shopping.txt": shopping}


async def test_an_item_with_a_box_is_ticked_and_stays(workspace):
    files = await after(workspace, {"a.md": "- [ ] Mow\n- [ ] Weed\n"}, "read a.md", "Tick off weed")
    assert files == {"a.md": "- [ ] Mow\n- [x] Weed\n"}


async def test_a_row_of_a_table_is_taken_off(workspace):
    files = await after(workspace, {"a.csv": "seed,count\nkale,2\nleek,2\n"}, "Remove the leeks from a.csv")
    assert files == {"a.csv": "seed,count\nkale,2\n"}


async def test_a_new_list_has_an_item_a_line(workspace):
    files = await after(workspace, {}, "Start a list called gifts.txt with a scarf and a cookbook")
    assert files == {"gifts.txt": "a scarf\na cookbook\n"}


@pytest.mark.parametrize(
    ("text", "said", "slots", "after"),
    [
        (
            LOG,
            "the valve is done, not waiting",
            {"old": "waiting", "new": "done"},
            LOG.replace("n, waiting", "n, done"),
        ),
        (LOG, "change waiting to done", {"old": "waiting", "new": "done"}, LOG.replace("waiting", "done")),
        ("预算是三万元。\n", "把预算改成5万元", {"old": "预算", "new": "5万元"}, "预算是5万元。\n"),
        ("It takes 8 days.\n", "it says 8 days, but it is 5", {"old": "8 days", "new": "5"}, "It takes 5 days.\n"),
        (SETTINGS, "turn them on", {"key": "alerts", "new": "them on"}, SETTINGS.replace("false", "true")),
        (
            LOG,
            "replace waiting with done in the pump log",
            {"old": "waiting", "new": "done"},
            LOG.replace("waiting", "done"),
        ),
        ("The update is ready.\n", "set the date to Friday", {"key": "date", "new": "Friday"}, None),
        ("The rent is due monthly.\n", "set the rent to 900", {"key": "the rent", "new": "900"}, None),
        ("- [x] pay rent\n- [ ] mow\n", "tick off pay rent", {"item": "pay rent"}, None),
        ("- [ ] take bins out\n", "tick off take bins out", {"item": "bins"}, "- [x] take bins out\n"),
        (
            "who,city\nAnn,Paris\nBo,Rome\n",
            "remove Paris from Ann's row",
            {"item": "remove Paris from Ann's row"},
            None,
        ),
        ("who,city\nAnn,Paris\nBo,Rome\n", "clear the city of Ann", {"item": "clear the city of Ann"}, None),
        ("b\na\n", "sort it longest first", {}, None),
        ("- b\n- a\n  more\n", "sort it", {}, None),
        ("1. b\n2. a\n", "sort it", {}, None),
        ("b 1\na 2\n", "sort it by number", {}, None),
    ],
)
def test_a_change_keeps_to_its_line_and_its_form(text, said, slots, after):
    assert literal_edit(text, said, slots) == after


async def test_a_new_test_goes_with_the_others_and_can_run(workspace):
    files = {
        "sums.py": "def more(a):\n    return a + 1\n\n\ndef less(a):\n    return a - 1\n",
        "test_sums.py": "from sums import more\n\n\ndef test_more():\n    assert more(1) == 2\n",
    }
    new = "def test_less():\n    assert less(2) == 1\n"
    changed = await after(workspace, files, "read sums.py", "Add a test for the less function", replies=[new])
    assert changed == files | {"test_sums.py": f"from sums import less\n{files['test_sums.py']}\n\n{new}"}


def test_a_new_test_joins_a_class():
    text = "class T:\n    def test_a(self):\n        pass\n\n\nrun()\n"
    added = "\n    def test_b(self):\n        pass\n"
    assert with_test(text, "def test_b():\n    pass\n", lambda _: []) == text.replace("pass\n", f"pass\n{added}")


async def test_what_a_function_does_is_no_step_of_its_own(workspace):
    async with Client(workspace, "x = 1", role="coder") as sayso:
        turn = await sayso.ask("Write size.py with a function that takes a length and returns it times 2")
    assert turn.tools == ["create_file"]


async def test_forgetting_says_what_went(workspace):
    async with Client(workspace) as sayso:
        await sayso.ask("Remember that the key is under the pot")
        assert (await sayso.ask("Forget about the key")).reply == "Forgotten: “the key is under the pot”"


@pytest.mark.parametrize("said", ["The shed is not done yet", "The gate is off", "Knock 10% off the shed"])
async def test_a_remark_about_an_item_does_not_remove_it(workspace, said):
    async with Client(workspace, role="coder", files=LISTS) as sayso:
        await sayso.ask("read jobs.md")
        turn = await sayso.ask(said, approve=False)
    assert "" not in [card.arguments.get("new") for card in turn.cards]


@pytest.mark.parametrize(
    "question", ["Is Ann in Rome?", "Are tea and rice on it?", "Is tea on sale?", "Are there nuts in it?"]
)
def test_a_list_says_yes_only_to_what_is_on_it(question):
    assert looked_up("- Ann: Paris\n- tea\n- no nuts\n", question, chinese=False, is_settings=False) is None


@pytest.mark.parametrize(
    ("said", "point"), [("再提一句，周五前回复", "周五前回复"), ("不要加上，日期和地点", None), ("加上一个标题", None)]
)
def test_only_dictated_chinese_is_added_as_it_is(said, point):
    assert dictated_point(said) == point


def test_a_new_test_keeps_the_imports_that_it_needs():
    code = "import pytest\nfrom decimal import Decimal\n\ndef test_b():\n    pytest.approx(Decimal(1))\n"
    added = with_test("import os\n\n\ndef test_a():\n    pass\n", code, lambda _: [])
    assert added.startswith("import pytest\nfrom decimal import Decimal\nimport os\n")


async def test_an_edit_that_only_copied_is_tried_without_the_conversation(workspace):
    async with Client(workspace, "Hi.", "x = 1\n", "x = 2\n", role="coder", files={"a.py": "x = 1\n"}) as sayso:
        await sayso.ask("Why is the sky blue?")
        await sayso.ask("Make a.py more readable")
    assert [len(call.prompt) for call in sayso.model.calls[1:]] == [4, 2]
    assert (workspace / "a.py").read_text() == "x = 2\n"


async def test_a_program_that_is_to_be_run_does_something(workspace):
    async with Client(workspace, "def roll():\n    return 4\n", role="coder") as sayso:
        assert (await sayso.ask("write dice.py that rolls a die, and run it")).output == "4\n"


async def test_a_name_that_is_not_there_moves_no_other_file(workspace):
    assert await after(workspace, LISTS, "Rename odd.txt to with tax and jobs.md") == LISTS


async def test_a_function_of_one_word_is_renamed(workspace):
    files = await after(
        workspace, {"a.py": "def cut():\n    pass\n", "b.py": "from a import cut\n"}, "Rename cut to trim"
    )
    assert files == {"a.py": "def trim():\n    pass\n", "b.py": "from a import trim\n"}


@pytest.mark.parametrize(
    ("requests", "files"),
    [
        (["保存为停课通知"], {"停课通知.txt": "First.\n"}),
        (
            ["Add that they can collect it on Friday", "Save it as a.txt"],
            {"a.txt": "First. They can collect it on Friday.\n"},
        ),
        (["Save it as notice.txt", "Write a poem", "Overwrite the notice with that"], {"notice.txt": "Second.\n"}),
    ],
)
async def test_a_text_is_saved_where_it_was_said(workspace, requests, files):
    assert await after(workspace, {}, "Write a note", *requests, replies=["First.", "Second."], role="writer") == files


@pytest.mark.parametrize(
    ("requests", "path"),
    [
        (["read conf/a.ini", "Copy it to b.ini, next to it"], "conf/b.ini"),
        (["read conf/a.ini", "Save that in the same folder as b.txt"], "conf/b.txt"),
        (["What's in conf?", "Make a folder in there called old", "Create b.txt in that folder"], "conf/old/b.txt"),
        (["新建一个叫 old 的文件夹", "read conf/a.ini", "把它存到刚才那个文件夹里，叫 b.txt"], "old/b.txt"),
    ],
)
async def test_something_new_goes_in_the_folder_that_was_pointed_to(workspace, requests, path):
    assert (await after(workspace, {"conf/a.ini": "x = 1\n"}, *requests)).keys() == {"conf/a.ini", path}


def test_the_items_of_a_list_are_counted():
    assert count_asked_for(LISTS["jobs.md"], "How many things are on that list now?") == Count("item", 3)


async def test_a_chinese_summary_that_runs_on_is_saved_up_to_its_first_paragraph(workspace):
    first = "".join(chr(0x4E00 + n) for n in range(110)) + "。"
    files = await after(workspace, LISTS, "总结 jobs.md 并保存到 a.txt", replies=[[first, "\n\n", "另一段。"]])
    assert files["a.txt"] == first + "\n"


async def test_being_read_to_is_not_about_the_readme(workspace):
    async with Client(workspace, files=LISTS | {"README.md": "x\n"}) as sayso:
        turn = await sayso.ask("Add rice to shopping.txt and then read me the whole thing")
    assert [card.arguments["path"] for card in turn.cards] == ["shopping.txt"] * 2


async def test_an_item_that_is_not_done_can_still_be_deleted(workspace):
    files = await after(workspace, LISTS, "read jobs.md", "Delete the shed one, it is not done")
    assert files == LISTS | {"jobs.md": LISTS["jobs.md"].replace("- Paint the shed\n", "")}


async def test_reading_a_loosely_named_file_is_no_answer_to_which_one_to_delete(workspace):
    files = {"plan-north.md": "a\n", "plan-south.md": "b\n"}
    assert await after(workspace, files, "delete the plan", "read plan north") == files
