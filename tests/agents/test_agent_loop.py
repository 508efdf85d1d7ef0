"""A scripted model plans, looks at the results and goes on; and what the model is told."""

import asyncio
import re
from dataclasses import replace

import pytest
from support.engine import Client, plan

from sayso.agents.answering import answer
from sayso.agents.steps import Step
from sayso.agents.thread import Thread
from sayso.agents.turn import Turn
from sayso.core import events as e
from sayso.core.commands import Decide
from sayso.tools.base import Action, Context, Result, tool
from sayso.tools.builtin import builtin_tools

TASK = "fix the failing test"
LONG = "".join(f"line number {n} of text\n" for n in range(2000))


def agent(workspace, *replies, files=None, role="coder"):
    return Client(workspace, *replies, role=role, capable=True, files=files)


def read(path):
    return "read_file", {"path": path}


def last_message(sayso, call=-1):
    return sayso.model.calls[call].prompt[-1].content


async def test_many_long_results_never_outgrow_the_context(workspace):
    rounds = [plan(*(read(f"{r}{n}.txt") for n in range(5))) for r in range(5)]
    async with agent(workspace, *rounds, files={f"{r}{n}.txt": LONG for r in range(5) for n in range(5)}) as sayso:
        turn = await sayso.ask(TASK)
    assert (turn.status, len(turn.cards)) == ("done", 25)


async def test_the_middle_of_a_long_file_can_be_seen(workspace):
    async with agent(workspace, plan(read("a.txt")), files={"a.txt": f"{LONG}the failing test\n{LONG}"}) as sayso:
        await sayso.ask(TASK)
    assert "the failing test" in last_message(sayso, 1)


async def test_an_edit_that_came_to_nothing_is_planned_again(workspace):
    edit = plan(("edit_file", {"path": "a.py", "change": "mend it"}))
    async with agent(workspace, edit, "x = 1\n", edit, "x = 2\n", files={"a.py": "x = 1\n"}) as sayso:
        await sayso.ask(TASK)
    assert "couldn't work out" in last_message(sayso, 2)
    assert (workspace / "a.py").read_text() == "x = 2\n"


async def test_a_repeated_look_ends_in_an_answer(workspace):
    async with agent(workspace, plan(read("a.txt")), plan(read("a.txt")), "It is x.", files={"a.txt": "x"}) as sayso:
        turn = await sayso.ask(TASK)
    assert turn.steps == [("read_file", "done"), ("reply", "done")]
    assert turn.reply.endswith("It is x.")


async def test_a_model_that_writes_sees_the_results_but_not_its_plans(workspace):
    replies = plan(read("a.txt")), plan(("compose", {"how": "a report"})), "All is well."
    async with agent(workspace, *replies, files={"a.txt": "zebra"}) as sayso:
        await sayso.ask(TASK)
    prompt = str(sayso.model.calls[-1].prompt)
    assert (len(sayso.model.calls), "zebra" in prompt, "steps" in prompt) == (3, True, False)


async def test_a_folder_that_the_model_made_up_gets_no_new_file(workspace):
    append = plan(("append_file", {"path": "lists/a.txt", "content": ""}))
    async with agent(workspace, plan(read("b.txt")), append, files={"notes/a.txt": "x\n", "b.txt": "y\n"}) as sayso:
        await sayso.ask(TASK)
    assert ((workspace / "notes/a.txt").read_text(), (workspace / "lists").exists()) == ("x\ny\n", False)


@pytest.mark.parametrize("said", ["Add tea and rice to a.txt", "And what is in a.txt?"])
async def test_a_plain_request_does_not_wait_for_a_capable_model_to_plan(workspace, said):
    async with agent(workspace, files={"a.txt": "x\n"}) as sayso:
        turn = await sayso.ask(said)
    assert (len(turn.cards), [call for call in sayso.model.calls if call.schema]) == (1, [])


async def test_running_out_of_rounds_is_said(workspace):
    files = {f"{n}.txt": "x" for n in range(8)}
    async with agent(workspace, *(plan(read(name)) for name in files), files=files) as sayso:
        turn = await sayso.ask(TASK)
    assert turn.status == "failed"
    assert "I stopped after 8 steps" in turn.reply


async def test_dictated_content_is_saved_as_it_is(workspace):
    append = plan(("append_file", {"path": "a.txt", "content": "buy milk"}))
    async with agent(workspace, append, files={"a.txt": "x\n"}) as sayso:
        await sayso.ask(f"{TASK} and if it passes note buy milk in a.txt and so on")
    assert (workspace / "a.txt").read_text() == "x\nbuy milk\n"


async def test_a_look_is_no_ground_for_claiming_an_edit(workspace):
    replies = plan(("list_files", {"path": "."}), ("reply", {})), "I have edited a.py and the tests pass."
    async with agent(workspace, *replies) as sayso:
        turn = await sayso.ask(TASK)
    assert "edited" not in turn.reply


async def test_pasted_text_is_what_a_planned_step_works_on(workspace):
    async with agent(workspace, plan(("explain", {"how": "simply"})), "Bees hum.") as sayso:
        await sayso.ask(f"{TASK} and then explain this if you can and so on\nThe hive is loud.")
    assert last_message(sayso, 1).startswith("The hive is loud.")
    assert "Bees hum." in last_message(sayso, 2)


async def test_code_is_written_with_the_file_that_was_read_for_it(workspace):
    steps = [
        Step("read_file", {"path": "data/sales.csv"}, feeds=True),
        Step("create_file", {"path": "Dockerfile"}, "ship the sales", writes_code=True),
    ]
    async with Client(workspace, "FROM x", role="coder", files={"data/sales.csv": f"day,sum\n{LONG}"}) as sayso:
        turn = Turn(sayso.session, sayso.session.roles["coder"], "ship the sales")
        turn.confirm()
        work = asyncio.create_task(answer(turn, steps))
        for _ in steps:
            await sayso.send(Decide(id=(await sayso.until(e.ApprovalRequested))[-1].id, approve=True))
        await work
    assert last_message(sayso).startswith("data/sales.csv:\n```\nday,sum\n")
    assert last_message(sayso).endswith("Give only the text of Dockerfile.")
    assert len(last_message(sayso)) < 400


async def test_an_added_tool_gets_the_real_path_and_its_short_result_is_said(workspace):
    @tool(changes=False)
    def count_words(context: Context, path: str) -> Action:
        """Count the words in a file."""

        async def perform(_):
            return Result("Ran count_words", f"{path} has 2 words")

        return replace(builtin_tools()["read_file"].prepare(context, {"path": path}), perform=perform)

    call = plan(("count_words", {"path": "/home/user/notes.txt"}))
    async with Client(workspace, call, role="coder", files={"docs/notes.txt": "a b"}) as sayso:
        await sayso.session.extended()
        added = {"count_words": replace(count_words, roles=("coder",))}
        sayso.session.tools |= added
        sayso.session.extensions.tools |= added
        turn = await sayso.ask("count words in notes.txt")
    assert turn.reply == "docs/notes.txt has 2 words"


async def test_the_time_of_day_is_given_when_asked(workspace):
    async with Client(workspace, files={"a.txt": "zebra"}) as sayso:
        await sayso.ask("read a.txt")
        told = await sayso.ask("what time is it?")
        await sayso.ask("how long until midnight?")
    assert re.fullmatch(r"It is \d\d:\d\d\.", told.reply)
    assert re.fullmatch(r"\(The time is \d\d:\d\d\.\)\s+how long until midnight\?", last_message(sayso))


@pytest.mark.parametrize(
    ("said", "calls"), [("write a note saying I'm away for a long weekend", 1), ("write a long essay about bees", 2)]
)
async def test_only_a_long_document_is_written_in_sections(workspace, said, calls):
    async with Client(workspace, role="writer") as sayso:
        await sayso.ask(said)
    assert len(sayso.model.calls) == calls


@pytest.mark.parametrize(("destination", "file"), [("b.txt", "b.txt"), ("old", "old/a.txt")])
def test_a_resumed_conversation_is_about_its_last_file(destination, file):
    steps = [
        Step("move_file", {"source": "a.txt", "destination": destination}, status="done"),
        Step("list_files", {"path": "."}, status="done"),
    ]
    assert Thread.resumed([e.Plan(steps=[step.shown() for step in steps])], "").focus.file == file
