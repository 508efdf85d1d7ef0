"""A microphone and speaker as Sayso sees them: a connection to a sound station, here or at the far end of ssh."""

import asyncio
import contextlib
import itertools
import logging
import math
import time
from collections.abc import AsyncGenerator, Generator
from pathlib import Path

from pydantic import BaseModel, ValidationError

from ...core.errors import SaysoError
from ...core.text import visible
from .frames import FROM_STATION, MICROPHONE_RATE, VERSION, Frame, Kind, read_frame

GREETING_S = 5.0
# A local station has yet to start when it is called.
STARTING_S = 20.0
OPENING_S = 10.0
STALL_S = 4.0
CATCH_UP_S = 0.2
# How much older than its sending a chunk's sound can be.
CAPTURE_DELAY_S = 0.08
# Enough to ride out jitter, yet little for a request for silence to queue behind.
PLAY_AHEAD_S = 0.4
PLAY_CHUNK = 2048
MAX_QUEUED_FRAMES = 4096

log = logging.getLogger(__name__)


class Hello(BaseModel):
    version: int
    name: str = ""
    inputs: list[str] = []
    problem: str = ""
    advice: str = ""


class AudioDevice:
    def __init__(self, socket: Path, *, remote: bool) -> None:
        self.name = ""
        self.inputs: list[str] = []
        # Why there is no microphone, when there is none.
        self.trouble: SaysoError | None = None
        # The one trouble that rules out the speaker too.
        self.mismatch: SaysoError | None = None
        self._remote = remote
        self._writer: asyncio.StreamWriter | None = None
        self._numbers = itertools.count(1)
        self._streams: dict[int, asyncio.Queue[Frame | None]] = {}
        # For each open recording, when it was asked to finish.
        self._finish_times: dict[int, float] = {}
        self._greeted = asyncio.Event()
        self._patience = asyncio.get_running_loop().time() + (GREETING_S if remote else STARTING_S)
        self._task = asyncio.create_task(self._converse(socket))

    @property
    def closed(self) -> bool:
        return self._task.done()

    async def answers(self) -> bool:
        """Whether the station is there. A silent one is waited for once, not on every call."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout_at(self._patience):
                await self._greeted.wait()
        return self._greeted.is_set() and not self.closed

    async def record(self) -> AsyncGenerator[bytes]:
        """16 kHz mono s16le. The microphone is open only while this is iterated, and really so by the first chunk."""
        with self._stream(Kind.RECORD) as number:
            self._finish_times[number] = math.inf
            seconds, began = 0.0, math.inf
            while not self._is_whole(number, began + seconds):
                frame = await self._next(number, STALL_S if seconds else OPENING_S)
                if frame.kind is Kind.END:
                    return
                if frame.kind is Kind.OVERFLOW:
                    log.warning("The microphone dropped some sound")
                    continue
                seconds += len(frame.payload) / 2 / MICROPHONE_RATE
                if self._finish_times[number] == math.inf:
                    # The least delayed chunk sets the recording's clock.
                    began = min(began, time.monotonic() - seconds)
                self.trouble = None
                yield frame.payload

    async def finish(self) -> None:
        """Make `record` end once all sound up to now has been delivered."""
        for number, asked in self._finish_times.items():
            self._finish_times[number] = min(asked, time.monotonic())
            self._send(Frame(Kind.END, number))

    async def play(self, pcm: bytes, rate: int) -> None:
        """Returns when the sound has been played. Cancelling silences it."""
        with self._stream(Kind.PLAY, rate.to_bytes(2)) as number:
            began = time.monotonic()
            for start in range(0, len(pcm), PLAY_CHUNK):
                if not self._streams[number].empty():
                    break
                self._send(Frame(Kind.SOUND, number, pcm[start : start + PLAY_CHUNK]))
                await asyncio.sleep(began + start / 2 / rate - PLAY_AHEAD_S - time.monotonic())
            self._send(Frame(Kind.END, number))
            await self._next(number, OPENING_S)

    async def close(self) -> None:
        self._task.cancel()
        await asyncio.wait([self._task])

    def _is_whole(self, number: int, reached: float) -> bool:
        """Sound takes the same way here as the key that ends it. So a recording that has reached the moment of
        `finish` is whole, and the station's END, a round trip away, would add nothing."""
        return self._finish_times[number] + CAPTURE_DELAY_S < reached < math.inf and self._streams[number].empty()

    @contextlib.contextmanager
    def _stream(self, kind: Kind, payload: bytes = b"") -> Generator[int]:
        if self.closed:
            raise self._lost()
        number = next(self._numbers)
        self._streams[number] = asyncio.Queue()
        self._send(Frame(kind, number, payload))
        try:
            yield number
        finally:
            del self._streams[number]
            self._finish_times.pop(number, None)
            self._send(Frame(Kind.CANCEL, number))

    async def _next(self, number: int, timeout: float) -> Frame:
        frame = None
        # The second wait is for frames that came while this process was held up, as when a model loads.
        for seconds in (timeout, CATCH_UP_S):
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    frame = await self._streams[number].get()
                    break
        if frame is None:
            # A laptop that went to sleep leaves its connection open. It must answer afresh to be used again.
            await self.close()
            raise self._lost()
        if frame.kind is Kind.FAILED:
            raise SaysoError(self._quote(frame.payload.decode(errors="replace")))
        return frame

    def _send(self, frame: Frame) -> None:
        if self._writer and not self._writer.is_closing():
            self._writer.write(frame.encode())

    async def _converse(self, socket: Path) -> None:
        try:
            reader, self._writer = await asyncio.open_unix_connection(socket)
            self._meet(Hello.model_validate_json((await read_frame(reader, [Kind.HELLO])).payload))
            while True:
                frame = await read_frame(reader, FROM_STATION)
                if frames := self._streams.get(frame.stream):
                    if frames.qsize() >= MAX_QUEUED_FRAMES:
                        break
                    frames.put_nowait(frame)
        except (ConnectionRefusedError, ConnectionResetError, EOFError):
            # The socket outlives its connection. With connection sharing it even accepts, and then hangs up.
            if not self._greeted.is_set():
                socket.unlink(missing_ok=True)
        except (OSError, ValidationError) as error:
            log.warning("Dropped the sound station at %s: %s", socket, error)
        finally:
            self._greeted.set()
            for frames in self._streams.values():
                frames.put_nowait(None)
            if self._writer:
                self._writer.close()

    def _meet(self, hello: Hello) -> None:
        name = visible(" ".join(hello.name.split()))[:60]
        self.name = f"{name} (ssh)" if self._remote else name
        self.inputs = hello.inputs
        if hello.version != VERSION:
            older = "the laptop" if hello.version < VERSION else "the server"
            self.mismatch = SaysoError("The two ends run different versions of Sayso.", f"Upgrade it on {older}.")
            self.trouble = self.mismatch
        elif hello.problem:
            self.trouble = SaysoError(self._quote(hello.problem), visible(hello.advice))
        self._greeted.set()

    def _quote(self, problem: str) -> str:
        return f"On {self.name}: {visible(problem)}" if self._remote else problem

    def _lost(self) -> SaysoError:
        if self._remote:
            return SaysoError(f"The link to {self.name} was lost.", "Connect again with `sayso ssh`.")
        return SaysoError("The sound device stopped.", "Check that it is plugged in.")
