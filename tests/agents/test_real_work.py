"""Turns that lean on earlier ones, through the whole engine. The model is scripted, so these prove logic."""

import re
import subprocess
from types import SimpleNamespace

import pytest
from support.engine import Client
from support.work import LETTER, LISTS, after

from sayso.core import events as e
from sayso.core import folders

CONFIGS = {"east.yaml": "port: 1\nretries: 2\n", "west.yaml": "port: 3\nretries: 4\n"}


@pytest.mark.parametrize(
    ("requests", "shopping"),
    [
        (["Add rice to the shopping list", "Thanks", "And beans too"], "tea\nred onions\nrice\nbeans\n"),
        (["Add rice to the shopping list", "Why is the sky blue?", "And beans too"], "tea\nred onions\nrice\nbeans\n"),
        (["Add rice to the shopping list", "Where is Lima?", "And Quito?"], "tea\nred onions\nrice\n"),
        (["Add rice and beans to the shopping list"], "tea\nred onions\nrice\nbeans\n"),
        (['Add "salt and pepper" to the shopping list'], "tea\nred onions\nsalt and pepper\n"),
        (["Take the tea off the shopping list", "The onions too"], ""),
        (["Take the tea off the shopping list, but keep the onions"], "red onions\n"),
        (["Add 2 figs to the shopping list", "Add 2 pears", "Make that 3"], "tea\nred onions\n2 figs\n3 pears\n"),
        (["Take the figs off the shopping list"], LISTS["shopping.txt"]),
        (["Add green onions to the shopping list", "Take the red onions off", "And the other onions"], "tea\n"),
        (["Add rice to the shopping list", "And clean the fridge"], "tea\nred onions\nrice\nclean the fridge\n"),
        (["Remove the tea and the onions from the shopping list"], ""),
    ],
)
async def test_a_list_is_kept_over_several_turns(workspace, requests, shopping):
    assert await after(workspace, LISTS, *requests) == LISTS | {"shopping.txt": shopping}


@pytest.mark.parametrize(
    "said", ["Get rid of the shed one", "Delete the second one", "I've painted the shed, take it off"]
)
async def test_with_a_list_in_view_it_is_an_item_that_goes_and_not_the_file(workspace, said):
    files = await after(workspace, LISTS, "read jobs.md", said)
    assert files == LISTS | {"jobs.md": LISTS["jobs.md"].replace("- Paint the shed\n", "")}


async def test_a_list_itself_can_still_be_deleted(workspace):
    assert await after(workspace, LISTS, "read jobs.md", "Delete that file") == {"shopping.txt": LISTS["shopping.txt"]}


@pytest.mark.parametrize(
    ("requests", "east", "west"),
    [
        (["Set the port to 8 in east.yaml", "Same for the other one"], (8, 2), (8, 4)),
        (["Set the port to 8 in east.yaml", "Sorry, I meant 9"], (9, 2), (3, 4)),
        (["Set the port to 8 in east.yaml", "And the retries to 7"], (8, 7), (3, 4)),
        (["Set the port to 8 in east.yaml", "Undo that", "Do it in west.yaml instead"], (1, 2), (8, 4)),
        (["What is the port in west.yaml?", "Change it to 6"], (1, 2), (6, 4)),
        (["把 east.yaml 的重试次数改成 5"], (1, 5), (3, 4)),
    ],
)
async def test_settings_are_changed_over_several_turns(workspace, requests, east, west):
    form = "port: {}\nretries: {}\n".format
    assert await after(workspace, CONFIGS, *requests) == {"east.yaml": form(*east), "west.yaml": form(*west)}


@pytest.mark.parametrize("aside", ["Lovely, thanks", "Why is the sky blue?"])
async def test_a_poem_can_be_saved_after_an_aside(workspace, aside):
    requests = "Write a poem about rain", aside, "Save the poem as rain.txt"
    assert await after(workspace, {}, *requests, replies=["Rain falls."]) == {"rain.txt": "Rain falls.\n"}


async def test_a_format_is_not_a_name(workspace):
    files = await after(workspace, {}, "Write a poem about rain", "Save it as markdown", replies=["Rain falls."])
    assert [name.rpartition(".")[::2] for name in files] == [("rain-falls", "md")]


async def test_a_new_file_goes_in_the_folder_just_made(workspace):
    files = await after(workspace, {}, "Make a folder called trips", 'Create a file in it called rome.txt saying "go"')
    assert files == {"trips/rome.txt": "go\n"}


async def test_questions_about_the_file_in_view_need_no_second_card(workspace):
    async with Client(workspace, files={"visit.md": "Ida arrives at noon by ferry.\n"}) as sayso:
        await sayso.ask("read visit.md")
        turns = [await sayso.ask(question) for question in ("When does she arrive?", "Who takes the ferry?")]
        assert all("Ida arrives" in call.prompt[-1].content for call in sayso.model.calls)
        assert [turn.cards for turn in turns] == [[], []]
        (workspace / "visit.md").write_text("Ida arrives at one by train.\n")
        assert (await sayso.ask("When does she arrive, according to visit.md?")).tools == ["read_file"]


async def test_a_script_is_given_other_words_and_run_again(workspace):
    async with Client(workspace, role="coder", files={"hi.py": "print('hi')\n"}) as sayso:
        await sayso.ask("run hi.py")
        await sayso.ask("make it print good night instead")
        assert (await sayso.ask("run it again")).output == "good night\n"
    assert not sayso.model.calls


async def test_a_commit_takes_new_files_and_needs_no_message(workspace):
    subprocess.run(["git", "init", "-q"], cwd=workspace, check=True)
    async with Client(workspace, role="coder") as sayso:
        await sayso.ask('create a.txt with "x"')
        turn = await sayso.ask("commit that", approve=False)
    assert turn.cards[0].arguments == {"command": "git add -A && git commit -m 'Update a.txt'"}


async def test_a_reason_that_is_another_request_is_done_instead(workspace):
    async with Client(workspace, role="coder", files=LISTS) as sayso:
        turn = await sayso.ask("delete jobs.md", approve=[{"reason": "show me shopping.txt"}, True])
    assert (turn.steps, turn.status) == ([("delete_file", "denied"), ("read_file", "done")], "done")
    assert len(turn.of(e.TurnEnded)) == 1


async def test_a_test_that_cannot_be_imported_is_the_file_to_mend(workspace):
    test = "import unittest\nimport {}\n\n\nclass T(unittest.TestCase):\n    def test_it(self):\n        pass\n"
    files = {"sums.py": "X = 1\n", "test_sums.py": test.format("summs_module")}
    mended = await after(workspace, files, "fix the failing test", replies=[test.format("sums")])
    assert {name: mended[name] for name in files} == files | {"test_sums.py": test.format("sums")}


@pytest.mark.parametrize(
    ("said", "reply"),
    [
        ("What's seven times eight?", "7 × 8 = 56"),
        ("what is 15% of 2,000", "15 % × 2000 = 300"),
        ("What is 10 divided by 3?", "10 ÷ 3 ≈ 3.333333"),
        ("二十一加九等于多少", "21 + 9 = 30"),
        ("Great, thanks a lot!", "You're welcome."),
    ],
)
async def test_thanks_and_sums_need_no_model(workspace, said, reply):
    async with Client(workspace, role="coder") as sayso:
        turn = await sayso.ask(said)
    assert (turn.reply, turn.cards, sayso.model.calls) == (reply, [], [])


@pytest.mark.parametrize("echo", ["Added to shopping.txt.", "Read shopping.txt (2 lines).", "已读取 `shopping.txt`。"])
async def test_a_reply_cannot_echo_an_earlier_action(workspace, echo):
    async with Client(workspace, re.findall(r" ?\w+|.", echo)) as sayso:
        turn = await sayso.ask("Why is the sky blue?")
    assert "shopping" not in turn.reply


async def test_a_reply_that_is_stopped_early_counts_its_tokens(workspace):
    async with Client(workspace, ["print(1)\n", "```\n", "It prints one."], role="coder") as sayso:
        tokens = (await sayso.ask("write a.py that sorts a list")).of(e.TurnEnded)[0].tokens
    assert (tokens.reply, tokens.prompt > 20) == (2, True)


async def test_with_no_desktop_a_file_is_read_rather_than_opened(workspace, monkeypatch):
    monkeypatch.setattr("sayso.agents.planning.looking.has_desktop", lambda: False)
    async with Client(workspace, files=LISTS) as sayso:
        turn = await sayso.ask("Open jobs.md in its default app")
    assert turn.steps == [("read_file", "done")]


@pytest.mark.parametrize("said", ["delete the previous invoice", "delete the other photo", "delete the copy"])
async def test_a_pointing_word_does_not_reach_a_file_of_another_name(workspace, said):
    assert await after(workspace, LISTS, "read jobs.md", "read shopping.txt", said) == LISTS


async def test_a_reason_is_no_answer_to_an_earlier_question(workspace):
    async with Client(workspace, role="coder", files={"plan-a.md": "a\n", "plan-b.md": "b\n"}) as sayso:
        await sayso.ask("delete the plan")
        turn = await sayso.ask("the first one", approve=[{"reason": "read plan-b.md"}, True])
    assert turn.tools == ["delete_file", "read_file"]


async def test_a_misspelt_tool_in_a_role_is_reported(workspace):
    (folders.config() / "roles").mkdir()
    (folders.config() / "roles" / "clerk.toml").write_text('prompt = "x"\ntools = ["raed_file"]\n')
    async with Client(workspace) as sayso:
        await sayso.session.extended()
    assert "clerk names raed_file, which is not there. Did you mean read_file?" in sayso.events.notices


@pytest.mark.parametrize(
    ("said", "correction", "kept"),
    [
        ("the van comes on Friday at 10", "Actually make that Monday", "the van comes on Monday at 10"),
        ("Ida's party is on the 4th of May", "No, her party is on the 5th", "Ida's party is on the 5th of May"),
        ("the gate code is 4410", "Sorry, I meant 4411", "the gate code is 4411"),
        ("周三要交房租", "不对，是周四", "周四要交房租"),
    ],
)
async def test_what_was_just_remembered_can_be_put_right(workspace, said, correction, kept):
    async with Client(workspace) as sayso:
        await sayso.ask(f"Remember that {said}" if said.isascii() else f"记住{said}")
        assert (await sayso.ask(correction)).status == "done"
        store = sayso.session.memory.store
        assert [memory.text for kind in ("fact", "todo") for memory in store.latest(kind, 9)] == [kept]


async def test_a_correction_about_something_else_leaves_the_memory(workspace):
    async with Client(workspace, role="coder", files=CONFIGS) as sayso:
        await sayso.ask("Remember that the gate code is 4410")
        await sayso.ask("Actually, set the port to 9 in east.yaml")
        assert [memory.text for memory in sayso.session.memory.store.latest("fact", 9)] == ["the gate code is 4410"]
    assert (workspace / "east.yaml").read_text().startswith("port: 9")


async def test_what_was_recalled_is_what_gets_added(workspace):
    requests = "Add rice to shopping.txt", "Remember that the vet is Dr Amin", "Who did I say the vet is?"
    files = await after(workspace, LISTS, *requests, "Add it to jobs.md")
    assert files["jobs.md"] == LISTS["jobs.md"] + "- the vet is Dr Amin\n"


async def test_the_model_never_sees_the_mark_of_an_erasure(workspace):
    async with Client(workspace) as sayso:
        for request in ("Remember that I hate peanuts", "Forget about the peanuts", "Why is the sky blue?"):
            await sayso.ask(request)
    assert not re.search("forgotten|peanut", str(sayso.model.calls[-1].prompt))


async def test_a_name_is_found_in_the_singular(workspace):
    files = await after(workspace, {"groceries.md": "- eggs\n- jam\n"}, "Take the eggs off the grocery list")
    assert files == {"groceries.md": "- jam\n"}


async def test_a_detail_of_the_last_answer_is_looked_up_and_not_copied(workspace):
    requests = "Who wrote Emma?", "Add her name to shopping.txt"
    files = await after(workspace, LISTS, *requests, replies=["It was Jane Austen.", "Jane Austen"])
    assert files["shopping.txt"] == LISTS["shopping.txt"] + "Jane Austen\n"


@pytest.mark.parametrize(
    ("said", "letter"),
    [
        ('Add "I am in on Monday"', LETTER.replace("Best", "I am in on Monday.\n\nBest")),
        ("In jo.md, replace your name with Sam Reed", LETTER.replace("[Your Name]", "Sam Reed")),
        ("Save that", LETTER),
    ],
)
async def test_a_saved_letter_is_worked_on_in_place(workspace, said, letter):
    requests = "Write a letter to Jo about the tap", "Save it as jo.md", said
    assert await after(workspace, {}, *requests, replies=[LETTER], role="writer") == {"jo.md": letter + "\n"}


async def test_a_rewrite_that_changes_nothing_is_not_called_done(workspace):
    async with Client(workspace, LETTER, LETTER, role="writer") as sayso:
        await sayso.ask("Write a letter to Jo about the tap")
        assert (await sayso.ask("Make it more formal")).status == "failed"
    assert str(sayso.model.calls[-1].prompt).count("The tap leaks") == 1


@pytest.mark.parametrize(("answer", "reply"), [("It is 30.", "I don't see that in it."), ("It is 2.", "It is 2.")])
async def test_a_figure_that_is_not_in_the_file_is_not_given_as_its_answer(workspace, answer, reply):
    async with Client(workspace, answer, files=CONFIGS) as sayso:
        assert (await sayso.ask("What is the attempt limit in east.yaml?")).reply == reply


async def test_a_failing_test_is_named_and_its_check_is_shown_to_the_model(workspace, monkeypatch):
    monkeypatch.setattr("sayso.agents.project.shutil", SimpleNamespace(which=lambda name: None))
    test = "import unittest\nfrom sums import less\n\n\nclass T(unittest.TestCase):\n    def test_less(self):\n"
    files = {
        "sums.py": "def less(a):\n    return a + 1\n",
        "test_all.py": test + "        self.assertEqual(less(3), 2)\n",
    }
    async with Client(workspace, "def less(a):\n    return a - 1\n", role="coder", files=files) as sayso:
        assert "1 test; failing: test_less" in (await sayso.ask("run the tests")).reply
        assert (await sayso.ask("fix the failing test")).reply.endswith(" 1 test, OK.")
    assert "less(3), 2" in sayso.model.calls[0].prompt[-1].content


async def test_looking_at_a_file_is_no_answer_to_which_one_to_delete(workspace):
    files = {"plan-a.md": "a\n", "plan-b.md": "b\n"}
    assert await after(workspace, files, "delete the plan", "read plan-a.md") == files


SHOP = {
    "shop.py": "def net_price(x):\n    return x\n",
    "main.py": "from shop import net_price\n\nnet_price_log = net_price(1)\n",
}


@pytest.mark.parametrize(
    "said",
    [
        "Rename net_price to base_cost instead",
        "Rename net price to base cost everywhere.",
        "把 net_price 改名为 base_cost",
    ],
)
async def test_a_function_is_renamed_wherever_it_is_used(workspace, said):
    renamed = {path: re.sub(r"net_price\b", "base_cost", text) for path, text in SHOP.items()}
    assert await after(workspace, SHOP, said) == renamed


async def test_a_commit_is_not_named_after_a_change_that_was_undone(workspace):
    async with Client(workspace, role="coder", files=LISTS) as sayso:
        for request in ("delete jobs.md", "undo that"):
            await sayso.ask(request)
        turn = await sayso.ask("commit my changes", approve=False)
    assert turn.cards[0].arguments == {"command": "git add -A && git commit -m 'Save work in progress'"}


async def test_a_count_of_commits_needs_no_model(workspace):
    async with Client(workspace, role="coder") as sayso:
        turn = await sayso.ask("Show me the last seven commits", approve=False)
    assert turn.cards[0].arguments == {"command": "git log --oneline -7"}


async def test_the_model_neither_sees_nor_makes_a_promise_to_remember(workspace):
    async with Client(workspace, "I'll remember: Bo likes tea") as sayso:
        await sayso.ask("Remember that Al likes jam")
        turn = await sayso.ask("Why is the sky blue?")
    assert "I'll remember" not in str(sayso.model.calls[0].prompt)
    assert "Bo" not in turn.reply


async def test_a_text_is_worked_on_before_it_is_saved(workspace):
    requests = "Write a note about lunch", "Add that there will be cake", "Change Monday to Friday", "Save it as a.txt"
    files = await after(workspace, {}, *requests, replies=["Lunch is on Monday."], role="writer")
    assert files == {"a.txt": "Lunch is on Friday. There will be cake.\n"}


async def test_one_of_several_suggestions_is_added_to_a_list(workspace):
    requests = "Name three fruits", "Put the second one in the shopping list"
    files = await after(workspace, LISTS, *requests, replies=["1. Figs\n2. Dates\n3. Plums"], role="assistant")
    assert files["shopping.txt"] == LISTS["shopping.txt"] + "Dates\n"


async def test_a_remembered_answer_outranks_a_file_with_a_word_of_the_question(workspace):
    async with Client(workspace, files={"boiler.log": "ok\n"}) as sayso:
        await sayso.ask("Remember that the boiler man is coming on Friday")
        turn = await sayso.ask("When is the boiler man coming?")
    assert (turn.cards, "Friday" in turn.reply) == ([], True)


async def test_the_tastes_of_a_stranger_are_not_made_up(workspace):
    async with Client(workspace) as sayso:
        assert (await sayso.ask("What does Bo like?")).reply == "I don't have anything about that in memory."


@pytest.mark.parametrize(
    ("requests", "changes"),
    [
        (["Rename jobs.md to a.md, er, actually make that b.md"], {"jobs.md": None, "b.md": LISTS["jobs.md"]}),
        (["I don't need the shopping list anymore. Delete it."], {"shopping.txt": None}),
        (["The tea arrived, take it off the shopping list"], {"shopping.txt": "red onions\n"}),
        (
            ["Add rice to shopping.txt", "And a first aid kit"],
            {"shopping.txt": "tea\nred onions\nrice\na first aid kit\n"},
        ),
        (["Show me the shopping list", "Add a red pepper to it"], {"shopping.txt": "tea\nred onions\na red pepper\n"}),
        (["Is the freezer still on my jobs list?"], {}),
        (["Make a file called fair.txt with bunting on it"], {"fair.txt": "bunting\n"}),
        (["We have a new neighbour, Odile. Add her to jobs.md."], {"jobs.md": LISTS["jobs.md"] + "- Odile\n"}),
        (["新建一个叫 old 的文件夹", "把 jobs.md 复制进去"], {"old/jobs.md": LISTS["jobs.md"]}),
        (
            ["Make a folder called old", "Move jobs.md in there", "The shopping list too"],
            dict.fromkeys(LISTS) | {f"old/{name}": text for name, text in LISTS.items()},
        ),
    ],
)
async def test_requests_are_taken_as_people_say_them(workspace, requests, changes):
    assert await after(workspace, LISTS, *requests) == {name: text for name, text in (LISTS | changes).items() if text}


async def test_words_in_quotation_marks_are_translated_and_not_a_file_that_they_mention(workspace):
    async with Client(workspace, role="writer", files=LISTS) as sayso:
        turn = await sayso.ask("Translate 'We have jobs for you' into German")
    assert turn.cards == [] and "We have jobs for you" in sayso.model.calls[0].prompt[-1].content


async def test_writing_that_is_based_on_a_file_has_its_text(workspace):
    async with Client(workspace, role="writer", files=LISTS) as sayso:
        await sayso.ask("Write a message to my brother based on jobs.md")
    assert "Paint the shed" in sayso.model.calls[0].prompt[-1].content


async def test_the_same_summary_is_made_of_another_file(workspace):
    requests = "Summarize jobs.md", "Save that as a.txt", "Do the same for shopping, into b.txt"
    files = await after(workspace, LISTS, *requests, replies=["Jobs.", "Food."], role="writer")
    assert files == LISTS | {"a.txt": "Jobs.\n", "b.txt": "Food.\n"}


async def test_a_program_with_input_is_not_taken_for_one_that_prints_a_word(workspace):
    async with Client(workspace, "print(1)", role="coder") as sayso:
        await sayso.ask("写个 fee.py，输入天数，打印费用")
    assert "输入天数" in sayso.model.calls[0].prompt[-1].content


async def test_plain_words_are_not_appended_to_a_program(workspace):
    files = await after(workspace, {"a.py": "x = 1\n"}, "Add logging to a.py", replies=["import logging\nx = 1\n"])
    assert files == {"a.py": "import logging\nx = 1\n"}


async def test_a_small_word_in_a_name_does_not_make_it_the_file_that_is_meant(workspace):
    files = {"things_to_buy.txt": "tea\n", "todo.md": "- ring\n"}
    changed = await after(workspace, files, "read things_to_buy.txt", "Add rest to my to-do list")
    assert changed == files | {"todo.md": "- ring\n- rest\n"}


@pytest.mark.parametrize(
    "said", ["Wait, is that on Friday?", "Remember that I can't make it on Friday", "Remember that she likes tea"]
)
async def test_a_memory_outlives_what_is_no_correction_of_it(workspace, said):
    fact = "my sister flies to Leeds on Monday"
    async with Client(workspace) as sayso:
        for request in (f"Remember that {fact}", said):
            await sayso.ask(request)
        kept = [memory.text for memory in sayso.session.memory.store.latest("fact", 9)]
    assert [text for text in kept if "Leeds" in text] == [fact]


@pytest.mark.parametrize(
    ("said", "text"),
    [
        ("Change leaks to drips in the second paragraph", LETTER.replace("leaks", "drips")),
        ("Delete the second paragraph", LETTER.replace("The tap leaks.\n\n", "")),
    ],
)
async def test_changing_a_part_of_an_unsaved_text_keeps_the_rest(workspace, said, text):
    requests = "Write a letter to Jo about the tap", said, "Save it as jo.md"
    assert await after(workspace, {}, *requests, replies=[LETTER], role="writer") == {"jo.md": text + "\n"}


async def test_a_name_that_is_asked_for_is_added_whole(workspace):
    files = await after(workspace, LISTS, "Add her to jobs.md", "Odile Martin")
    assert files["jobs.md"] == LISTS["jobs.md"] + "- Odile Martin\n"


async def test_the_file_that_is_to_stay_is_not_the_one_deleted(workspace):
    files = {"report-draft.md": "a\n", "report-final.md": "b\n"}
    assert "report-final.md" in await after(workspace, files, "Delete the report, I only need the final one")


async def test_an_index_keeps_its_brackets(workspace):
    files = await after(workspace, {"a.py": "x = items[i + 1]\n"}, 'In a.py, replace "i + 1" with "j"')
    assert files == {"a.py": "x = items[j]\n"}


async def test_a_cell_of_a_table_is_set(workspace):
    files = await after(
        workspace, {"a.csv": "seed,count,price\nkale,2,2\nleek,2,2\n"}, "In a.csv, set the price of leeks to 7"
    )
    assert files == {"a.csv": "seed,count,price\nkale,2,2\nleek,2,7\n"}
