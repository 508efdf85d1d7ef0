import asyncio

import pytest
from support.waiting import eventually

from sayso.core import events
from sayso.core.errors import SaysoError
from sayso.core.events import ApprovalRequested, Microphone, Notice, Speaking, Text, TurnEnded, TurnStarted
from sayso.core.settings import Settings
from sayso.voice import mouth as mouth_module
from sayso.voice.mouth import Mouth
from sayso.voice.reading_aloud import NOT_PROSE, TOO_LONG

TURN = TurnStarted(text="hello", role="assistant")


class Voice:
    rate = 16_000

    def __init__(self, name, emit):
        if name == "missing":
            raise SaysoError("Could not download it.")
        self._language = name[:2]

    def say(self, text):
        return f"{self._language} {text}".encode("utf-16-le")


class Speaker:
    def __init__(self):
        self.said, self.events = [], []
        self.playing = False
        self.seconds = 0
        self.lost = False

    async def speaker(self):
        if self.lost:
            raise SaysoError("The link was lost.")
        return self

    async def play(self, pcm, rate):
        self.said.append(pcm.decode("utf-16-le"))
        self.playing = True
        try:
            await asyncio.sleep(self.seconds)
        finally:
            self.playing = False

    def notices(self):
        return [event.message for event in self.events if isinstance(event, Notice)]


@pytest.fixture
def speaker():
    return Speaker()


@pytest.fixture
def settings():
    return Settings()


@pytest.fixture
async def mouth(speaker, settings, monkeypatch):
    monkeypatch.setattr(mouth_module, "PiperVoice", Voice)
    monkeypatch.setattr(mouth_module, "piper_installed", lambda: True)
    monkeypatch.setattr(mouth_module, "is_fetched", lambda _: False)
    mouth = Mouth(settings, speaker.events.append, speaker)
    await mouth.switch(True)
    mouth.observe(TURN)
    yield mouth
    await mouth.close()


async def test_speech_starts_mid_reply_and_each_language_has_its_voice(mouth, speaker):
    mouth.observe(Text(delta="好的。我先"))
    await eventually(lambda: speaker.said)
    mouth.observe(Text(delta="看文件。All done"))
    mouth.observe(TurnEnded(status="done"))
    await eventually(lambda: len(speaker.said) == 3 and speaker.events[-1] == Speaking(on=False))
    assert speaker.said == ["zh 好的。", "zh 我先看文件。", "en All done"]
    assert any(event.on and event.level for event in speaker.events)


async def test_a_waiting_card_is_announced(mouth, speaker):
    card = {"id": "1", "step": "1", "tool": "create_file", "arguments": {}, "preview": "+secret", "confined": True}
    mouth.observe(ApprovalRequested(title="Create notes.md", preview_kind="diff", **card))
    await eventually(lambda: speaker.said)
    assert speaker.said == ["en Approval needed. Create notes.md."]


@pytest.mark.parametrize("silence", [Mouth.hush, lambda mouth: mouth.observe(Microphone(state="opening"))])
async def test_silence_lasts_for_the_rest_of_the_turn(mouth, speaker, silence):
    speaker.seconds = 600
    mouth.observe(Text(delta="One. Two. "))
    await eventually(lambda: speaker.playing)
    silence(mouth)
    await eventually(lambda: not speaker.playing and speaker.events[-1] == Speaking(on=False))
    for event in (Text(delta="Three. "), Microphone(state="closed"), TURN, Text(delta="Four.")):
        mouth.observe(event)
    await eventually(lambda: speaker.playing)
    assert speaker.said == ["en One.", "en Four."]


async def test_nothing_is_said_while_it_is_off(mouth, speaker):
    await mouth.switch(False)
    mouth.observe(Text(delta="One. "))
    await mouth.switch(True)
    mouth.observe(Text(delta="Two. "))
    await eventually(lambda: speaker.said)
    assert speaker.said == ["en Two."]


async def test_a_missing_voice_is_reported_once_and_the_other_still_speaks(mouth, speaker, settings):
    settings.voice_zh = "missing"
    mouth.observe(Text(delta="好的。是的。Yes. "))
    await eventually(lambda: speaker.said)
    assert (speaker.said, speaker.notices()) == (["en Yes."], ["Cannot speak. Could not download it."])


async def test_a_lost_speaker_is_reported_and_the_next_turn_is_spoken(mouth, speaker):
    speaker.lost = True
    mouth.observe(Text(delta="One. Two. "))
    await eventually(speaker.notices)
    speaker.lost = False
    mouth.observe(TURN)
    mouth.observe(Text(delta="Three. "))
    await eventually(lambda: speaker.said)
    assert speaker.said == ["en Three."]


async def test_without_piper_it_offers_to_fetch_it(mouth, monkeypatch):
    monkeypatch.setattr(mouth_module, "piper_installed", lambda: False)
    with pytest.raises(SaysoError, match=r"GPL.*/speak install"):
        await mouth.switch(True)


async def said_of(mouth, speaker, path, text, *, feeds=False, then=()):
    tools = ["read_file" if path else "list_files", *then]
    for event in (
        events.ToolStarted(id="1", tool=tools[0], title="", path=path),
        events.ToolOutput(id="1", text=text),
        events.ToolFinished(id="1", status="done"),
        events.Plan(
            steps=[events.Step(id=tool, tool=tool, arguments={}, status="done", feeds=feeds) for tool in tools]
        ),
        Text(delta="Read it."),
        TurnEnded(status="done"),
    ):
        mouth.observe(event)
    await eventually(lambda: speaker.events[-1:] == [Speaking(on=False)])
    assert speaker.said[0] == "en Read it."
    return [sentence[3:] for sentence in speaker.said[1:]]


@pytest.mark.parametrize(
    ("path", "text", "said"),
    [
        ("todo.md", "# To do\n\n- [ ] buy milk\n- [x] call Sam", ["To do", "buy milk", "Done: call Sam"]),
        ("a.txt", "你好。再见。", ["你好。", "再见。"]),
        ("wifi.txt", "The password is hunter22", ["The password is masked"]),
        (None, "a.txt\nb.md\n", ["a.txt", "b.md"]),
        ("empty.md", "", []),
        ("book.md", "Once more. " * 200, [TOO_LONG[0]]),
        ("a.py", "import os\n", [NOT_PROSE[0]]),
        ("out.txt", "10:00:01 started\n10:00:02 stopped\n", [NOT_PROSE[0]]),
    ],
)
async def test_a_read_that_was_asked_for_is_read_aloud_if_short_and_plain(mouth, speaker, path, text, said):
    assert await said_of(mouth, speaker, path, text) == said


@pytest.mark.parametrize("use", [{"feeds": True}, {"then": ["edit_file"]}, {"then": ["reply"]}])
async def test_a_read_for_another_step_is_not_read_aloud(mouth, speaker, use):
    assert await said_of(mouth, speaker, "todo.md", "buy milk", **use) == []
