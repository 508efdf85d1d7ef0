"""One utterance, decoded while it is spoken, so that its text is ready or nearly so when it ends."""

import asyncio
import dataclasses
import time
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import TypeVar

from ..core.events import Emit, Heard
from .activity import Frame
from .captions import Captions
from .recognition import Words, join
from .sound import FRAME, RATE, frames
from .take import Clip, Take
from .transcriber import Transcriber, Utterance

T = TypeVar("T")

_FIRST_CAPTION = frames(0.4)
_CAPTION_EVERY = frames(0.5)
_BURST_S = 0.05


@dataclass(frozen=True)
class Hearing:
    """What every recording works with."""

    transcriber: Transcriber
    # One thread: two decodes at once would each take more than twice as long.
    worker: Executor
    emit: Emit
    on_guess: Callable[[str | None], None]

    async def run(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self.worker, work)


class Recording:
    def __init__(self, hearing: Hearing, take: Take, trim: Callable[[str], str] = str) -> None:
        """`trim` takes the wake phrase off the text."""
        self._hearing = hearing
        self._take = take
        self._trim = trim
        self._began = time.monotonic() - take.length * FRAME / RATE
        self._changed = asyncio.Event()
        self._ended = False
        self._cut_off = False
        self._dropped = False
        self._parts: list[Words] = []
        self._decoded: dict[tuple[int, int], Words] = {}
        self._guessed = 0
        self._guess: Utterance | None = None
        self._captions = Captions()
        # How long the take must be for the next live words.
        self._caption_due = 0
        # The last live words of each clip, by where it starts.
        self._live: dict[int, Words] = {}
        self._shown = ""
        self._task = asyncio.create_task(self._follow())

    def add(self, frame: Frame) -> None:
        self._take.add(frame)
        if frame.speech:
            self._caption_due = self._caption_due or self._take.length + _FIRST_CAPTION
            self._withdraw_guess()
        self._changed.set()

    def end(self, cut_off: bool = False) -> None:
        self._ended = True
        self._cut_off = cut_off
        self._changed.set()

    def drop(self) -> None:
        self._dropped = True
        self._task.cancel()
        self._withdraw_guess()
        self._show("")

    async def outcome(self) -> Utterance:
        """The words, once it has ended. There are none if it was dropped."""
        await asyncio.wait([self._task])
        return Utterance() if self._task.cancelled() else self._task.result()

    async def _follow(self) -> Utterance:
        take = self._take
        while True:
            self._changed.clear()
            if take.closed:
                self._parts.append(await self._decode(take.closed.popleft(), lambda: True) or Words())
            elif self._ended:
                utterance = self._guess or await self._whole(lambda: True) or Utterance()
                return dataclasses.replace(utterance, cut_off=self._cut_off)
            elif take.paused and take.spoken > self._guessed:
                await self._make_guess()
            elif self._speaking() and take.length >= self._caption_due and not self._in_a_burst():
                await self._make_caption()
            else:
                await self._changed.wait()

    async def _make_guess(self) -> None:
        spoken = self._take.spoken
        if self._in_a_burst():
            await asyncio.sleep(_BURST_S)
            if self._take.spoken != spoken or self._take.closed:
                return
        utterance = await self._whole(lambda: self._take.spoken == spoken)
        if utterance and self._take.spoken == spoken:
            self._guessed, self._guess = spoken, utterance
            if utterance.text and not self._ended:
                self._hearing.on_guess(utterance.text)
                self._show(self._captions.settle(utterance.text))
        elif utterance and utterance.text:
            # Speech went on meanwhile. These words are no guess, but they are the newest there are.
            self._show(self._captions.hear(utterance.text))

    async def _make_caption(self) -> None:
        if not (clip := self._take.tail()):
            return
        # Once some words show, it gives way at the first hint of a pause, to be over before the decode that one starts.
        wanted = self._speaking if self._shown else self._going
        words = await self._hearing.run(lambda: self._hearing.transcriber.words(clip, self._parts, wanted, rough=True))
        self._caption_due = self._take.length + (_CAPTION_EVERY if words else _CAPTION_EVERY // 2)
        if words and words.text:
            self._live[clip.span[0]] = words
            self._show(self._captions.hear(self._trim(join([*self._parts, words]).text)))

    async def _whole(self, wanted: Callable[[], bool]) -> Utterance | None:
        clip = self._take.tail()
        last = await self._decode(clip, wanted) if clip else Words()
        if last is None:
            return None
        words = join([*self._parts, last])
        words = dataclasses.replace(words, text=self._trim(words.text))
        return await self._hearing.run(lambda: self._hearing.transcriber.utterance(words))

    async def _decode(self, clip: Clip, wanted: Callable[[], bool]) -> Words | None:
        if clip.span not in self._decoded:
            transcriber, live = self._hearing.transcriber, self._live.get(clip.span[0])
            words = await self._hearing.run(
                lambda: transcriber.words(clip, self._parts, lambda: not self._dropped and wanted(), live=live)
            )
            if words is None:
                return None
            self._decoded = {clip.span: words}
        return self._decoded[clip.span]

    def _going(self) -> bool:
        return not (self._ended or self._dropped)

    def _speaking(self) -> bool:
        return self._take.spoken > 0 and self._take.silence == 0 and self._going()

    def _in_a_burst(self) -> bool:
        """Whether sound is coming faster than anyone speaks, so that more is probably on its way."""
        return self._take.length > frames(time.monotonic() - self._began + 0.5)

    def _withdraw_guess(self) -> None:
        if self._guess and self._guess.text:
            self._hearing.on_guess(None)
        self._guess = None

    def _show(self, text: str) -> None:
        if text != self._shown:
            self._shown = text
            self._hearing.emit(Heard(text=text, final=False))
