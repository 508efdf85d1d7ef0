import asyncio
import os
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.gates import NO, YES, User, after, fill, tree
from support.waiting import eventually

from sayso.core.commands import Decide
from sayso.core.errors import SaysoError
from sayso.tools import attempt
from sayso.tools.base import Action, Context, Result, Tool, threaded, tool

ALWAYS = {"approve": True, "standing": True}


def fake(perform, changes=True, **fields):
    action = replace(Action("Fake", "fake", "command", True, perform), **fields)
    return Tool("fake", "", {}, changes, lambda context, arguments: action)


async def succeed(terms):
    return Result("Done")


async def test_an_approved_action_is_asked_performed_and_finished_under_one_id(workspace):
    user = User(workspace)
    outcome = await user.run("create_file", path="a.txt", content="hi\n")
    assert (outcome.status, outcome.summary, outcome.changed) == ("done", "Created a.txt", True)
    types = [event.type for event in user.events]
    assert types == ["approval_requested", "approval_resolved", "tool_started", "tool_finished"]
    assert len({event.id for event in user.events}) == 1
    assert user.cards[0].preview == "--- /dev/null\n+++ b/a.txt\n@@ -0,0 +1,1 @@\n+hi\n"


async def test_a_denial_changes_nothing_and_carries_its_reason(workspace):
    outcome = await User(workspace).run("create_file", {**NO, "reason": "use b"}, path="sub/a", content="")
    assert (outcome.status, outcome.reason, tree(workspace)) == ("denied", "use b", {})


async def test_what_is_not_allowed_is_refused_without_a_card(workspace):
    user = User(workspace, read_only=True)
    assert (await user.gate.run("s", "list_files", {}, allowed=["read_file"])).status == "refused"
    assert (await user.run("no_such_tool")).status == "refused"
    for name in set(user.tools) - {"list_files", "read_file", "search_files"}:
        assert "read-only" in (await user.run(name)).summary
    assert not user.events
    assert (await user.run("list_files")).status == "done"


async def test_wrong_arguments_and_broken_tools_fail_with_a_message(workspace):
    user = User(workspace)
    assert "content: Field required" in (await user.run("create_file", path="a")).summary
    assert (await user.run("create_file", path="a" * 5000, content="")).status == "failed"
    assert (await user.run("create_file", path="a", content="\ud800")).status == "failed"
    assert not user.events
    user.tools["fake"] = fake(threaded(lambda terms: 1 / 0))
    assert (await user.run("fake")).summary == "ZeroDivisionError: division by zero"
    assert user.events[-1].status == "failed"


async def test_a_file_that_changed_behind_the_card_is_asked_about_again(workspace):
    fill(workspace, {"a": "one\n"})
    user = User(workspace)
    await user.run("write_file", after(lambda: fill(workspace, {"a": "mine\n"})), NO, path="a", content="two\n")
    assert "-mine" in user.cards[1].preview
    assert "changed" in user.notes
    assert (workspace / "a").read_text() == "mine\n"


async def test_a_file_added_to_a_folder_behind_the_card_is_asked_about_again(workspace):
    fill(workspace, {"d/deep/a": ""})
    user = User(workspace)
    await user.run("delete_file", after(lambda: fill(workspace, {"d/deep/new": ""})), NO, path="d")
    assert "d/deep/new" in user.cards[1].preview


@pytest.mark.parametrize(("name", "arguments"), [("read_file", {}), ("append_file", {"content": "x"})])
async def test_a_path_that_became_a_link_is_asked_about_again(workspace, name, arguments):
    fill(workspace, {"a": "same\n", "b": "same\n"})
    user = User(workspace)
    swap = after(lambda: ((workspace / "a").unlink(), (workspace / "a").symlink_to("b")))
    outcome = await user.run(name, swap, NO, path="a", **arguments)
    assert (outcome.status, user.cards[1].title[-2:]) == ("denied", " b")
    assert not user.of_type("tool_started")


async def test_a_folder_that_became_a_link_to_the_outside_is_not_written_in(workspace, tmp_path):
    (workspace / "d").mkdir()
    swap = after(lambda: ((workspace / "d").rmdir(), (workspace / "d").symlink_to(tmp_path)))
    outcome = await User(workspace).run("create_file", swap, path="d/x", content="")
    assert "outside the workspace" in outcome.summary
    assert not (tmp_path / "x").exists()


async def test_an_edit_needs_an_approval_of_its_own(workspace):
    user = User(workspace)
    await user.run("create_file", {**YES, "edited": "mine"}, NO, path="a", content="theirs")
    assert [card.editable for card in user.cards] == ["theirs", "mine"]
    assert user.cards[0].id != user.cards[1].id
    assert tree(workspace) == {}
    outcome = await user.run("create_file", {**YES, "edited": "mine"}, path="a", content="theirs")
    assert outcome.arguments["content"] == (workspace / "a").read_text() == "mine"


async def test_an_edit_that_cannot_be_used_brings_the_card_back(workspace):
    fill(workspace, {"a": "one\n"})
    user = User(workspace)
    await user.run("write_file", {**YES, "edited": "one\n"}, NO, path="a", content="two\n")
    assert "Your edit was not used" in user.notes
    await user.run("delete_file", {**YES, "edited": "b"}, NO, path="a")
    assert "cannot be edited" in user.notes


async def test_an_answer_counts_once_and_only_for_its_own_card(workspace):
    user = User(workspace)
    await user.run("list_files")
    stale = user.cards[0].id
    waiting = asyncio.create_task(user.run("make_folder", None, path="d"))
    await eventually(lambda: user.cards and user.cards[0].id != stale)
    user.gate.decide(Decide(id=stale, approve=True))
    assert user.events[-1].type == "notice"
    await user.gate.close()
    assert ((await waiting).status, tree(workspace)) == ("denied", {})


async def test_standing_reads_cover_neither_secrets_nor_the_outside_and_can_be_revoked(workspace, tmp_path):
    fill(workspace, {"a": "x", ".env": "KEY=1", "../outside": "x"})
    (workspace / "innocent").symlink_to(".env")
    user = User(workspace)
    await user.run("list_files", ALWAYS)
    assert user.gate.standing() == ["reads inside this workspace"]
    assert (await user.run("read_file", NO, path="a")).status == "done"
    for path in (".env", "innocent", "../outside"):
        assert (await user.run("read_file", NO, path=path)).status == "denied"
        assert user.cards[0].standing is None
    with pytest.raises(SaysoError):
        user.gate.revoke(-1)
    user.gate.revoke(0)
    assert (await user.run("read_file", NO, path="a")).status == "denied"


async def test_a_standing_command_covers_that_command_only(workspace):
    user = User(workspace)
    await user.run("script", ALWAYS, code="1")
    assert (await user.run("script", NO, code="1")).status == "done"
    assert (await user.run("script", NO, code="1; 2")).status == "denied"


@pytest.mark.parametrize(
    ("fields", "answer"),
    [
        ({"can_unconfine": True}, {**ALWAYS, "unconfined": True}),
        ({"confined": False}, ALWAYS),
        ({"preview_kind": "diff"}, ALWAYS),
        ({}, {**ALWAYS, "approve": False}),
    ],
)
async def test_nothing_else_is_approved_for_good(workspace, fields, answer):
    user = User(workspace)
    user.tools["fake"] = fake(succeed, standing="this", **fields)
    await user.run("fake", answer)
    assert user.gate.standing() == []


async def test_terms_are_only_those_that_the_card_offered(workspace):
    async def report(terms):
        return Result(f"{terms.unconfined} {terms.deadline_s:g}")

    user, answer = User(workspace), {**YES, "unconfined": True, "deadline_s": 5}
    user.tools["fake"] = fake(report)
    assert (await user.run("fake", answer)).summary == "False 600"
    user.tools["fake"] = fake(report, can_unconfine=True, deadline_s=600)
    assert (await user.run("fake", answer)).summary == "True 5"


async def test_a_card_spells_out_what_a_terminal_would_hide(workspace):
    user = User(workspace)
    await user.run("create_file", NO, path="a\nb\x1b", content="safe\rrm \u202e\u200b")
    assert user.cards[0].title == "Create a␊b␛"
    assert "+safe␍rm <U+202E><U+200B>" in user.cards[0].preview


async def test_output_does_not_extend_a_deadline(workspace, monkeypatch):
    async def trickle(terms):
        while True:
            terms.show(".")
            await asyncio.sleep(0.001)

    monkeypatch.setattr(attempt, "DEADLINE_SECONDS", 0.05)
    user = User(workspace)
    user.tools["fake"] = fake(trickle)
    assert (await user.run("fake")).status == user.events[-1].status == "timed_out"


async def test_stopping_at_a_card_denies_it(workspace):
    user = User(workspace)
    running = asyncio.create_task(user.run("make_folder", None, path="d"))
    await eventually(lambda: user.cards)
    running.cancel()
    await asyncio.wait([running])
    assert running.cancelled()
    assert (user.events[1].approved, user.events[2].status) == (False, "interrupted")


async def test_what_stopped_work_did_can_be_undone(workspace):
    @tool(changes=True)
    def slow(context: Context) -> Action:
        def work(terms):
            terms.show("begun")
            terms.stop.wait()
            fill(workspace, {"half": "written after the stop"})
            terms.show("too late")

        return Action("Slow", "", "command", True, threaded(work), changes="workspace")

    user = User(workspace)
    user.tools["slow"] = slow
    running = asyncio.create_task(user.run("slow"))
    await eventually(lambda: user.of_type("tool_output"))
    running.cancel()
    await asyncio.wait([running])
    assert [event.type for event in user.events[-2:]] == ["tool_output", "tool_finished"]
    assert (await user.run("undo")).status == "done"
    assert os.listdir(workspace) == []


ANSWERS = st.fixed_dictionaries(
    {"approve": st.booleans(), "standing": st.booleans(), "unconfined": st.booleans()},
    optional={"edited": st.sampled_from("xy")},
)
REQUESTS = st.tuples(st.sampled_from(["command", "diff"]), st.sampled_from("xy"), st.booleans(), st.lists(ANSWERS))


@given(requests=st.lists(REQUESTS, max_size=8))
def test_no_sequence_of_answers_performs_an_unapproved_action(tmp_path_factory, requests):
    user, performed, granted = User(tmp_path_factory.getbasetemp()), [], set()

    @tool(changes=True)
    def act(context: Context, kind: str, text: str) -> Action:
        async def perform(terms):
            performed.append((kind, text, terms.unconfined))
            return Result("Done")

        return Action("Act", text, kind, True, perform, editable="text", standing=text, can_unconfine=True)

    async def play():
        for kind, text, is_allowed, answers in requests:
            user.events, user.answers = [], [*answers, NO]
            performed.clear()
            await user.gate.run("step", "act", {"kind": kind, "text": text}, ["act"] * is_allowed)
            expected = [(kind, text, False)] if is_allowed and (kind, text) in granted else []
            for card, answer in zip(user.cards, answers, strict=False):
                if answer["approve"] and "edited" not in answer:
                    expected.append((kind, card.preview, answer["unconfined"]))
                    if answer["standing"] and not answer["unconfined"] and kind == "command":
                        granted.add((kind, card.preview))
            assert performed == expected

    user.tools["act"] = act
    asyncio.run(play())
