import asyncio

import pytest
from support.screen import card, running
from support.waiting import eventually

from sayso.core import events
from sayso.core.commands import AudioEnd, Interrupt, StartRecording, Submit
from sayso.tui import face, talk


@pytest.mark.parametrize("space", [" ", "\u3000"])
async def test_a_spoken_request_from_key_to_transcript(space):
    async with running() as screen:
        await screen.press(space)
        assert screen.sent == [StartRecording()] and "listening" not in screen.text
        await screen.feed(
            events.Microphone(state="recording", name="laptop (ssh)"),
            events.Level(level=1, speech=True),
            events.Heard(text="open user service", final=False),
        )
        assert all(part in screen.text for part in ("listening", "▁█", "open user service", "mic laptop (ssh)"))
        await screen.press(space)
        await screen.until(lambda: screen.sent == [StartRecording(), AudioEnd()])
        await screen.feed(
            events.Heard(text="open main.py", final=True, resolved={"main dot pie": "main.py"}),
            events.TurnStarted(text="open main.py", role="coder", spoken=True),
        )
        assert "“main dot pie” → main.py" in screen.text and "user service" not in screen.text


async def test_mid_text_space_types_and_ctrl_r_talks_and_escape_drops_the_recording():
    async with running() as screen:
        await screen.press(*"a b", "ctrl+r", "escape")
        assert screen.sent == [StartRecording(), Interrupt()]
        assert screen.main.prompt.text == "a b" and not screen.app.state.talking


async def test_with_no_microphone_space_is_answered_and_typing_works(monkeypatch):
    monkeypatch.setattr(talk, "REPEAT_S", 0)
    missing = events.Microphone(state="missing")
    async with running() as screen:
        await screen.feed(missing)
        for _ in range(2):
            await screen.press(" ")
            await screen.feed(events.Notice(message="Use sayso ssh."), missing)
        await screen.press(*"hi there", "enter")
        assert screen.sent == [StartRecording(), StartRecording(), Submit(text="hi there")]
        assert screen.text.count("Use sayso ssh.") == 1 and "no microphone" in screen.text


async def test_unsure_words_wait_in_the_prompt_and_a_correction_is_reported():
    async with running() as screen:
        await screen.feed(events.Heard(text="open mane", final=True, held=True), events.TurnEnded(status="not_heard"))
        assert "Check the words" in screen.text and "catch" not in screen.text
        await screen.press("backspace", "backspace", *"in", "enter", *"next", "enter")
        assert screen.sent == [Submit(text="open main", heard="open mane"), Submit(text="next")]


async def test_noise_and_open_microphones_are_shown_plainly():
    async with running(wake_word="小蜻蜓") as screen:
        await screen.feed(events.TurnEnded(status="not_heard"), events.Microphone(state="listening"))
        assert "Didn't catch that" in screen.text and "Microphone open: say “小蜻蜓”" in screen.text
        await screen.feed(events.Woke(), events.ModesChanged(speak=True, dictate="clipboard"))
        assert all(part in screen.text for part in ("A pause sends", "Dictating to clipboard", "speaks"))


async def test_the_face_differs_in_each_state_and_can_be_hidden():
    states = [
        events.Ready(),
        events.TurnStarted(text="hi", role="coder"),
        events.Speaking(on=True, level=0.9),
        card(),
        events.Woke(),
    ]
    async with running(motion=False) as screen:
        faces = set()
        for event in states:
            await screen.feed(event)
            faces.add(screen.main.face.text.plain)
        assert len(faces) == len(states)
    async with running(face=False) as screen:
        assert not screen.main.face.display


@pytest.mark.parametrize(("where", "moves"), [("local", True), ("ssh", False), ("link", False), ("no motion", False)])
async def test_an_idle_screen_is_repainted_only_to_breathe_locally(monkeypatch, where, moves):
    monkeypatch.setattr(face, "_FRAME_S", 0.05)
    monkeypatch.setattr(face, "_BREATHES_FOR_S", 600)
    monkeypatch.delenv("SSH_TTY", raising=False)
    monkeypatch.delenv("SSH_CONNECTION", raising=False)
    if where == "ssh":
        monkeypatch.setenv("SSH_CONNECTION", "1")
    async with running(motion=where != "no motion") as screen:
        await screen.feed(events.Microphone(state="closed", name="laptop (ssh)" if where == "link" else "usb"))
        await screen.until(lambda: moves or not screen.main.face._next)
        paints = []
        monkeypatch.setattr(screen.app, "_display", lambda _, update: update and paints.append(update))
        await (eventually(lambda: paints) if moves else asyncio.sleep(0.3))
        assert bool(paints) == moves and not screen.main.prompt.cursor_blink


async def test_speech_that_is_queued_is_no_longer_being_written_down():
    async with running() as screen:
        await screen.feed(events.TurnStarted(text="first", role="assistant"))
        await screen.press(" ", "enter")
        assert "Writing that down" in screen.text
        await screen.feed(events.Queued(texts=["second"]))
        assert "queued: second" in screen.text and "Writing that down" not in screen.text


async def test_hands_free_says_that_it_does_not_listen_while_sayso_speaks():
    async with running() as screen:
        await screen.feed(events.Microphone(state="listening"), events.Speaking(on=True))
        assert "not listening while Sayso speaks" in screen.text and "say “computer”" not in screen.text
        await screen.feed(events.Speaking(on=False))
        assert "not listening" not in screen.text and "say “computer”" in screen.text
