"""Speaks replies as they stream, announces cards, and reads out what was asked for."""

import asyncio
import collections
from collections.abc import Iterable

from ..core.errors import SaysoError
from ..core.events import (
    ApprovalRequested,
    ApprovalResolved,
    Emit,
    Event,
    Microphone,
    Notice,
    Progress,
    Speaking,
    Text,
    TurnEnded,
    TurnStarted,
)
from ..core.settings import Settings
from .devices import Devices
from .piper_voice import PiperVoice, install_piper, is_fetched, piper_installed
from .reading_aloud import ReadingAloud
from .speakable import Sentences, opening_first, plain, speaks_chinese

# A stream that is quiet for this long after a full stop has finished its sentence.
SETTLE_S = 0.08
LEVEL_S = 0.1
ANNOUNCEMENTS = ("Approval needed. {title}.", "有一项操作等你批准。")


class Mouth:
    def __init__(self, settings: Settings, emit: Emit, devices: Devices) -> None:
        self.on = False
        self._settings = settings
        self._emit = emit
        self._devices = devices
        self._voices: dict[str, asyncio.Task[PiperVoice]] = {}
        self._complaints: set[str] = set()
        self._sentences = Sentences()
        self._reading = ReadingAloud()
        self._waiting = collections.deque[str]()
        self._more = asyncio.Event()
        self._announcement = ""
        self._hushed = False
        self._recording = False
        self._speech: asyncio.Task[None] | None = None
        self._settling: asyncio.TimerHandle | None = None

    async def switch(self, on: bool) -> None:
        if not on:
            self.on = False
            self.hush()
            return
        if not piper_installed():
            raise SaysoError(
                "Spoken replies need Piper, which is not part of Sayso because its licence is the GPL.",
                "`/speak install` fetches it.",
            )
        # Voices that could not be had get another chance.
        self._voices = {name: task for name, task in self._voices.items() if not (task.done() and task.exception())}
        self._complaints.clear()
        chinese = self._settings.language == "zh"
        await self._voice(chinese)
        if is_fetched(self._voice_name(not chinese)):
            await self._voice(not chinese)
        self.on = True
        self._hushed = False

    async def install(self) -> None:
        label = "Installing Piper"
        self._emit(Progress(label=label))
        try:
            await asyncio.to_thread(install_piper)
        finally:
            self._emit(Progress(label=label, finished=True))

    def observe(self, event: Event) -> None:
        self._reading.observe(event)
        match event:
            case Microphone():
                self._recording = event.state in ("opening", "recording")
                if self._recording:
                    self.hush()
            case TurnStarted():
                self._sentences = Sentences()
                self._sentences.chinese = speaks_chinese(event.text, otherwise=False)
                self._hushed = self._recording
            case Text() if self.on:
                self._say(self._sentences.feed(event.delta))
                if self._settling:
                    self._settling.cancel()
                self._settling = asyncio.get_running_loop().call_later(SETTLE_S, self._settle)
            case ApprovalRequested() if self.on:
                chinese = self._sentences.chinese
                self._announcement = plain(ANNOUNCEMENTS[chinese].format(title=event.title[:100]), chinese)
                self._say([*self._sentences.flush(), self._announcement])
            case ApprovalResolved() if self._announcement in self._waiting:
                self._waiting.remove(self._announcement)
            case TurnEnded() if self.on:
                self._say([*self._sentences.flush(), *self._reading.take(self._sentences.chinese)])
            case _:
                pass

    def hush(self) -> None:
        """Silence, for the rest of this turn."""
        self._hushed = True
        self._waiting.clear()
        if self._speech:
            self._speech.cancel()
            self._speech = None

    async def close(self) -> None:
        speech = self._speech
        await self.switch(False)
        if speech:
            await asyncio.wait([speech])

    def _settle(self) -> None:
        self._say(self._sentences.settle())

    def _say(self, sentences: Iterable[str]) -> None:
        if self._hushed:
            return
        self._waiting.extend(sentences)
        if self._waiting and not self._speech:
            self._waiting.extendleft(reversed(opening_first(self._waiting.popleft())))
            self._speech = asyncio.create_task(self._speak())
        self._more.set()

    async def _speak(self) -> None:
        """Each sentence is made while the one before it plays."""
        playing: asyncio.Task[None] | None = None
        spoke = False
        try:
            while self._waiting or playing:
                if not self._waiting and playing and not playing.done():
                    self._more.clear()
                    await self._more.wait()
                    continue
                sound = await self._make(self._waiting.popleft()) if self._waiting else None
                if playing:
                    await playing
                playing = asyncio.create_task(self._play(*sound)) if sound else None
                if playing:
                    spoke = True
                    playing.add_done_callback(lambda _: self._more.set())
        except SaysoError as error:
            self._complain(error)
            self._hushed = True
            self._waiting.clear()
        finally:
            if playing:
                playing.cancel()
            if self._speech is asyncio.current_task():
                self._speech = None
            if spoke:
                self._emit(Speaking(on=False))

    async def _make(self, sentence: str) -> tuple[bytes, int] | None:
        try:
            voice = await self._voice(speaks_chinese(sentence, otherwise=self._sentences.chinese))
            pcm = await asyncio.to_thread(voice.say, sentence)
        except SaysoError as error:
            # The other language may still have its voice.
            self._complain(error)
            return None
        return (pcm, voice.rate) if pcm else None

    async def _play(self, pcm: bytes, rate: int) -> None:
        speaker = await self._devices.speaker()
        levels = asyncio.create_task(self._report_levels(pcm, rate))
        try:
            await speaker.play(pcm, rate)
        finally:
            levels.cancel()

    async def _report_levels(self, pcm: bytes, rate: int) -> None:
        samples, step = memoryview(pcm).cast("h"), round(rate * LEVEL_S)
        for start in range(0, len(samples), step):
            self._emit(Speaking(on=True, level=round(max(0, *samples[start : start + step]) / 2**15, 2)))
            await asyncio.sleep(LEVEL_S)

    async def _voice(self, chinese: bool) -> PiperVoice:
        name = self._voice_name(chinese)
        if name not in self._voices:
            self._voices[name] = asyncio.create_task(asyncio.to_thread(PiperVoice, name, self._emit))
        return await asyncio.shield(self._voices[name])

    def _voice_name(self, chinese: bool) -> str:
        return self._settings.voice_zh if chinese else self._settings.voice_en

    def _complain(self, error: SaysoError) -> None:
        if error.problem not in self._complaints:
            self._complaints.add(error.problem)
            self._emit(Notice(level="warning", message=f"Cannot speak. {error}"))
