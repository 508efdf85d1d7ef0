"""The part that hears: decides where sound comes from and who gets it."""

import asyncio
import base64
import functools
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from ..core.commands import Audio, AudioEnd, EarsCommand, Listen, Meter, StartRecording
from ..core.errors import SaysoError
from ..core.events import Emit, Event, Notice, Speaking
from ..core.names import Names
from ..core.settings import Settings
from .capture import Capture, Microphones
from .devices import Devices
from .handsfree import HandsFree
from .recording import Hearing, Recording
from .sound import MAX_RECORDING_MINUTES
from .stream import Stream
from .take import Take
from .transcriber import Transcriber, Utterance
from .vocabulary import Examples

T = TypeVar("T")


class Ears:
    """Without `devices`, sound comes only from `audio` commands."""

    def __init__(
        self,
        settings: Settings,
        emit: Emit,
        devices: Devices | None,
        on_guess: Callable[[str | None], None],
        on_release: Callable[[Awaitable[Utterance]], None],
    ) -> None:
        self._emit = emit
        self._on_release = on_release
        self._transcriber = Transcriber(settings, emit)
        self._hearing = Hearing(self._transcriber, ThreadPoolExecutor(1, "hearing"), emit, on_guess)
        self._microphones = Microphones(devices, emit)
        self._hands_free = HandsFree(self._hearing, settings, self._pass_on)
        self._tasks: set[asyncio.Task[Any]] = set()
        self._listening = False
        self._metering = False
        # The request being spoken under the talk key, and what has the microphone the rest of the time.
        self._talk: tuple[Capture, Recording, asyncio.Task[Utterance]] | None = None
        self._standby: tuple[Capture, asyncio.Task[None]] | None = None

    async def load(self) -> None:
        self._spawn(self._microphones.watch(self._microphone_came))
        await self._hearing.run(functools.partial(self._transcriber.load, live=True))

    async def handle(self, command: EarsCommand) -> None:
        match command:
            case Audio():
                self._audio(command.pcm)
            case AudioEnd():
                self._release()
            case StartRecording() if not self._talk:
                self._start_talk(fed=False)
            case Listen() if command.on != self._listening:
                self._listening = command.on
                self._stand_by()
            case Meter() if command.on != self._metering:
                self._metering = command.on
                self._stand_by()
            case _:
                pass

    def cancel(self) -> None:
        self._hands_free.drop()
        if self._talk:
            capture, recording, task = self._talk
            self._talk = None
            capture.abort()
            recording.drop()
            task.cancel()
            self._stand_by()

    def know(self, names: Names, requests: Examples | None = None) -> None:
        self._spawn(asyncio.to_thread(self._transcriber.vocabulary.know(names, requests)))

    def learn(self, heard: str, corrected: str) -> None:
        self._spawn(self._hearing.run(functools.partial(self._transcriber.learn, heard, corrected)))

    def observe(self, event: Event) -> None:
        if self._listening or isinstance(event, Speaking):
            self._hands_free.observe(event)
        self._transcriber.vocabulary.observe(event)

    async def close(self) -> None:
        self._listening = self._metering = False
        self.cancel()
        self._stand_by()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._microphones.close()
        self._hearing.worker.shutdown(wait=False, cancel_futures=True)

    def _audio(self, encoded: str) -> None:
        try:
            pcm = base64.b64decode(encoded, validate=True)
        except ValueError:
            self._emit(Notice(level="error", message="That audio is not base64. Send 16 kHz mono s16le as base64."))
            return
        if self._listening and not self._talk:
            if not (self._standby and self._standby[0].fed):
                self._stand_by(fed=True)
        elif not self._talk:
            self._start_talk(fed=True)
        if receiver := self._talk or self._standby:
            receiver[0].put(pcm)

    def _start_talk(self, fed: bool) -> None:
        self._stop_standby()
        stream = Stream(self._emit)
        capture = self._microphones.open(stream, "recording", fed, limit_minutes=MAX_RECORDING_MINUTES)
        recording = Recording(self._hearing, Take())
        self._talk = capture, recording, self._spawn(self._record(capture, recording))

    async def _record(self, capture: Capture, recording: Recording) -> Utterance:
        try:
            async for frame in capture.stream:
                recording.add(frame)
            if self._talk and self._talk[0] is capture and not capture.fed:
                # The microphone stopped by itself. If it never opened, there is nothing to hand over.
                self._release() if capture.stream.seconds else self.cancel()
            recording.end(capture.cut_off)
            return self._noted(await recording.outcome())
        except BaseException:
            recording.drop()
            raise

    def _release(self) -> None:
        if self._talk:
            capture, _, task = self._talk
            self._talk = None
            capture.finish()
            self._on_release(task)
            self._stand_by()
        elif recording := self._hands_free.take_over():
            recording.end()
            self._on_release(self._spawn(recording.outcome()))
        else:
            self._pass_on(Utterance())

    def _pass_on(self, utterance: Utterance) -> None:
        ready = asyncio.get_running_loop().create_future()
        ready.set_result(self._noted(utterance))
        self._on_release(ready)

    def _noted(self, utterance: Utterance) -> Utterance:
        if utterance.text:
            self._transcriber.usual_language = utterance.language
        return utterance

    def _stand_by(self, fed: bool = False) -> None:
        self._stop_standby()
        if not self._talk and (self._listening or self._metering):
            fed = fed or (self._listening and not self._microphones.exist)
            stream = Stream(self._emit, voice_only=not self._metering, fill_gaps=fed)
            capture = self._microphones.open(stream, "listening" if self._listening else None, fed)
            self._standby = capture, self._spawn(self._wait_on(capture))

    async def _wait_on(self, capture: Capture) -> None:
        try:
            if self._listening:
                await self._hands_free.listen(capture.stream)
            else:
                async for _ in capture.stream:
                    pass
        except SaysoError as error:
            self._emit(Notice(level="error", message=str(error)))
            capture.abort()

    def _stop_standby(self) -> None:
        if self._standby:
            self._standby[0].abort()
            self._standby[1].cancel()
            self._standby = None

    def _microphone_came(self) -> None:
        if self._standby and not self._standby[0].fed:
            self._stand_by()

    def _spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task
