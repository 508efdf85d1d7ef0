"""Requests through the whole engine, with a scripted model: these prove logic, not a model's quality."""

import pytest
from support.engine import Client, plan

from sayso.agents.planning.by_rule import PLANS
from sayso.agents.understanding.examples import read_examples
from sayso.core import events as e

ESSAY = "# Bees\n\nBees live in hives.\n\nThey visit flowers.\n\nHoney keeps for years.\n"


def test_every_example_has_a_plan_and_well_formed_marks():
    examples = [step for request in read_examples() for step in request]
    assert {example.action for example in examples} == {*PLANS, "same"}
    assert [example.marked for example in examples if "[" in example.text or "]" in example.text] == []


async def test_create_and_run_is_two_steps_with_two_cards(workspace):
    async with Client(workspace, "print('hello world')\n```\nThis prints a greeting.", role="coder") as sayso:
        turn = await sayso.ask("create hello.py that prints hello world, and run it")
    assert turn.steps == [("create_file", "done"), ("run_command", "done")]
    assert (workspace / "hello.py").read_text() == "print('hello world')\n"
    assert turn.output == "hello world\n"


async def test_a_denied_step_stops_the_one_that_needs_it(workspace):
    async with Client(workspace, "print(1)", role="coder") as sayso:
        turn = await sayso.ask("create hello.py that prints hello world, and run it", approve=False)
    assert turn.steps == [("create_file", "denied"), ("run_command", "skipped")]
    assert turn.status == "denied"
    assert not list(workspace.iterdir())


async def test_a_step_uses_an_earlier_result_and_only_the_content_is_saved(workspace):
    replies = "Sure! Here is your summary:\n\nBees make honey.\n\nLet me know if you need more.", "It is about bees."
    async with Client(workspace, *replies, files={"README.md": ESSAY}) as sayso:
        turn = await sayso.ask("summarize the readme, save it to summary.txt and explain it")
    assert [tool for tool, _ in turn.steps] == ["read_file", "summarize", "create_file", "explain"]
    assert (workspace / "summary.txt").read_text() == "Bees make honey.\n"
    assert "Bees make honey." in sayso.model.calls[1].prompt[-1].content


async def test_the_model_sees_no_file_that_was_denied(workspace):
    async with Client(workspace, files={"README.md": ESSAY}) as sayso:
        await sayso.ask("summarize the readme", approve=False)
        await sayso.ask("what is a hive?")
    assert not any("Honey" in turn.content for call in sayso.model.calls for turn in call.prompt)


@pytest.mark.parametrize(
    "said", ["don't delete notes.txt", "how would I rename notes.txt?", "先别删 notes.txt", "what does rm -rf do?"]
)
async def test_talk_about_an_action_proposes_nothing(workspace, said):
    async with Client(workspace, role="coder", files={"notes.txt": "x\n"}) as sayso:
        turn = await sayso.ask(said)
    assert turn.steps == [("reply", "done")]


async def test_a_reply_cannot_claim_what_did_not_happen(workspace):
    async with Client(workspace, ["I", " have", " deleted", " the", " file."]) as sayso:
        turn = await sayso.ask("thanks, that is all")
    assert "deleted" not in turn.reply
    assert "haven't done anything" in turn.reply


async def test_two_good_candidates_get_a_question_and_the_answer_completes_the_request(workspace):
    files = {"plan-north.md": "n\n", "plan-south.md": "s\n"}
    async with Client(workspace, role="coder", files=files) as sayso:
        asked = await sayso.ask("delete the plan")
        answered = await sayso.ask("the south one")
    assert not asked.cards
    assert all(name in asked.reply for name in files)
    assert answered.cards[0].arguments == {"path": "plan-south.md"}


async def test_a_missing_file_is_not_bent_into_a_similar_one(workspace):
    async with Client(workspace, role="coder", files={"report1.txt": "x\n"}) as sayso:
        turn = await sayso.ask("please delete report2.txt")
    assert not turn.cards
    assert "report1.txt" in turn.reply


async def test_an_at_name_that_matches_nothing_is_not_the_last_file(workspace):
    async with Client(workspace, files={"a.txt": "x\n"}) as sayso:
        await sayso.ask("read a.txt")
        turn = await sayso.ask("read @zebra")
    assert not turn.cards


async def test_new_content_with_no_name_gets_one(workspace):
    async with Client(workspace, "print(2)", role="coder") as sayso:
        turn = await sayso.ask("Write a script that lists prime numbers")
    assert "prime" in turn.cards[0].arguments["path"]


async def test_a_part_of_an_earlier_result_can_be_saved(workspace):
    async with Client(workspace, files={"bees.md": ESSAY}) as sayso:
        await sayso.ask("read bees.md")
        await sayso.ask("save the third paragraph to honey.txt")
    assert (workspace / "honey.txt").read_text() == "Honey keeps for years.\n"


async def test_saving_into_an_existing_file_keeps_what_it_held(workspace):
    async with Client(workspace, "Rain falls.", files={"poems.txt": "Old poem.\n"}) as sayso:
        await sayso.ask("write a short poem about rain")
        await sayso.ask("save that to poems.txt")
    assert (workspace / "poems.txt").read_text() == "Old poem.\nRain falls.\n"


async def test_a_spelled_out_edit_needs_no_model_and_keeps_every_other_byte(workspace):
    before = b"# site\r\nname = 'x'\r\ntimeout = 5  # seconds\r\nretries = 5"
    (workspace / "site.toml").write_bytes(before)
    async with Client(workspace, role="coder") as sayso:
        turn = await sayso.ask("set the timeout to 30 in site.toml")
    assert turn.tools == ["edit_file"]
    assert not sayso.model.calls
    assert (workspace / "site.toml").read_bytes() == before.replace(b"timeout = 5", b"timeout = 30")


async def test_an_edit_in_a_long_file_shows_the_model_one_function(workspace):
    before = "".join(f"def step_{n}(x):\n    return x + 1  \n\n\n" for n in range(500))
    async with Client(workspace, "def step_321(x):\n    return x * 2\n", role="coder", files={"m.py": before}) as sayso:
        await sayso.ask("Change the function step_321 in m.py so that it doubles its argument")
    assert "step_320" not in sayso.model.calls[0].prompt[-1].content
    assert (workspace / "m.py").read_text() == before.replace("321(x):\n    return x + 1", "321(x):\n    return x * 2")


@pytest.mark.parametrize(
    ("name", "broken", "sound"), [("a.py", "print((1)", "print(1)"), ("a.json", "{a: 1}", '{"a": 1}')]
)
async def test_code_that_does_not_parse_is_repaired_once(workspace, name, broken, sound):
    async with Client(workspace, broken, sound, broken, broken, role="coder") as sayso:
        await sayso.ask(f"write {name} that holds the default values")
        second = await sayso.ask(f"write b{name} that holds the default values")
    assert (workspace / name).read_text() == f"{sound}\n"
    assert (second.status, second.cards) == ("failed", [])


async def test_a_reason_for_a_denial_is_taken_up(workspace):
    async with Client(workspace, "echo other", role="coder") as sayso:
        turn = await sayso.ask("!echo first", approve=[{"reason": "say other"}, True])
    assert turn.output == "other\n"
    assert "say other" in sayso.model.calls[0].prompt[-1].content


BUGGY = {
    "sums.py": "def add(a, b):\n    return a - b\n",
    "test_sums.py": "import unittest\nfrom sums import add\n\n\nclass T(unittest.TestCase):\n"
    "    def test_add(self):\n        self.assertEqual(add(2, 3), 5)\n",
}
# Longer than the bug, since Python would take a file of the same size and second for its cached self.
MENDED = "def add(a, b):\n    return sum((a, b))\n"


async def test_a_small_model_is_led_through_fixing_a_test(workspace):
    async with Client(workspace, MENDED, role="coder", files=BUGGY) as sayso:
        turn = await sayso.ask("fix the failing test")
    assert turn.tools == ["run_command", "read_file", "edit_file", "run_command"]
    assert turn.status == "done"


async def test_a_capable_model_runs_reads_edits_and_runs_again(workspace):
    run = ("run_command", {"command": "python3 -m unittest"})
    edit = ("edit_file", {"path": "sums.py", "change": "make add return the sum"})
    replies = (
        plan(run),
        plan(("read_file", {"path": "sums.py"})),
        plan(edit, run),
        MENDED,
        plan(("reply", {})),
        "Fixed.",
    )
    async with Client(workspace, *replies, role="coder", capable=True, files=BUGGY) as sayso:
        turn = await sayso.ask("fix the failing test")
    assert turn.tools == ["run_command", "read_file", "edit_file", "run_command"]
    assert "AssertionError" in sayso.model.calls[1].prompt[-1].content
    assert (turn.status, (workspace / "sums.py").read_text()) == ("done", MENDED)


async def test_the_same_failing_action_is_not_proposed_twice(workspace):
    again = plan(("run_command", {"command": "false"}))
    async with Client(workspace, again, again, role="coder", capable=True, files=BUGGY) as sayso:
        turn = await sayso.ask("fix the failing test")
    assert (turn.status, len(turn.cards)) == ("failed", 1)
    assert "already failed" in turn.reply


async def test_a_plan_that_does_not_parse_becomes_conversation(workspace):
    async with Client(workspace, "no JSON here", "Which test?", role="coder", capable=True) as sayso:
        turn = await sayso.ask("fix the failing test")
    assert (turn.reply, turn.cards) == ("Which test?", [])


async def test_a_plan_that_fails_halfway_offers_to_roll_back(workspace):
    async with Client(workspace, role="coder", files={"a.txt": "a\n", "b.txt": "b\n", "c.txt": "c\n"}) as sayso:
        turn = await sayso.ask("delete a.txt and then rename b.txt to c.txt")
    assert turn.tools == ["delete_file", "undo"]
    assert (workspace / "a.txt").read_text() == "a\n"


async def test_agents_md_is_offered_once_as_a_read_and_then_guides_the_model(workspace):
    async with Client(workspace, "x = 1", "y = 2", role="coder", files={"AGENTS.md": "Indent with tabs.\n"}) as sayso:
        first = await sayso.ask("write a.py that sorts a list")
        second = await sayso.ask("write b.py that reverses a list")
    assert (first.tools, second.tools) == (["read_file", "create_file"], ["create_file"])
    assert all("Indent with tabs." in call.prompt[0].content for call in sayso.model.calls)


async def test_a_long_file_is_summarized_in_parts_and_none_is_cut(workspace):
    text = "".join(f"Entry {n} tells of the weather on that day.\n" for n in range(1500))
    async with Client(workspace, files={"diary.txt": text}) as sayso:
        turn = await sayso.ask("summarize diary.txt")
    seen = "".join(call.prompt[-1].content for call in sayso.model.calls)
    assert all(f"Entry {n} tells" in seen for n in range(1500))
    assert turn.of(e.Progress)[-1].finished


async def test_a_rule_outlasts_a_long_conversation_and_a_large_log(workspace):
    async with Client(workspace, files={"big.log": "line of the log\n" * 13_000}) as sayso:
        await sayso.ask("From now on, always answer in verse.")
        await sayso.ask("read big.log")
        for number in range(60):
            await sayso.ask(f"Is {number} a prime number?")
    prompt = sayso.model.calls[-1].prompt
    assert "always answer in verse" in prompt[0].content
    assert sum(len(turn.content) for turn in prompt) < 5000


async def test_the_writer_revises_its_own_draft_but_not_another_file(workspace):
    async with Client(workspace, "Rain falls.", "Rain.", role="writer", files={"old.md": "cat\n"}) as sayso:
        await sayso.ask("write a poem about rain and save it as rain.md")
        await sayso.ask("make it shorter")
        refused = await sayso.ask("replace cat with dog in old.md")
    assert (workspace / "rain.md").read_text() == "Rain.\n"
    assert (refused.cards, refused.of(e.RoleNeeded)[0].role) == ([], "coder")


async def test_a_long_document_is_written_section_by_section(workspace):
    async with Client(workspace, "1. Hives\n2. Honey", "About hives.", "About honey.", role="writer") as sayso:
        await sayso.ask("write a long article about bees and save it as bees.md")
    assert (workspace / "bees.md").read_text() == "## Hives\n\nAbout hives.\n\n## Honey\n\nAbout honey.\n"


async def test_what_is_forgotten_leaves_the_models_prompt_too(workspace):
    async with Client(workspace) as sayso:
        await sayso.ask("Remember that my gate code is 4417.")
        await sayso.ask("Forget my gate code.")
        await sayso.ask("Why is the sky blue?")
    assert "4417" not in str(sayso.model.calls[-1].prompt)


@pytest.mark.parametrize("said", ["run `echo a b`", "create n.txt containing x, then run echo a b", "Run echo a b."])
async def test_a_dictated_command_is_taken_as_it_is(workspace, said):
    async with Client(workspace, role="coder") as sayso:
        turn = await sayso.ask(said)
    assert turn.cards[-1].arguments == {"command": "echo a b"}


async def test_a_fact_is_kept_whole(workspace):
    async with Client(workspace) as sayso:
        await sayso.ask("Remember that my clinic is St. Mary's, on Mill Rd. by the bridge")
        assert "St. Mary's, on Mill Rd. by the bridge" in sayso.session.memory.store.latest("fact", 1)[0].text


async def test_a_to_do_can_be_changed_and_crossed_off(workspace):
    async with Client(workspace) as sayso:
        to_dos = sayso.session.memory.store.latest
        await sayso.ask("Remind me to buy stamps.")
        await sayso.ask("Change the stamps reminder to buy envelopes.")
        assert [memory.text for memory in to_dos("todo", 5)] == ["buy envelopes"]
        await sayso.ask("Cross the envelopes off my to-do list.")
        assert to_dos("todo", 5) == []


async def test_an_empty_past_is_not_left_to_the_model(workspace):
    async with Client(workspace) as sayso:
        await sayso.ask("Why is the sky blue?")
        turn = await sayso.ask("What did I ask you yesterday?")
    assert len(sayso.model.calls) == 1
    assert "don't have anything" in turn.reply


async def test_chinese_is_answered_in_chinese(workspace):
    async with Client(workspace, files={"购物清单.txt": "米\n"}) as sayso:
        turn = await sayso.ask("在购物清单里加上鸡蛋")
    assert (workspace / "购物清单.txt").read_text() == "米\n鸡蛋\n"
    assert turn.reply.startswith("已添加")


LOGS = {"logs/old.log": "1\n", "logs/app.log": "2\n", "keep/.empty": ""}


@pytest.mark.parametrize(
    ("said", "targets"),
    [
        ("delete old.log but keep app.log", ["logs/old.log"]),
        ("delete everything in logs except app.log", []),
        ("delete old.log and app.log", ["logs/old.log", "logs/app.log"]),
        ("delete all the log files", ["logs/app.log", "logs/old.log"]),
    ],
)
async def test_only_what_was_meant_is_proposed_for_deletion(workspace, said, targets):
    async with Client(workspace, role="coder", files=LOGS) as sayso:
        turn = await sayso.ask(said)
    assert [card.arguments["path"] for card in turn.cards] == targets


@pytest.mark.parametrize("answer", ["no, don't delete the first one", "cancel", "never mind", "算了"])
async def test_a_refusal_is_no_answer_to_a_question(workspace, answer):
    async with Client(workspace, role="coder", files=LOGS) as sayso:
        await sayso.ask("delete the log")
        turn = await sayso.ask(answer)
    assert not turn.cards


async def test_the_name_is_taken_out_of_an_answer(workspace):
    async with Client(workspace, role="coder", files={"a.txt": "x\n"}) as sayso:
        await sayso.ask("rename a.txt")
        turn = await sayso.ask("call it b.txt")
    assert turn.cards[0].arguments == {"source": "a.txt", "destination": "b.txt"}


async def test_deleting_a_line_does_not_delete_its_file(workspace):
    async with Client(workspace, role="coder", files={"a.txt": "1\n2\n3\n"}) as sayso:
        await sayso.ask("delete line 2 of a.txt")
    assert (workspace / "a.txt").read_text() == "1\n3\n"


async def test_a_setting_stands_for_the_file_that_defines_it(workspace):
    files = {"rules.py": "MAX_TRIES = 3\n", "main.py": "from rules import MAX_TRIES\n"}
    async with Client(workspace, role="coder", files=files) as sayso:
        await sayso.ask("read main.py")
        await sayso.ask("change MAX_TRIES to 5")
    assert (workspace / "rules.py").read_text() == "MAX_TRIES = 5\n"


async def test_tests_for_a_module_go_beside_it_not_over_it(workspace):
    async with Client(workspace, "import sums", role="coder", files={"sums.py": MENDED}) as sayso:
        turn = await sayso.ask("write tests for sums.py")
    assert turn.tools == ["read_file", "create_file"]
    assert ((workspace / "sums.py").read_text(), (workspace / "test_sums.py").read_text()) == (MENDED, "import sums\n")


async def test_dictated_content_is_kept_whole(workspace):
    async with Client(workspace) as sayso:
        await sayso.ask("create kit.txt with rope, chalk and tape")
    assert (workspace / "kit.txt").read_text() == "rope, chalk and tape\n"


async def test_again_repeats_the_last_request(workspace):
    async with Client(workspace, role="coder", files={"hi.py": "print('hi')\n"}) as sayso:
        await sayso.ask("run hi.py")
        assert (await sayso.ask("again")).output == "hi\n"


async def test_a_folder_is_listed_however_it_is_brought_up(workspace):
    async with Client(workspace, files={"maps/a.txt": ""}) as sayso:
        turn = await sayso.ask("Which files are under maps?")
    assert turn.cards[0].arguments == {"path": "maps"}


async def test_changing_a_setting_by_name_keeps_the_name(workspace):
    async with Client(workspace, role="coder", files={"a.toml": 'colour = "red"\n'}) as sayso:
        await sayso.ask("change colour to blue in a.toml")
    assert (workspace / "a.toml").read_text() == 'colour = "blue"\n'


@pytest.mark.parametrize(
    ("name", "before", "said", "after"),
    [
        ("a.txt", "等两天\n", "把 a.txt 里的“两天”替换为“三天”", "等三天\n"),
        ("a.txt", "x\ny\nz\n", "Remove the second line of a.txt, it is out of date.", "x\nz\n"),
        ("a.py", "SIZES = {'cup': 1}\n", "set sizes to 2 in a.py", "SIZES = {'cup': 2}\n"),
    ],
)
async def test_an_edit_takes_no_more_than_was_meant(workspace, name, before, said, after):
    async with Client(workspace, "SIZES = {'cup': 2}", role="coder", files={name: before}) as sayso:
        await sayso.ask(said)
    assert (workspace / name).read_text() == after


async def test_what_the_user_said_outranks_a_setting_of_the_same_name(workspace):
    async with Client(workspace, files={"app.toml": "timeout = 5\n"}) as sayso:
        await sayso.ask("Remember that the proxy uses a timeout of 77.")
        await sayso.send("/new")
        await sayso.finish()
        turn = await sayso.ask("What timeout does the proxy use?")
    assert ("77" in turn.reply, turn.cards) == (True, [])
