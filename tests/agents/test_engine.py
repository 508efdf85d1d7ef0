"""Turns: their order, their ends, and what limits them."""

import pytest
from support.engine import SILENCE, Client, learned
from support.memories import files_holding
from support.waiting import eventually

from sayso.agents.models import library
from sayso.agents.requests import LONGEST_REQUEST
from sayso.core import commands as c
from sayso.core import events as e
from sayso.core.config import save_setting
from sayso.core.errors import SaysoError

CHAT = "why is the sky blue?"


def prompt_of(call):
    return "\n".join(turn.content for turn in call.prompt)


async def test_a_request_becomes_a_plan_then_cards_then_output(workspace):
    async with Client(workspace, "print(6 * 7)", role="coder") as sayso:
        turn = await sayso.ask("create hello.py that prints hello world, and run it")
    assert turn.steps == [("create_file", "done"), ("run_command", "done")]
    assert turn.index(turn.of(e.Plan)[0]) < turn.index(turn.cards[0])
    assert "+print(6 * 7)" in turn.cards[0].preview and turn.output.endswith("42\n")
    assert turn[-1].tokens == e.Tokens(prompt=100, reply=10) and turn[-1].model == "scripted"
    assert {"first_result", "model", "total"} <= turn[-1].timings.keys()


async def test_a_denied_step_stops_the_next(workspace):
    async with Client(workspace, "print(1)", role="coder") as sayso:
        turn = await sayso.ask("create hello.py that prints hello world, and run it", approve=False)
    assert (turn.status, turn.steps) == ("denied", [("create_file", "denied"), ("run_command", "skipped")])
    assert not any(workspace.iterdir())


async def test_ready_comes_once_with_the_prompt_read(workspace):
    async with Client(workspace, warm=True) as sayso:
        await sayso.ask("/allowed")
        await sayso.engine.drain()
        await sayso.engine._readiness._warming
        assert len(sayso.model.warmings) == 1
        await sayso.ask(CHAT)
        await eventually(lambda: len(sayso.model.warmings) == 2)
    assert sayso.model.warmings[0].prompt[0] == sayso.model.calls[0].prompt[0]
    assert CHAT in prompt_of(sayso.model.warmings[1])
    assert len(sayso.events.of(e.Ready)) == 1


async def test_a_prompt_starts_with_the_last_one_so_the_servers_cache_holds(workspace):
    async with Client(workspace) as sayso:
        for _ in range(3):
            await sayso.ask(CHAT)
    earlier, later = (call.prompt for call in sayso.model.calls[-2:])
    assert len(later) > len(earlier) > 2 and later[: len(earlier)] == earlier


async def test_a_cold_start_loads_the_model_while_the_reader_loads(workspace):
    async with Client(workspace) as sayso:

        async def slow_load():
            await eventually(lambda: sayso.model.warmings)
            return await learned()

        sayso.session.reader.load = slow_load
        assert (await sayso.ask(CHAT)).status == "done"


async def test_a_model_elsewhere_is_named_and_sent_nothing_unasked(workspace):
    sayso = Client(workspace, warm=True)
    sayso.model.facts["offsite"] = "models.example"
    async with sayso:
        assert sayso.events.of(e.ModelChanged)[0].offsite == "models.example"
    assert sayso.model.warmings == []


async def test_requests_wait_their_turn_and_keep_the_role_they_were_sent_in(workspace):
    async with Client(workspace, files={"a.txt": "x"}) as sayso:
        await sayso.send("read a.txt", c.SwitchRole(role="coder"), "!echo hi", c.SwitchRole(role="writer"), CHAT)
        turns = [await sayso.finish() for _ in range(3)]
    assert [turn.of(e.TurnStarted)[0].role for turn in turns] == ["assistant", "coder", "writer"]
    assert [turn.status for turn in turns] == ["done"] * 3
    assert [queued.texts for queued in sayso.events.of(e.Queued)] == [["!echo hi"], ["!echo hi", CHAT], [CHAT], []]


async def test_interrupt_stops_the_model_and_only_the_running_turn(workspace):
    async with Client(workspace, ["Because", SILENCE], "Second.") as sayso:
        await sayso.send(CHAT, CHAT)
        await eventually(lambda: sayso.model.streaming)
        await sayso.send(c.Interrupt())
        first, second = await sayso.finish(), await sayso.finish()
    assert first.status == "interrupted" and first.notices and first.steps == [("reply", "interrupted")]
    assert (second.status, second.reply, sayso.model.streaming) == ("done", "Second.", 0)


async def test_each_interrupt_applies_to_the_request_before_it(workspace):
    async with Client(workspace) as sayso:
        await sayso.send(c.Interrupt(), CHAT, c.Interrupt(), CHAT, c.Interrupt(), CHAT)
        assert [(await sayso.finish()).status for _ in range(3)] == ["interrupted", "interrupted", "done"]


async def test_interrupt_denies_a_card_and_a_late_yes_does_nothing(workspace):
    async with Client(workspace, role="coder", files={"a.txt": "x"}) as sayso:
        await sayso.send("delete a.txt")
        card = (await sayso.until(e.ApprovalRequested))[-1]
        await sayso.send(c.Interrupt(), c.Decide(id=card.id, approve=True))
        turn = await sayso.finish()
    assert turn.status == "interrupted" and not turn.of(e.ApprovalResolved)[0].approved
    assert (workspace / "a.txt").exists()


async def test_closing_ends_every_turn(workspace):
    async with Client(workspace, SILENCE) as sayso:
        await sayso.send(CHAT, CHAT, c.NewConversation(), CHAT)
        await eventually(lambda: sayso.model.streaming)
    assert [end.status for end in sayso.events.of(e.TurnEnded)] == ["interrupted"] * 3


@pytest.mark.parametrize(
    ("fault", "status", "message"),
    [
        (SaysoError("The server left."), "failed", "The server left."),
        (["Half a", KeyError("bug")], "failed", "KeyError"),
        (SILENCE, "timed_out", "did not finish"),
    ],
)
async def test_a_fault_ends_the_turn_with_a_message(workspace, monkeypatch, fault, status, message):
    async with Client(workspace, fault) as sayso:
        with monkeypatch.context() as patch:
            patch.setattr(library, "deadline", lambda call: 0.1 if fault is SILENCE else 60)
            turn = await sayso.ask(CHAT)
        assert turn.status == status and message in turn.notices
        assert (await sayso.ask(CHAT)).status == "done"


async def test_a_fault_while_a_turn_ends_does_not_strand_the_queue(workspace, monkeypatch):
    async with Client(workspace) as sayso:
        monkeypatch.setattr(sayso.session.memory.conversations, "new", lambda: 1 / 0)
        await sayso.send("/new", CHAT)
        assert [(await sayso.finish()).status for _ in range(2)] == ["done", "done"]
    assert "ZeroDivisionError" in sayso.events.notices


@pytest.mark.parametrize("text", ["", " \n", "!", "x" * (LONGEST_REQUEST + 1)], ids=len)
async def test_what_is_no_request_is_refused(workspace, text):
    async with Client(workspace, role="coder") as sayso:
        turn = await sayso.ask(text)
    assert turn.status == "failed" and turn.notices and "went wrong" not in turn.notices
    assert sayso.model.calls == []


@pytest.mark.parametrize("text", ["why is \ud83d blue?", "why\x00 is it blue?", "/etc/hosts is what?", "/", "@"])
async def test_odd_text_is_an_ordinary_request(workspace, text):
    async with Client(workspace, "Half \udc00 an emoji") as sayso:
        turn = await sayso.ask(text, approve=False)
        assert "went wrong" not in turn.notices and "no command" not in turn.notices
        assert (await sayso.ask(CHAT)).status == "done"
    assert "not being saved" not in sayso.events.notices


@pytest.mark.parametrize("role", ["assistant", "writer"])
@pytest.mark.parametrize("text", ["delete a.txt", "!rm a.txt"])
async def test_a_refusal_names_the_role_that_can(workspace, role, text):
    async with Client(workspace, role=role, files={"a.txt": "x"}) as sayso:
        turn = await sayso.ask(text)
        assert (turn.status, turn.cards) == ("denied", []) and "coder" in turn.reply
        (needed,) = turn.of(e.RoleNeeded)
        await sayso.send(c.SwitchRole(role=needed.role))
        assert (await sayso.ask(needed.text)).status == "done"
    assert not (workspace / "a.txt").exists()


async def test_an_unknown_role_changes_nothing(workspace):
    async with Client(workspace, role="pirate") as sayso:
        assert (await sayso.ask(CHAT))[0].role == "assistant"
    assert "assistant, coder, writer" in sayso.events.notices


async def test_read_only_reads_and_proposes_no_change(workspace):
    async with Client(workspace, role="coder", files={"a.txt": "kept"}, read_only=True) as sayso:
        for text in ("delete a.txt", "!rm a.txt", "/undo", "create hello.py that prints hello"):
            turn = await sayso.ask(text)
            assert (turn.status, turn.cards) == ("denied", []) and "read-only" in turn.reply
        assert "kept" in (await sayso.ask("read a.txt")).output


async def test_private_leaves_nothing(workspace, sayso_home):
    async with Client(workspace, role="coder", files={"a.txt": "walrus"}, private=True, warm=True) as sayso:
        for text in ("why is a walrus fat?", "delete a.txt", "remember that I own a walrus", "/model scripted"):
            await sayso.ask(text)
    assert not (workspace / "a.txt").exists()
    assert [path for path in sayso_home.rglob("*") if path.is_file()] == []


async def test_what_is_stored_is_masked_and_the_owners_alone(workspace, sayso_home):
    async with Client(workspace, role="coder", files={"a.txt": "x"}) as sayso:
        await sayso.ask("why does the walrus refuse password=hunter2hunter2 here?", approve=False)
        await sayso.ask("delete a.txt")
    assert files_holding(sayso_home, "walrus") and not files_holding(sayso_home, "hunter2hunter2")
    assert sayso_home.stat().st_mode & 0o077 == 0


async def test_the_daily_budget_stops_a_turn_before_the_model(workspace):
    async with Client(workspace, daily_tokens=200) as sayso:
        assert [(await sayso.ask(CHAT)).status for _ in range(2)] == ["done", "done"]
    async with Client(workspace, daily_tokens=200) as sayso:
        turn = await sayso.ask(CHAT)
        assert turn.status == "failed" and "220 were used" in turn.notices and sayso.model.calls == []
        assert (await sayso.ask("/usage")).status == "done"


async def test_a_long_conversation_rolls_over_at_the_next_request(workspace):
    async with Client(workspace, "Scattering.", "Chlorophyll.", conversation_tokens=200) as sayso:
        await sayso.ask(CHAT)
        assert (await sayso.ask("why is grass green?"))[-1].conversation_tokens == 220
        await sayso.engine.drain()
        assert len(sayso.events.of(e.ConversationOpened)) == 1
        turn = await sayso.ask("why is snow white?")
    assert isinstance(turn[0], e.ConversationOpened) and turn[-1].conversation_tokens == 110
    system, _ = sayso.model.calls[-1].prompt
    assert CHAT in system.content and "Chlorophyll." in system.content


async def test_a_restart_reopens_the_conversation_and_the_role(workspace):
    async with Client(workspace, "Scattering.", role="coder") as sayso:
        await sayso.ask(CHAT)
        await sayso.ask("!echo shown")
    async with Client(workspace, resume=True) as sayso:
        (opened,) = sayso.events.of(e.ConversationOpened)
        assert {e.Plan, e.ToolOutput, e.Text} <= set(map(type, opened.events))
        assert opened.prompt_history == [CHAT, "!echo shown"]
        assert (await sayso.ask("why is grass green?"))[0].role == "coder"
    assert "Scattering." in prompt_of(sayso.model.calls[0])


async def test_a_new_conversation_waits_its_turn_and_the_old_can_be_resumed(workspace):
    async with Client(workspace, "Scattering.") as sayso:
        await sayso.send(CHAT, c.NewConversation(), "why is grass green?")
        await sayso.engine.drain()
        await sayso.send(c.ResumeConversation(id=99), c.ResumeConversation(id=1), "why is snow white?")
        await sayso.engine.drain()
    assert ["Scattering." in prompt_of(call) for call in sayso.model.calls] == [False, False, True]
    assert len(sayso.events.of(e.TurnEnded)) == 3 and "99" in sayso.events.notices


@pytest.mark.parametrize("erase", [c.DeleteConversation(id=1), c.ForgetMemory(id=1)])
async def test_what_is_erased_from_a_screen_leaves_the_prompt(workspace, erase):
    async with Client(workspace) as sayso:
        await sayso.ask("why is a walrus fat?")
        await sayso.send(erase)
        await sayso.ask(CHAT)
    assert "walrus" not in prompt_of(sayso.model.calls[-1])


async def test_reloading_takes_the_change_and_keeps_the_flags(workspace):
    async with Client(workspace, read_only=True) as sayso:
        save_setting("daily_tokens", 5)
        await sayso.send(c.ReloadSettings())
    assert (sayso.settings.daily_tokens, sayso.settings.read_only, sayso.settings.model) == (5, True, "scripted")


async def test_completion_offers_paths_shallow_first_and_commands(workspace):
    files = dict.fromkeys(["docs/notes.md", "notes.txt", "footnotes.md", "other.py"], "")
    async with Client(workspace, files=files, warm=True) as sayso:
        await sayso.send(c.Complete(word="@NOT"), c.Complete(word="/u"))
    paths, commands = ([item.text for item in offer.items] for offer in sayso.events.of(e.Completions))
    assert paths == ["@notes.txt", "@docs/notes.md", "@footnotes.md"] and commands == ["/undo", "/usage"]
