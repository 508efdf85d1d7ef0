"""Opening and closing the microphone, and saying truthfully which it is."""

import asyncio
import contextlib
from collections.abc import Callable
from typing import Literal

from ..core.errors import SaysoError
from ..core.events import Emit, Microphone, Notice
from .devices import Devices
from .link.device import AudioDevice
from .stream import Stream

# What the screen is told once sound arrives. None: nothing, for the meter, which keeps no sound.
Purpose = Literal["recording", "listening"] | None

_TAIL_S = 5


class Capture:
    """One stretch of sound, from a device or `fed` by a client."""

    def __init__(self, stream: Stream, emit: Emit, fed: bool, limit_minutes: int | None) -> None:
        self.stream = stream
        self.fed = fed
        self.cut_off = False
        self.stopping = asyncio.Event()
        self.task: asyncio.Task[None] | None = None
        self._emit = emit
        self._limit_minutes = limit_minutes

    def put(self, pcm: bytes) -> None:
        if self.cut_off:
            return
        if self._limit_minutes and self.stream.seconds >= self._limit_minutes * 60:
            self.lose(SaysoError(f"A recording can last {self._limit_minutes} minutes.", "Say the rest in another."))
            self.abort()
        else:
            self.stream.put(pcm)

    def lose(self, error: SaysoError) -> None:
        self.cut_off = True
        self._emit(Notice(level="warning", message=str(error)))

    def finish(self) -> None:
        """End the stream once all sound up to now has arrived."""
        self.stopping.set()
        if self.fed:
            self.stream.end()

    def abort(self) -> None:
        if self.task:
            self.task.cancel()
        self.stream.end()


class Microphones:
    def __init__(self, devices: Devices | None, emit: Emit) -> None:
        self.exist = devices is not None
        self._devices = devices
        self._emit = emit
        self._name: str | None = None
        self._in_use = asyncio.Lock()
        self._tasks: set[asyncio.Task[None]] = set()

    async def watch(self, on_new: Callable[[], None]) -> None:
        if self._devices:
            async for name in self._devices.watch():
                came, self._name = name and name != self._name, name
                if not self._in_use.locked():
                    self._tell_idle()
                if came:
                    on_new()

    def open(self, stream: Stream, purpose: Purpose, fed: bool, limit_minutes: int | None = None) -> Capture:
        capture = Capture(stream, self._emit, fed, limit_minutes)
        if not fed:
            capture.task = asyncio.create_task(self._run(capture, purpose))
            self._tasks.add(capture.task)
            capture.task.add_done_callback(self._tasks.discard)
        return capture

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _run(self, capture: Capture, purpose: Purpose) -> None:
        async with self._in_use:
            try:
                if not self._devices:
                    raise SaysoError("There is no microphone here.", "Send sound with `audio`.")
                device = await self._devices.current()
                self._name = device.name
                if not capture.stopping.is_set():
                    await self._record(device, capture, purpose)
            except SaysoError as error:
                capture.lose(error)
            except TimeoutError:
                capture.lose(SaysoError("The end of the recording did not arrive.", "Check the connection."))
            finally:
                capture.stream.end()
                self._tell_idle()

    async def _record(self, device: AudioDevice, capture: Capture, purpose: Purpose) -> None:
        async def finish(deadline: asyncio.Timeout) -> None:
            await capture.stopping.wait()
            deadline.reschedule(asyncio.get_running_loop().time() + _TAIL_S)
            with contextlib.suppress(SaysoError):
                await device.finish()

        if purpose:
            self._tell("opening")
        async with asyncio.timeout(None) as deadline, contextlib.aclosing(device.record()) as chunks:
            finishing = asyncio.create_task(finish(deadline))
            try:
                async for chunk in chunks:
                    if purpose and not capture.stream.seconds and not capture.stopping.is_set():
                        self._tell(purpose)
                    capture.put(chunk)
            finally:
                finishing.cancel()

    def _tell_idle(self) -> None:
        self._tell("closed" if self._name else "missing")

    def _tell(self, state: Literal["missing", "closed", "opening", "recording", "listening"]) -> None:
        inputs = self._devices.inputs() if self._devices else []
        self._emit(Microphone(state=state, name=self._name or "", devices=inputs))
