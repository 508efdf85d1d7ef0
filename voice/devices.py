"""Which microphone and speaker to use: those of the newest `sayso ssh` connection, else this machine's.

Naming one of this machine's microphones in the settings puts it, and this machine's speaker, first.
"""

import asyncio
import contextlib
from collections.abc import AsyncGenerator
from pathlib import Path

from ..core import folders
from ..core.errors import SaysoError
from ..core.settings import Settings
from .link.advice import missing_link
from .link.device import AudioDevice
from .link.remote import LINKS
from .link.station import Station

WATCH_S = 0.5


class Devices:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._links: dict[Path, AudioDevice] = {}
        self._station: Station | None = None
        self._own: AudioDevice | None = None
        self._starting = asyncio.Lock()

    async def current(self) -> AudioDevice:
        """The device to record from. The error says how to get one."""
        if link := await self._link_to_use():
            return link
        # A microphone may have been plugged in since the last look.
        own = await self._local(restart=self._own is not None and not _hears(self._own))
        if not _hears(own):
            raise _no_microphone(own)
        return own

    async def speaker(self) -> AudioDevice:
        """The device to play on, which need not have a microphone."""
        return await self._link_to_use() or await self._running_local()

    async def watch(self) -> AsyncGenerator[str | None]:
        """The current microphone's name, now and whenever it or `inputs` changes. None means that there is none."""
        last = None
        while True:
            name = None
            with contextlib.suppress(SaysoError):
                link = await self.newest_link()
                if link and not self._settings.microphone:
                    device = link
                else:
                    own = await self._local(restart=False)
                    device = own if self._is_named(own) else link or own
                name = device.name if _hears(device) else None
            if (seen := (name, self.inputs())) != last:
                last = seen
                yield name
            with contextlib.suppress(SaysoError):
                # Even beside a link, so that the settings can list this machine's microphones.
                await self._local(restart=False)
            await asyncio.sleep(WATCH_S)

    def inputs(self) -> list[str]:
        """This machine's microphones, as last seen."""
        return self._own.inputs if self._own else []

    async def close(self) -> None:
        while self._links:
            await self._links.popitem()[1].close()
        await self._close_local()

    async def newest_link(self) -> AudioDevice | None:
        made: dict[Path, int] = {}
        for socket in folders.sockets().glob(LINKS):
            with contextlib.suppress(FileNotFoundError):
                made[socket] = socket.stat().st_mtime_ns
        self._links = {socket: link for socket, link in self._links.items() if not link.closed}
        for socket in made.keys() - self._links.keys():
            self._links[socket] = AudioDevice(socket, remote=True)
        for link in [self._links[socket] for socket in sorted(made, key=made.__getitem__, reverse=True)]:
            if await link.answers():
                return link
        return None

    async def _link_to_use(self) -> AudioDevice | None:
        link = await self.newest_link()
        if not link or (self._settings.microphone and self._is_named(await self._running_local())):
            return None
        if link.mismatch:
            raise link.mismatch
        return link

    def _is_named(self, own: AudioDevice) -> bool:
        return bool(self._settings.microphone) and _hears(own)

    async def _running_local(self) -> AudioDevice:
        return await self._local(restart=self._own is not None and self._own.closed)

    async def _local(self, *, restart: bool) -> AudioDevice:
        async with self._starting:
            if restart or (self._station and self._station.microphone != self._settings.microphone):
                await self._close_local()
            if self._own is None:
                self._station = Station(self._settings.microphone, lent=False)
                self._own = AudioDevice(self._station.socket, remote=False)
            await self._own.answers()
            return self._own

    async def _close_local(self) -> None:
        own, station, self._own, self._station = self._own, self._station, None, None
        if own and station:
            await own.close()
            await asyncio.to_thread(station.close)


def _hears(device: AudioDevice) -> bool:
    return bool(device.name) and not device.closed and device.trouble is None


def _no_microphone(own: AudioDevice) -> SaysoError:
    if not own.inputs and (missing := missing_link()):
        return missing
    return own.trouble or SaysoError("The sound system did not answer.", "Try again, or run `sayso doctor`.")
