import asyncio
import re

from support import speech
from support.sound import VirtualSound, loud_seconds
from support.waiting import eventually

from sayso.core.events import Speaking, Text, TurnEnded, TurnStarted
from sayso.core.settings import Settings
from sayso.voice import mouth as mouth_module
from sayso.voice.devices import Devices
from sayso.voice.likeness import letters
from sayso.voice.mouth import Mouth
from sayso.voice.transcriber import Transcriber


def is_quiet(played):
    return not any(played[-32_000:])


async def test_a_reply_is_spoken_as_it_streams_without_its_code_and_can_be_silenced(monkeypatch):
    # Piper's random variation would now and then be misheard.
    monkeypatch.setattr(mouth_module, "PiperVoice", lambda name, _: speech._voice(name))
    settings, events = Settings(speech_model="base", language="en"), []
    devices = Devices(settings)
    mouth = Mouth(settings, events.append, devices)
    with VirtualSound() as sound, sound.listen() as played:
        monkeypatch.setenv("PULSE_SERVER", sound.env["PULSE_SERVER"])
        await mouth.switch(True)
        mouth.observe(TurnStarted(text="hello", role="coder"))
        mouth.observe(Text(delta="The program is ready. It"))
        await eventually(lambda: loud_seconds(played))
        events.clear()
        mouth.observe(Text(delta=" looks like this:\n```python\nprint('banana')\n```\n"))
        mouth.observe(TurnEnded(status="done"))
        await eventually(lambda: Speaking(on=False) in events and is_quiet(played))
        # Without the gaps that a busy machine makes in playing it.
        reply = re.sub(rb"(?s)(?:\0\0){16,}|(..)", rb"\1", bytes(played))

        played.clear()
        mouth.observe(TurnStarted(text="more", role="coder"))
        mouth.observe(Text(delta="This goes on and on. " * 100))
        await eventually(lambda: loud_seconds(played) > 0.2)
        events.clear()
        mouth.hush()
        await eventually(lambda: Speaking(on=False) in events and is_quiet(played))
        await mouth.close()
        await devices.close()

    heard = letters((await asyncio.to_thread(Transcriber(settings, print).transcribe, reply)).text)
    assert all(letters(words) in heard for words in ("program is ready", "looks like this", "on the screen")), heard
    assert "banana" not in heard
