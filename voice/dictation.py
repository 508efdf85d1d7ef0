"""One dictation from a shell or a hotkey."""

import asyncio
import importlib
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from ..core.commands import AudioEnd, StartRecording
from ..core.errors import SaysoError
from ..core.events import Emit, Event, Microphone
from ..core.settings import Settings
from .devices import Devices

if TYPE_CHECKING:
    from .transcriber import Utterance


async def take_dictation(
    settings: Settings, emit: Emit, stop: asyncio.Event, on_guess: Callable[[str | None], None]
) -> "Utterance":
    """What is said until `stop` is set or the microphone is lost. The model loads meanwhile."""
    devices = Devices(settings)
    # The sound station starts and is greeted during the import.
    found = asyncio.create_task(devices.current())
    await asyncio.to_thread(importlib.import_module, ".ears", __package__)
    from .ears import Ears

    released = asyncio.Queue[Awaitable["Utterance"]]()
    asked = False

    def on_event(event: Event) -> None:
        nonlocal asked
        emit(event)
        if isinstance(event, Microphone):
            asked |= event.state == "opening"
            if asked and event.state in ("closed", "missing"):
                stop.set()

    async def load() -> None:
        try:
            await ears.load()
        except SaysoError:
            stop.set()
            raise

    ears = Ears(settings, on_event, devices, on_guess, released.put_nowait)
    try:
        await found
        await ears.handle(StartRecording())
        loading = asyncio.create_task(load())
        await stop.wait()
        await ears.handle(AudioEnd())
        await loading
        return await (await released.get())
    finally:
        await ears.close()
        await devices.close()
