import asyncio
import time
from pathlib import Path

import pytest
from support.screen import card, running

from sayso.core import events
from sayso.core.commands import AudioEnd, Decide, Interrupt, StartRecording, Submit
from sayso.tui import card_keys, talk
from sayso.tui.screens import main

LONG = "".join(f"+line {number}\n" for number in range(200))


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(card_keys, "ALONE_S", 0.03)
    monkeypatch.setattr(card_keys, "WARY_S", 0.03)
    monkeypatch.setattr(card_keys, "HELD_S", 0.03)
    monkeypatch.setattr(card_keys, "AFTER_TYPING_S", 60)


async def show(screen, shown):
    await screen.feed(shown)
    await screen.until(lambda: screen.main.approvals.shown_at)


async def answer(screen, *keys):
    """Press keys, and return every decision once no letter is still waiting."""
    await screen.press(*keys)
    await screen.until(lambda: not screen.main.approvals.pressed)
    return screen.commands(Decide)


async def test_each_letter_alone_sends_its_answer_and_each_card_needs_its_own_press():
    answers = {
        "y": {"approve": True},
        "n": {"approve": False},
        "a": {"approve": True, "standing": True},
        "u": {"approve": True, "unconfined": True},
    }
    async with running() as screen:
        for key, fields in answers.items():
            screen.sent.clear()
            await show(screen, card(key, standing="ls", can_unconfine=True, deadline_s=600))
            assert screen.app.focused is screen.main.approvals
            assert await answer(screen, key) == [Decide(id=key, **fields)]
        assert screen.app.focused is screen.main.prompt


@pytest.mark.parametrize("typed", ["yes and", "y" * 30, "no", "a", "u", "Y", "ｙ", "有"])
async def test_typing_goes_to_the_draft(typed):
    async with running() as screen:
        await show(screen, card())
        assert await answer(screen, *typed) == []
        assert screen.main.prompt.text == typed
        assert ("input method" in screen.text) == (typed in "Yｙ有")


async def test_space_enter_and_pastes_never_approve():
    async with running() as screen:
        await show(screen, card())
        assert await answer(screen, "enter") == []
        assert await answer(screen, "y", "enter") == []
        assert await answer(screen, "y", "escape") == []
        assert screen.sent == [Interrupt()]
        await screen.press(*" " * 20)
        await screen.until(lambda: screen.commands(AudioEnd))
        await screen.paste("y")
        assert await answer(screen) == []
        assert screen.main.prompt.text == "y"


async def test_a_card_that_appears_while_space_is_held_is_not_answered_and_the_recording_goes_on(monkeypatch):
    for wait in ("FIRST_REPEAT_S", "REPEAT_S", "SILENT_RELEASE_S", "SPEAKING_RELEASE_S"):
        monkeypatch.setattr(talk, wait, 60)
    async with running() as screen:
        await screen.press(*" " * 5)
        await show(screen, card())
        await answer(screen, *" " * 20)
        assert (screen.sent, screen.main.prompt.text) == ([StartRecording()], "")


async def test_the_main_screens_keys_do_nothing_under_a_question():
    async with running() as screen:
        await show(screen, card())
        await answer(screen, "d")
        await answer(screen, " ", "y", "ctrl+r", "shift+tab", "f2")
        assert (screen.sent, screen.app.screen.editor.text) == ([], " y")


async def test_backspace_takes_back_an_answer_and_leaves_the_draft(monkeypatch):
    monkeypatch.setattr(card_keys, "AFTER_TYPING_S", 0)
    async with running() as screen:
        await screen.press(*"draft")
        await show(screen, card())
        assert await answer(screen, "y", "backspace") == []
        assert screen.main.prompt.text == "draft"


async def test_the_last_letter_of_a_word_is_no_answer_but_a_later_one_is(monkeypatch):
    async with running() as screen:
        await screen.press(*"oka")
        await show(screen, card())
        assert await answer(screen, "y") == []
        monkeypatch.setattr(card_keys, "AFTER_TYPING_S", 0)
        assert await answer(screen, "y") == [Decide(id="c1", approve=True)]
        assert screen.main.prompt.text == "okay"


async def test_someone_waiting_for_the_card_can_answer_at_once():
    async with running() as screen:
        await screen.press(*"!ls", "enter")
        await show(screen, card())
        assert await answer(screen, "y") == [Decide(id="c1", approve=True)]
        assert screen.commands(Submit) == [Submit(text="!ls")]


async def test_a_letter_meant_for_one_card_never_answers_the_next(monkeypatch):
    monkeypatch.setattr(card_keys, "HELD_S", 0.4)
    async with running() as screen:
        await show(screen, card("first"))
        await screen.press("y")
        await show(screen, card("second"))
        await asyncio.sleep(0.45)
        assert "second" not in [decision.id for decision in await answer(screen)]


@pytest.mark.parametrize("key", "yau")
async def test_a_held_key_approves_nothing_though_its_first_repeat_is_slow(monkeypatch, key):
    monkeypatch.setattr(card_keys, "HELD_S", 60)
    async with running() as screen:
        await show(screen, card(standing="ls", can_unconfine=True))
        await screen.press(key)
        await asyncio.sleep(5 * card_keys.WARY_S)
        assert "Approving" in screen.text
        assert await answer(screen, key) == []


async def test_one_hold_never_denies_two_cards(monkeypatch):
    monkeypatch.setattr(card_keys, "HELD_S", 60)
    async with running() as screen:
        for id in ("first", "second"):
            await show(screen, card(id))
            assert await answer(screen, "n") == [Decide(id="first", approve=False)]


@pytest.mark.parametrize(("has_sandbox", "words"), [(True, "partly confined"), (False, "not confined")])
async def test_a_card_says_how_far_it_is_confined_and_where_it_runs(has_sandbox, words):
    folder = str(Path.home() / "garden")
    async with running() as screen:
        await screen.feed(events.WorkspaceChanged(path=folder))
        await show(screen, card(confined=False, can_unconfine=has_sandbox, notes=[f"Runs in {folder}."]))
        assert words in screen.text and "Runs in ~/garden." in screen.text


async def test_a_card_says_its_title_once():
    async with running() as screen:
        await show(screen, card(title="Delete a", preview="Delete a\n  a/b (1 byte)\n", preview_kind="text"))
        assert screen.text.count("Delete a") == 1 and "a/b (1 byte)" in screen.text


async def test_a_stalled_screen_does_not_take_the_start_of_a_word_for_an_answer():
    async with running() as screen:
        await show(screen, card())
        screen.hit("y")
        while not screen.main.approvals.pressed:
            await asyncio.sleep(0)
        time.sleep(0.1)
        asyncio.get_running_loop().call_later(0, screen.hit, "e")
        await screen.until(lambda: not screen.main.approvals.pressed)
        assert (screen.commands(Decide), screen.main.prompt.text) == ([], "ye")


@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
async def test_a_long_card_is_approved_only_after_its_end_was_shown(size):
    async with running(size) as screen:
        await show(screen, card(preview=LONG, preview_kind="diff", standing="this", can_unconfine=True))
        assert all(words in screen.text for words in ("more below", "Transcript", "Plan", "Approvals", "Output"))
        for key in "yau":
            assert await answer(screen, key) == []
        await answer(screen, "v")
        assert "line 14" in screen.text and "Transcript" not in screen.text
        await screen.press("pagedown")
        assert await answer(screen, "y") == []
        await screen.press("end")
        await screen.until(lambda: screen.main.approvals.end_shown)
        assert "line 199" in screen.text
        assert await answer(screen, "y") == [Decide(id="c1", approve=True)]
        assert "Transcript" in screen.text and "Read to the end first" not in screen.text


async def test_a_command_cannot_hide_its_end_behind_spaces_or_controls():
    async with running() as screen:
        await show(screen, card(preview="ls\r\x1b[2K\u202e\u200b" + " " * 100 + "; rm x"))
        assert "ls␍␛[2K<U+202E><U+200B>" in screen.text and "; rm x" in screen.text
        await show(screen, card("c2", preview="ls" + " " * 9000 + "; rm x"))
        assert await answer(screen, "y") == []


async def test_edit_reason_and_deadline():
    async with running() as screen:
        await show(screen, card(editable="ls"))
        await answer(screen, "e")
        assert await answer(screen, *" -l", "enter") == [Decide(id="c1", approve=True, edited="ls -l")]

        await show(screen, card("c2", editable="b\n", preview_kind="diff"))
        await answer(screen, "e")
        assert (await answer(screen, "a", "enter", "ctrl+s"))[-1].edited == "a\nb\n"

        await show(screen, card("c3"))
        await answer(screen, "d")
        assert (await answer(screen, *"use pytest", "enter"))[-1] == Decide(id="c3", approve=False, reason="use pytest")

        await show(screen, card("c4", deadline_s=600))
        await answer(screen, "t")
        await screen.press("0", "enter")
        assert "number of minutes" in screen.text
        await screen.press("backspace", *"30", "enter")
        assert "t 30 min" in screen.text
        assert (await answer(screen, "y"))[-1] == Decide(id="c4", approve=True, deadline_s=1800)


async def test_a_question_goes_with_its_card():
    async with running() as screen:
        await show(screen, card(editable="ls"))
        await answer(screen, "e")
        await screen.feed(events.ApprovalResolved(id="c1", approved=False))
        assert screen.app.screen is screen.main and screen.sent == []


async def test_a_card_behind_another_screen_is_announced_and_rings(monkeypatch):
    monkeypatch.setattr(main, "BELL_AFTER_S", 0.01)
    async with running() as screen:
        rung = []
        monkeypatch.setattr(screen.app, "bell", lambda: rung.append(True))
        await screen.press("f1")
        await screen.feed(card())
        await screen.until(lambda: rung and "An approval is waiting" in screen.text)
        assert await answer(screen, "y") == []
        await screen.press("escape")
        await screen.until(lambda: screen.main.approvals.end_shown)
        assert await answer(screen, "y") == [Decide(id="c1", approve=True)]
