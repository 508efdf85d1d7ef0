# pyright: reportUnknownMemberType=false, reportUnknownVariableType=false, reportUnknownArgumentType=false
"""The real microphone and speaker, through sounddevice. Only the station's process imports this."""

import asyncio
import contextlib
import sys
from collections.abc import AsyncGenerator, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal

import numpy as np
import soxr

from ...core.errors import SaysoError
from .frames import MICROPHONE_RATE

Direction = Literal["input", "output"]

BLOCK_S = 0.02
# An unplugged device gives no signal: it only stops asking for or handing over sound.
STALL_S = 3.0
NOUNS = {"input": "microphone", "output": "speaker"}


class Soundcard:
    def __init__(self, microphone: str) -> None:
        self._microphone = microphone
        self._open_streams = 0
        # PortAudio is not thread-safe, and opening a device can take half a second.
        self._thread = ThreadPoolExecutor(1)

    async def microphone(self) -> str:
        return await self._call(lambda: self._retrying(lambda: self._choose("input")["name"]))

    async def inputs(self) -> list[str]:
        return await self._call(lambda: [device["name"] for device in _devices("input")])

    async def record(self, finish: asyncio.Event) -> AsyncGenerator[tuple[bytes, bool]]:
        """Chunks of 16 kHz mono s16le, each with whether sound was dropped before it."""
        loop = asyncio.get_running_loop()
        blocks = asyncio.Queue[tuple[bytes, bool]]()

        def on_block(samples: Any, _frames: int, _time: Any, status: Any) -> None:
            loop.call_soon_threadsafe(blocks.put_nowait, (bytes(samples), status.input_overflow))

        async with self._stream("input", on_block) as stream:
            resampler = soxr.ResampleStream(stream.samplerate, MICROPHONE_RATE, 1, "int16")
            # Sound from before the request to finish is still inside the device for this long.
            tail_s = stream.latency + BLOCK_S
            while tail_s > 0:
                block, dropped = await _unless_stalled(blocks.get(), "input")
                mono = np.frombuffer(block, np.int16).reshape(-1, stream.channels).mean(axis=1).astype(np.int16)
                if finish.is_set() and blocks.empty():
                    tail_s -= len(mono) / stream.samplerate
                if pcm := resampler.resample_chunk(mono, last=tail_s <= 0).tobytes():
                    yield pcm, dropped

    async def play(self, chunks: asyncio.Queue[bytes], rate: int) -> None:
        """Play mono s16le until an empty chunk. Cancelling cuts the sound off."""
        loop = asyncio.get_running_loop()
        waiting = bytearray()
        took_block = asyncio.Event()

        def on_block(samples: Any, *_: Any) -> None:
            block = waiting[: len(samples)]
            del waiting[: len(block)]
            samples[:] = block.ljust(len(samples), b"\0")
            loop.call_soon_threadsafe(took_block.set)

        async with self._stream("output", on_block) as stream:
            resampler = soxr.ResampleStream(rate, stream.samplerate, 1, "int16")
            ended = False
            while waiting or not ended:
                # Little is taken ahead, so that the queue's bound is the bound on memory.
                while not chunks.empty() and not ended and len(waiting) < stream.samplerate:
                    chunk = chunks.get_nowait()
                    ended = not chunk
                    mono = resampler.resample_chunk(np.frombuffer(chunk, np.int16), last=ended)
                    waiting.extend(np.repeat(mono, stream.channels).tobytes())
                    if ended:
                        # Closing drops what the device holds, so silence pushes the last of the sound through it.
                        frames = round((stream.latency + BLOCK_S) * stream.samplerate)
                        waiting.extend(bytes(2 * stream.channels * frames))
                took_block.clear()
                await _unless_stalled(took_block.wait(), "output")

    @contextlib.asynccontextmanager
    async def _stream(self, direction: Direction, on_block: Callable[..., None]) -> AsyncGenerator[Any]:
        opened: list[Any] = []

        def start() -> None:
            opened.append(self._retrying(lambda: _open(self._choose(direction), direction, on_block)))
            self._open_streams += 1
            opened[0].start()

        def close() -> None:
            for stream in opened:
                self._open_streams -= 1
                stream.close()

        try:
            await self._call(start)
            yield opened[0]
        finally:
            # Queued behind `start`, so a device that was cancelled while it opened is closed too.
            self._thread.submit(close)

    def _choose(self, direction: Direction) -> dict[str, Any]:
        devices = _devices(direction)
        if not devices:
            raise SaysoError(f"No {NOUNS[direction]} was found.", "Plug one in.")
        if direction == "output" or not self._microphone:
            return _sounddevice().query_devices(kind=direction)
        matching = [device for device in devices if self._microphone.casefold() in device["name"].casefold()]
        if not matching:
            names = ", ".join(device["name"] for device in devices)
            raise SaysoError(f"No microphone is called {self._microphone}.", f"There are: {names}.")
        return min(matching, key=lambda device: len(device["name"]))

    def _retrying(self, attempt: Callable[[], Any]) -> Any:
        """PortAudio lists devices only when it starts, so one plugged in since needs a restart."""
        sounddevice = _sounddevice()
        try:
            return attempt()
        except (SaysoError, sounddevice.PortAudioError):
            if self._open_streams:
                raise
        sounddevice._terminate()
        sounddevice._initialize()
        return attempt()

    async def _call(self, work: Callable[[], Any]) -> Any:
        try:
            return await asyncio.wrap_future(self._thread.submit(work))
        except SaysoError:
            raise
        except Exception as error:
            raise SaysoError(f"The sound device failed: {error}.", "Check that it is connected and free.") from error


def _sounddevice() -> Any:
    try:
        import sounddevice
    except OSError as error:
        how = "brew install portaudio" if sys.platform == "darwin" else "sudo apt install libportaudio2"
        raise SaysoError("Sound needs PortAudio.", f"Install it, for example with `{how}`.") from error
    return sounddevice


def _devices(direction: Direction) -> list[dict[str, Any]]:
    return [device for device in _sounddevice().query_devices() if device[f"max_{direction}_channels"]]


def _open(device: dict[str, Any], direction: Direction, on_block: Callable[..., None]) -> Any:
    """At the device's own rate, and in mono unless it refuses that."""
    sounddevice = _sounddevice()
    stream = sounddevice.RawInputStream if direction == "input" else sounddevice.RawOutputStream
    rate = device["default_samplerate"]
    options = {"device": device["index"], "samplerate": rate, "blocksize": round(rate * BLOCK_S), "dtype": "int16"}
    try:
        return stream(channels=1, callback=on_block, **options)
    except sounddevice.PortAudioError:
        return stream(channels=device[f"max_{direction}_channels"], callback=on_block, **options)


async def _unless_stalled(step: Any, direction: Direction) -> Any:
    try:
        async with asyncio.timeout(STALL_S):
            return await step
    except TimeoutError:
        raise SaysoError(f"The {NOUNS[direction]} stopped.", "Check that it is plugged in.") from None
