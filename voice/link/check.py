"""`sayso doctor` for the microphone, the SSH link and spoken replies."""

import asyncio

from ...core.checks import Check
from ...core.errors import SaysoError
from ...core.settings import Settings
from ..devices import Devices
from ..piper_voice import piper_installed


def check(settings: Settings) -> list[Check]:
    checks = [asyncio.run(_microphone(settings))]
    if piper_installed():
        return [*checks, Check("Spoken replies", True, "Piper is installed")]
    fix = "In the app, `/speak install` fetches it."
    return [*checks, Check("Spoken replies", not settings.speak, "Piper, an optional extra, is not installed", fix)]


async def _microphone(settings: Settings) -> Check:
    devices = Devices(settings)
    try:
        device = await devices.current()
        if device.trouble:
            raise device.trouble
    except SaysoError as error:
        return Check("Microphone", False, error.problem, error.advice)
    finally:
        await devices.close()
    return Check("Microphone", True, device.name)
