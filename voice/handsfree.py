"""Waits for the wake phrase, and passes on only what is addressed to it. Time is counted in frames of sound."""

import functools
from collections.abc import Callable

from ..core.events import Attention, Event, Speaking, TurnEnded, TurnStarted, Woke
from ..core.settings import Settings
from .activity import Frame
from .recording import Hearing, Recording
from .sound import MAX_RECORDING_MINUTES, frames
from .stream import Stream
from .take import Take
from .transcriber import Utterance
from .wake import after_phrase

# The phrase is looked for at each short pause in the opening of an utterance, and at the end of that opening.
_SHORT_PAUSE = frames(0.25)
_OPENING = frames(3)
_OTHER_TALK_ENDS = frames(0.6)
_REQUEST_ENDS = frames(0.9)
_FOLLOW_UP = frames(6)
_ECHO = frames(0.5)


class HandsFree:
    def __init__(self, hearing: Hearing, settings: Settings, on_request: Callable[[Utterance], None]) -> None:
        self._hearing = hearing
        self._settings = settings
        self._on_request = on_request
        self._recording: Recording | None = None
        self._speaking = False
        self._echo = 0
        # How much longer speech needs no phrase, and whether the end of the running turn will renew that.
        self._attention = 0
        self._attention_shown = False
        self._conversing = False
        # Whether the end of Sayso's speech will renew it too.
        self._replying = False
        # Whether someone was talking in the last frame that went unheard.
        self._talked_over = False
        self._start_over()

    def observe(self, event: Event) -> None:
        if isinstance(event, Speaking):
            self._speaking, self._echo = event.on, _ECHO
            if self._replying and not event.on:
                self._replying, self._attention = False, _FOLLOW_UP
        elif isinstance(event, TurnStarted):
            self._replying = False
        elif isinstance(event, TurnEnded) and self._conversing:
            self._conversing, self._replying, self._attention = False, True, _FOLLOW_UP

    def drop(self) -> None:
        if self._recording:
            self._recording.drop()
        self._attention, self._conversing, self._replying = 0, False, False
        self._start_over()

    async def listen(self, stream: Stream) -> None:
        """Returns when the stream ends, which cuts off a request that is under way."""
        try:
            async for frame in stream:
                await self._hear(frame)
                self._show_attention()
            await self._finish(cut_off=True)
        finally:
            self.drop()
            self._show_attention()

    def _show_attention(self) -> None:
        if self._attention_shown != bool(self._attention):
            self._attention_shown = bool(self._attention)
            self._hearing.emit(Attention(on=self._attention_shown))

    def take_over(self) -> Recording | None:
        """The request under way, for the talk key to end."""
        recording = self._recording
        self._start_over()
        return recording

    def _start_over(self) -> None:
        self._take = Take()
        self._recording = None
        self._spoken = 0
        self._judged = False
        self._woke = False
        self._start_missed = False

    async def _hear(self, frame: Frame) -> None:
        if self._speaking or self._echo:
            self._echo -= not self._speaking
            self._talked_over = frame.speech
            await self._finish(cut_off=True)
            return
        # Half of "don't delete it" must not be sent, so such words wait in the prompt.
        self._start_missed |= self._talked_over and frame.speech
        self._talked_over = False
        take = self._take
        (self._recording or take).add(frame)
        if not take.spoken:
            self._attention = max(self._attention - 1, 0)
            return
        self._spoken += 1
        if self._attention and not self._recording:
            self._record()
        if not self._judged and (take.silence == _SHORT_PAUSE or self._spoken == _OPENING):
            await self._look_for_phrase()
        if not self._recording:
            take.closed.clear()
        if take.silence >= (_REQUEST_ENDS if self._recording else _OTHER_TALK_ENDS):
            await self._finish(cut_off=False)
        elif self._spoken >= frames(MAX_RECORDING_MINUTES * 60):
            await self._finish(cut_off=True)

    async def _look_for_phrase(self) -> None:
        take, phrase = self._take, self._settings.wake_word
        self._judged = self._spoken >= _OPENING
        if not (clip := take.tail()):
            return
        opening = await self._hearing.run(functools.partial(self._hearing.transcriber.opening, clip, phrase))
        rest = after_phrase(opening, phrase)
        if rest is None or take is not self._take:
            return
        self._hearing.emit(Woke())
        if not rest and take.silence:
            self.drop()
            self._attention = _FOLLOW_UP
        else:
            self._judged = self._woke = True
            if not self._recording:
                self._record()

    def _record(self) -> None:
        self._recording = Recording(self._hearing, self._take, self._without_phrase)

    def _without_phrase(self, text: str) -> str:
        rest = after_phrase(text, self._settings.wake_word, said=self._woke)
        return text if rest is None else rest

    async def _finish(self, cut_off: bool) -> None:
        if recording := self._recording:
            recording.end(cut_off or (self._start_missed and not self._woke))
            utterance = await recording.outcome()
            if recording is not self._recording:
                return
            if utterance.text:
                self._attention, self._conversing = 0, True
                self._on_request(utterance)
            else:
                recording.drop()
                self._attention = _FOLLOW_UP if self._woke else max(self._attention - self._spoken, 0)
        self._start_over()
