"""From speech to a turn: guesses, held words, dictation and hands-free."""

import asyncio
import base64

import pytest
from support.engine import SILENCE, Client
from support.hearing import Device, hear_tones, quiet, speech
from support.waiting import eventually

from sayso.agents import controls, engine, readiness
from sayso.core import commands as c
from sayso.core import events as e
from sayso.core.errors import SaysoError
from sayso.voice.transcriber import Utterance

CHAT = "why is the sky blue?"


class Microphone(Device):
    async def close(self):
        pass


@pytest.fixture(autouse=True)
def microphone(monkeypatch):
    hear_tones(monkeypatch)
    device = Microphone()
    monkeypatch.setattr(engine, "Devices", lambda settings: device)
    return device


def audio(pcm):
    return c.Audio(pcm=base64.b64encode(pcm).decode())


def guess(sayso, text):
    sayso.engine._requests.guess(text)


async def say(sayso, text, **fields):
    heard = asyncio.Future()
    heard.set_result(Utterance(text, **fields))
    sayso.engine._requests.spoken(heard)
    return await sayso.finish()


async def test_audio_becomes_words_then_a_turn(workspace):
    async with Client(workspace, senses="audio", warm=True) as sayso:
        await sayso.send(audio(speech("list the files")), c.AudioEnd())
        turn = await sayso.finish()
    (heard,) = [heard for heard in turn.of(e.Heard) if heard.final]
    (started,) = turn.of(e.TurnStarted)
    assert heard.text == started.text == "list the files" and turn.index(heard) < turn.index(started)
    assert turn.tools == ["list_files"] and "hear" in turn[-1].timings


async def test_each_audio_end_ends_one_turn(workspace):
    async with Client(workspace, senses="audio") as sayso:
        await sayso.send(c.AudioEnd(), audio(quiet(1)), c.AudioEnd(), c.Audio(pcm="*"), c.AudioEnd())
        await sayso.send(audio(b"\x01"), c.AudioEnd())
        await sayso.engine.drain()
        await sayso.send(audio(speech("hello")), c.Interrupt(), c.AudioEnd())
        await sayso.engine.drain()
        await sayso.send(audio(speech("hello")), c.AudioEnd(), c.Interrupt())
        await sayso.engine.drain()
    assert [end.status for end in sayso.events.of(e.TurnEnded)] == ["not_heard"] * 5 + ["interrupted"]
    assert "catch that" in sayso.events.notices and not sayso.events.of(e.TurnStarted)


async def test_what_is_said_while_a_card_waits_is_shown_as_queued_and_answers_nothing(workspace):
    async with Client(workspace, senses="audio", files={"a.txt": "x"}) as sayso:
        await sayso.send("read a.txt", audio(speech("please")), c.AudioEnd())
        await eventually(lambda: sayso.events.cards and sayso.events.of(e.Queued))
        assert sayso.events.of(e.Queued)[0].texts == ["please"] and not sayso.events.of(e.ApprovalResolved)


async def test_a_right_guess_is_used_and_shown_only_after_the_words(workspace):
    async with Client(workspace, "Scattering.", senses="audio") as sayso:
        guess(sayso, CHAT)
        await eventually(lambda: sayso.model.calls and not sayso.model.streaming)
        assert not sayso.events.of(e.Plan | e.Text | e.TurnStarted)
        turn = await say(sayso, CHAT)
    assert (turn.reply, len(sayso.model.calls), turn[-1].tokens.reply) == ("Scattering.", 1, 10)
    assert isinstance(turn.of(e.Plan | e.Text | e.TurnStarted)[0], e.TurnStarted)


@pytest.mark.parametrize("between", [None, c.SwitchRole(role="coder"), c.NewConversation(), c.Interrupt()])
async def test_a_guess_is_dropped_if_the_words_or_anything_else_changed(workspace, between):
    async with Client(
        workspace, ["Wrong guess, but a long one.\nIt has a second line", SILENCE], "Right.", senses="audio"
    ) as sayso:
        guess(sayso, CHAT)
        await eventually(lambda: sayso.model.streaming)
        if between:
            await sayso.send(between)
        await say(sayso, CHAT if between else "why is the sky blue at noon?")
    assert sayso.events.reply == "Right." and "Wrong" not in str(sayso.model.calls[1].prompt)


@pytest.mark.parametrize("text", ["delete a.txt", "read a.txt", "remember that I like tea", "call me Captain"])
async def test_a_guess_does_nothing_even_with_a_standing_approval(workspace, text):
    async with Client(workspace, role="coder", files={"a.txt": "x"}, senses="audio") as sayso:
        await sayso.ask("read a.txt", approve={"approve": True, "standing": True})
        before = len(sayso.events)
        guess(sayso, text)
        await eventually(lambda: sayso.engine._requests._guess[0].steps)
        await asyncio.sleep(0.05)
        assert sayso.events[before:] == []
        assert (await say(sayso, "")).status == "not_heard"
        assert not sayso.session.memory.persona() and not sayso.session.memory.store.latest(None, 9)[1:]


@pytest.mark.parametrize("text", ["/new", "!touch made"])
async def test_speech_never_names_a_command(workspace, text):
    async with Client(workspace, senses="audio", read_only=True) as sayso:
        await sayso.ask(CHAT)
        read = []
        real = sayso.session.reader.read
        sayso.session.reader.read = lambda text, *rest: read.append(text) or real(text, *rest)
        await say(sayso, text)
    assert read == [text] and len(sayso.events.of(e.ConversationOpened)) == 1


@pytest.mark.parametrize(
    ("senses", "review", "fields", "held"),
    [
        ("devices", False, {}, False),
        ("devices", False, {"sure": False}, True),
        ("devices", True, {}, True),
        ("audio", True, {"sure": False}, False),
        ("audio", False, {"cut_off": True}, True),
    ],
)
async def test_only_the_app_holds_unsure_words(workspace, senses, review, fields, held):
    async with Client(workspace, senses=senses, review=review) as sayso:
        turn = await say(sayso, CHAT, **fields)
    assert turn.of(e.Heard)[0].held == held and turn.status == ("not_heard" if held else "done")
    assert bool(sayso.model.calls) != held


async def test_an_unplugged_microphone_keeps_the_words_and_the_next_turn_works(workspace, microphone):
    async with Client(workspace, senses="devices", warm=True) as sayso:
        await sayso.send(c.StartRecording())
        for sound in (speech("delete the files"), SaysoError("The microphone was unplugged.")):
            microphone.sound.put_nowait(sound)
        turn = await sayso.finish()
        assert turn.of(e.Heard)[-1] == e.Heard(text="delete the files", final=True, held=True)
        assert (await sayso.ask(CHAT)).status == "done"


async def test_listen_stays_off_until_there_is_a_microphone(workspace, microphone):
    microphone.present = False
    async with Client(workspace, senses="devices", warm=True) as sayso:
        turn = await sayso.ask("/listen")
        assert (turn.status, turn.reply) == ("failed", "") and "no microphone" in turn.notices
        microphone.present = True
        assert "computer" in (await sayso.ask("/listen")).reply
        await eventually(lambda: microphone.open)
        await sayso.ask("/listen")
        await eventually(lambda: not microphone.open)


async def test_hands_free_audio_waits_for_the_wake_word(workspace):
    async with Client(workspace, senses="audio", warm=True) as sayso:
        await sayso.send(c.Listen(on=True), audio(speech("delete nothing") + quiet(2)))
        await sayso.send(audio(speech("computer list the files") + quiet(2)))
        turn = await sayso.finish()
    assert turn.of(e.Woke) and turn.tools == ["list_files"] and "nothing" not in str(sayso.events)


@pytest.mark.parametrize(
    ("reply", "model", "text"),
    [("Why is it?", "scripted", "Why is it?"), ("Physics.", "scripted", "um why is it"), ("", "gone", "um why is it")],
)
async def test_dictation_is_tidied_if_the_model_can_and_is_no_turn(workspace, reply, model, text):
    async with Client(workspace, reply, senses="devices", tidy_dictation=True, model=model) as sayso:
        assert (await sayso.ask("/dictate")).of(e.ModesChanged)[0].dictate == "clipboard"
        turn = await say(sayso, "um why is it", sure=False)
        assert turn.of(e.Clipboard) == [e.Clipboard(text=text)] and not turn.of(e.TurnStarted)
        assert (await sayso.ask("/dictate")).of(e.ModesChanged)[0].dictate is None


async def test_dictation_for_a_pane_that_is_gone_goes_to_the_clipboard(workspace, monkeypatch):
    monkeypatch.setenv("PATH", "")
    async with Client(workspace, senses="devices") as sayso:
        monkeypatch.setattr(sayso.engine._controls, "dictate", "%9")
        turn = await say(sayso, "kept")
    assert turn.of(e.Clipboard) == [e.Clipboard(text="kept")] and "clipboard instead" in turn.notices


async def test_speak_does_not_wait_for_the_running_turn(workspace, monkeypatch):
    async def switch(mouth, on):
        mouth.on = on

    monkeypatch.setattr(controls.Mouth, "switch", switch)
    async with Client(workspace, SILENCE, senses="devices") as sayso:
        await sayso.send(CHAT, "/speak")
        assert (await sayso.until(e.ModesChanged))[-1].speak
        await sayso.send(c.Interrupt())
        await sayso.finish()
        assert "off" in (await sayso.ask("/speak")).reply


async def test_names_are_scanned_again_only_when_they_may_have_changed(workspace, monkeypatch):
    scans, taught, scan = [], [], readiness.scan
    monkeypatch.setattr(readiness, "scan", lambda root, paths: scans.append(root) or scan(root, paths))
    monkeypatch.setattr(engine.Ears, "know", lambda ears, names, requests: taught.append(names))

    async def after(text):
        await sayso.ask(text)
        await sayso.engine.drain()
        await sayso.engine._readiness.index()
        return len(scans)

    files = {"a.py": "def fetch_rows(): pass"}
    async with Client(workspace, senses="audio", role="coder", files=files, warm=True) as sayso:
        assert [await after(CHAT), await after("read a.py"), await after("!touch b.py")] == [1, 1, 2]
        (workspace / "c.py").touch()
        assert await after(CHAT) == 3
    assert [bool(names.symbols) for names in taught] == [False, True, True, True]
    assert sorted(taught[-1].files) == ["a.py", "b.py", "c.py"]
