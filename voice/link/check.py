"""`sayso doctor` for the microphone, the SSH link and spoken replies."""

import asyncio
import shutil
from contextlib import aclosing

from ...core.checks import Check
from ...core.errors import SaysoError
from ...core.settings import Settings
from ..devices import Devices
from ..piper_voice import piper_installed
from .advice import missing_link


def check(settings: Settings) -> list[Check]:
    return [*asyncio.run(check_devices(Devices(settings))), _piper(settings)]


async def check_devices(devices: Devices) -> list[Check]:
    try:
        return [await _microphone(devices), await _link(devices)]
    finally:
        await devices.close()


async def _microphone(devices: Devices) -> Check:
    """Only opening it shows one that is listed, but busy or forbidden."""
    try:
        device = await devices.current()
        async with aclosing(device.record()) as sound:
            await anext(sound, None)
    except SaysoError as error:
        fix = error.advice or "Close other programs that record, and allow the terminal to use the microphone."
        return Check("Microphone", False, error.problem, fix)
    return Check("Microphone", True, device.name)


async def _link(devices: Devices) -> Check:
    part = "SSH link"
    if link := await devices.newest_link():
        if link.mismatch:
            return Check(part, False, link.mismatch.problem, link.mismatch.advice)
        return Check(part, True, f"Connected to {link.name}")
    if trouble := missing_link():
        # A server with a microphone of its own needs none.
        return Check(part, bool(devices.inputs()), "Not connected", trouble.advice)
    fix = "" if shutil.which("ssh") else "`sayso ssh` needs OpenSSH's client."
    return Check(part, True, "Not in use. On a laptop, `sayso ssh THIS-MACHINE` lends its microphone", fix)


def _piper(settings: Settings) -> Check:
    if piper_installed():
        return Check("Spoken replies", True, "Piper is installed")
    fix = "In the app, `/speak install` fetches it."
    return Check("Spoken replies", not settings.speak, "Piper, an optional extra, is not installed", fix)
