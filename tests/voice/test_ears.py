import asyncio
import threading

import pytest
from support.hearing import Device, Listener, hear_tones, quiet, speech
from support.waiting import PATIENCE, eventually

from sayso.core.commands import Audio, Listen, Meter, StartRecording
from sayso.core.errors import SaysoError
from sayso.core.events import Attention, Heard, Level, Microphone, Notice, Speaking, TurnEnded, Woke
from sayso.voice import activity, ears, recording, transcriber


@pytest.fixture(autouse=True)
def whisper(monkeypatch):
    return hear_tones(monkeypatch)


@pytest.fixture
async def listen():
    made = []

    def make(device=None):
        made.append(Listener(device))
        return made[-1]

    yield make
    for listener in made:
        await listener.ears.close()


def states(listener):
    return [event.state for event in listener.of(Microphone)]


async def test_the_guess_at_a_pause_is_the_final_text_with_no_second_decode(listen, whisper):
    listener = listen()
    await listener.feed(speech("delete hello dot pie") + quiet(0.1))
    await eventually(lambda: listener.guesses)
    await listener.feed(quiet(0.15))
    assert (await listener.release()).text == "delete hello.py"
    assert listener.guesses == ["delete hello.py"]
    assert whisper.decoded == ["delete hello dot pie"]


async def test_more_speech_withdraws_the_guess(listen):
    listener = listen()
    await listener.feed(speech("delete") + quiet(0.2))
    await eventually(lambda: listener.guesses)
    await listener.feed(speech("nothing"))
    assert (await listener.release()).text == "delete nothing"
    assert listener.guesses == ["delete", None]


async def test_live_words_come_from_the_quick_model(listen, whisper):
    listener = listen()
    for word in ("list", "the", "files"):
        await asyncio.sleep(0.3)
        await listener.feed(speech(word))
    await eventually(lambda: listener.of(Heard))
    assert listener.of(Heard)[0].text.startswith("list")
    assert not whisper.decoded


async def test_words_decoded_at_a_pause_are_shown_even_if_speech_has_gone_on(listen, whisper, monkeypatch):
    began, resumed, decode = threading.Event(), threading.Event(), whisper.decode

    def slowly(*arguments):
        began.set()
        resumed.wait(PATIENCE)
        return decode(*arguments)

    monkeypatch.setattr(whisper, "decode", slowly)
    monkeypatch.setattr(recording, "_FIRST_CAPTION", 10_000)
    listener = listen()
    await listener.feed(speech("list the files") + quiet(0.4))
    await eventually(began.is_set)
    await listener.feed(speech("again"))
    await eventually(lambda: listener.ears._talk[1]._speaking())
    resumed.set()
    await eventually(lambda: listener.of(Heard))
    assert (listener.of(Heard)[0].text, listener.guesses) == ("list the", [])


async def test_each_release_gets_its_own_words_even_with_none(listen):
    listener = listen()
    assert (await listener.release()).text == ""
    for pcm in (quiet(3), b"\1"):
        await listener.feed(pcm)
        assert (await listener.release()).text == ""
    pcm = speech("list the files")
    for start in range(0, len(pcm), 777):
        await listener.feed(pcm[start : start + 777])
    assert (await listener.release()).text == "list the files"
    assert len(listener.released) == 4


async def test_five_minutes_come_out_whole_and_are_decoded_as_they_go(listen, whisper):
    listener = listen()
    await listener.feed((speech("list the files again please") + quiet(0.3)) * 160)
    await eventually(lambda: listener.guesses)
    decodes = len(whisper.decoded)
    assert (await listener.release()).text.split() == ["list", "the", "files", "again", "please"] * 160
    assert len(whisper.decoded) == decodes > 20


async def test_audio_that_is_not_base64_gets_a_notice(listen):
    listener = listen()
    await listener.ears.handle(Audio(pcm="不是"))
    assert "base64" in listener.of(Notice)[0].message


async def test_a_model_that_will_not_load_fails_the_request_and_is_tried_again(listen, monkeypatch):
    def refuse(name, emit):
        raise SaysoError("Could not download it.")

    listener = listen()
    with monkeypatch.context() as patch:
        patch.setattr(transcriber, "install", refuse)
        await listener.feed(speech("hello"))
        with pytest.raises(SaysoError):
            await listener.release()
    await listener.feed(speech("hello"))
    assert (await listener.release()).text == "hello"


async def test_it_says_recording_only_once_sound_comes_and_keeps_the_tail(listen):
    listener = listen(device := Device())
    await listener.ears.handle(StartRecording())
    await eventually(lambda: device.open)
    assert states(listener) == ["opening"]
    device.sound.put_nowait(speech("delete"))
    await eventually(lambda: listener.of(Level))
    device.in_flight = speech("nothing")
    assert (await listener.release()).text == "delete nothing"
    assert states(listener) == ["opening", "recording", "closed"]
    assert listener.of(Level)[0].speech
    assert not device.open


async def test_a_microphone_lost_mid_sentence_hands_over_the_words_as_cut_off(listen):
    listener = listen(device := Device())
    await listener.ears.handle(StartRecording())
    device.sound.put_nowait(speech("delete the"))
    device.sound.put_nowait(SaysoError("The link was lost."))
    await eventually(lambda: listener.released)
    utterance = await listener.released[0]
    assert (utterance.text, utterance.cut_off) == ("delete the", True)
    assert listener.of(Notice)[0].message == "The link was lost."

    await listener.ears.handle(StartRecording())
    device.sound.put_nowait(speech("hello"))
    await eventually(lambda: device.open)
    assert not (await listener.release()).cut_off


async def test_with_no_microphone_one_line_says_so(listen):
    listener = listen(device := Device())
    device.present = False
    await listener.ears.handle(StartRecording())
    await eventually(lambda: states(listener) == ["missing"])
    assert len(listener.of(Notice)) == 1
    assert not listener.released


async def test_the_limit_closes_the_microphone_and_keeps_the_words(listen, monkeypatch):
    monkeypatch.setattr(ears, "MAX_RECORDING_MINUTES", 1)
    listener = listen(device := Device())
    await listener.ears.handle(StartRecording())
    for pcm in (speech("hello"), quiet(60), speech("delete")):
        device.sound.put_nowait(pcm)
    await eventually(lambda: listener.released and not device.open)
    utterance = await listener.released[0]
    assert (utterance.text, utterance.cut_off) == ("hello", True)


async def test_cancelling_drops_the_recording_and_its_guess(listen):
    listener = listen(device := Device())
    await listener.ears.handle(StartRecording())
    device.sound.put_nowait(speech("delete") + quiet(0.2))
    await eventually(lambda: listener.guesses)
    listener.ears.cancel()
    await eventually(lambda: not device.open)
    assert listener.guesses == ["delete", None]
    assert listener.of(Heard)[-1].text == ""
    assert not listener.released


async def test_the_meter_reports_only_changes_and_keeps_nothing(listen, whisper):
    listener = listen(device := Device())
    await listener.ears.handle(Meter(on=True))
    for _ in range(4):
        device.sound.put_nowait(speech("hello"))
        await asyncio.sleep(0.08)
    await eventually(lambda: listener.of(Level))
    await listener.ears.handle(Meter(on=False))
    await eventually(lambda: not device.open)
    assert len(listener.of(Level)) == 1
    assert not whisper.decoded


async def hands_free(listener, *sounds):
    """The requests in these sounds. A last one is added, to know when all have been heard."""
    listener.released.clear()
    await listener.ears.handle(Listen(on=True))
    await listener.feed(b"".join(sound + quiet(1.2) for sound in (*sounds, speech("computer again"))))
    await eventually(lambda: listener.released and listener.released[-1].result().text == "again")
    return [request.result().text for request in listener.released[:-1]]


async def test_phrase_and_request_in_one_breath_or_two(listen):
    listener = listen()
    heard = await hands_free(listener, speech("computer list the files"), speech("computer"), speech("hello"))
    assert heard == ["list the files", "hello"]
    assert len(listener.of(Woke)) == 3


async def test_what_is_not_addressed_to_it_is_never_shown(listen):
    listener = listen()
    assert await hands_free(listener, speech("delete the files"), speech("delete the computer please")) == []
    assert {event.text for event in listener.of(Heard)} | set(listener.guesses) <= {"again"}


async def test_a_follow_up_needs_no_phrase_for_a_few_seconds(listen):
    listener = listen()
    await hands_free(listener)
    listener.ears.observe(TurnEnded(status="done"))
    assert await hands_free(listener, quiet(1), speech("list the files")) == ["list the files"]
    listener.ears.observe(TurnEnded(status="done"))
    assert await hands_free(listener, quiet(7), speech("list the files")) == []


async def test_it_says_when_the_phrase_is_needed_again(listen):
    listener = listen()
    await hands_free(listener, speech("computer"), quiet(7))
    assert [event.on for event in listener.of(Attention)] == [True, False]


async def test_it_does_not_answer_its_own_voice(listen):
    listener = listen()
    await listener.ears.handle(Listen(on=True))
    listener.ears.observe(Speaking(on=True))
    await listener.feed(speech("computer delete the files"))
    await eventually(lambda: listener.of(Level))
    listener.ears.observe(Speaking(on=False))
    assert await hands_free(listener, speech("computer")) == []
    assert len(listener.of(Woke)) == 1


async def conversing():
    """Hands-free after a reply, with a way to give it sound that returns once all of it has been heard."""
    listener, detector = Listener(), activity.Detector()
    hands_free = listener.ears._hands_free

    async def hear(pcm):
        for frame in detector.feed(pcm):
            await hands_free._hear(frame)

    await hear(speech("computer hello") + quiet(1.2))
    hands_free.observe(TurnEnded(status="done"))
    return listener, hands_free, hear


@pytest.mark.parametrize(("wait", "heard"), [(5.5, ["hello", "again"]), (7.5, ["hello"])])
async def test_the_time_for_a_follow_up_starts_when_the_speech_ends(wait, heard):
    listener, hands_free, hear = await conversing()
    await hear(quiet(4))
    hands_free.observe(Speaking(on=True))
    await hear(speech("computer delete") + quiet(8))
    hands_free.observe(Speaking(on=False))
    await hear(quiet(wait) + speech("again") + quiet(1.2))
    assert [request.result().text for request in listener.released] == heard
    assert not listener.released[-1].result().cut_off
    await listener.ears.close()


async def test_a_follow_up_that_began_under_the_speech_is_held_back():
    listener, hands_free, hear = await conversing()
    hands_free.observe(Speaking(on=True))
    await hear(speech("please"))
    hands_free.observe(Speaking(on=False))
    await hear(speech("nothing nothing delete") + quiet(1.2))
    last = listener.released[-1].result()
    assert last.text.endswith("delete") and last.cut_off
    await listener.ears.close()


async def test_hands_free_holds_back_a_request_that_was_cut_off_and_resumes(listen):
    listener = listen(device := Device())
    await listener.ears.load()
    await listener.ears.handle(Listen(on=True))
    device.sound.put_nowait(speech("computer delete the") + quiet(0.3))
    await eventually(lambda: listener.of(Woke))
    device.present = False
    device.sound.put_nowait(SaysoError("The link was lost."))
    await eventually(lambda: listener.released and states(listener)[-1] == "missing")
    assert listener.released[0].result().cut_off
    device.present = True
    await eventually(lambda: device.open)
