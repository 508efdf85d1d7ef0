"""`sayso dictate`: speech to the clipboard, the focused window, a tmux pane or standard output."""

import contextlib
import os
import signal
import sys
import termios
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.errors import SaysoError
from ..core.text import visible
from . import options

if TYPE_CHECKING:
    import asyncio
    from collections.abc import AsyncGenerator
    from socket import socket

    from ..agents.tidy import RunningTidy
    from ..core.events import Event
    from ..core.settings import Settings


def register(app: typer.Typer) -> None:
    app.command()(dictate)


def dictate(
    context: typer.Context,
    to: Annotated[
        str, typer.Option(metavar="PLACE", description="clipboard, window, stdout, or a tmux pane such as %3.")
    ] = "clipboard",
    language: options.Language = None,
    tidy: Annotated[bool | None, typer.Option(description="Let the model fix punctuation and fillers.")] = None,
) -> None:
    """Type with your voice. Press Enter or run it again to stop; Ctrl+C discards."""
    from ..voice.dictation_switch import toggle

    with toggle() as switch:
        if switch:
            import asyncio

            settings = options.settings_for(context, language=language, model=None, private=None, tidy_dictation=tidy)
            asyncio.run(_dictate(settings, to, switch))


async def _dictate(settings: "Settings", to: str, switch: "socket") -> None:
    from ..voice import delivery
    from ..voice.dictation import take_dictation

    if to == "window":
        delivery.check_window()
    elif to not in ("clipboard", "stdout"):
        to = await delivery.find_pane(to)

    stop = _stop_signal(switch)
    async with _tidying(settings) if settings.tidy_dictation else contextlib.nullcontext() as tidying:

        def emit(event: "Event") -> None:
            _show(event)
            if tidying:
                tidying.observe(event)

        heard = await take_dictation(settings, emit, stop, tidying.follow if tidying else lambda _: None)
        if not heard.text:
            raise SaysoError("Didn't catch that.")
        await _send(await tidying.finish(heard.text) if tidying else heard.text, to)
    if heard.cut_off:
        raise SaysoError("The recording was cut off.", "What came before has been delivered.")


def _stop_signal(switch: "socket") -> "asyncio.Event":
    """Set by Enter, a second run or SIGTERM."""
    import asyncio

    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    stoppers = [switch.fileno(), *([0] if _owns_terminal() else [])]

    def on_stop() -> None:
        # By a second time, the switch's number may belong to another file.
        if not stoppers:
            return
        stop.set()
        while stoppers:
            loop.remove_reader(stoppers.pop())
        # From here on, running the command again starts the next dictation.
        switch.close()
        if _owns_terminal():
            termios.tcflush(0, termios.TCIFLUSH)

    for stopper in stoppers:
        loop.add_reader(stopper, on_stop)
    loop.add_signal_handler(signal.SIGTERM, on_stop)
    return stop


@contextlib.asynccontextmanager
async def _tidying(settings: "Settings") -> "AsyncGenerator[RunningTidy]":
    import asyncio

    from ..agents.models.base import ModelInfo
    from ..agents.models.library import Models
    from ..agents.tidy import RunningTidy, tidy
    from .console import report, tell

    async def warm() -> ModelInfo | None:
        try:
            model = await models.ready("")
        except SaysoError as error:
            tell(f"Not tidied. {error}")
            return None
        # The model loads, and reads its instructions, while the first sentence is spoken.
        await tidy("hello", models, model)
        return model

    async def clean(sentence: str) -> str:
        model = await asyncio.shield(warming)
        return await tidy(sentence, models, model) if model else sentence

    async with Models(settings, report) as models:
        warming, tidying = asyncio.create_task(warm()), RunningTidy(clean)
        try:
            yield tidying
        finally:
            warming.cancel()
            tidying.drop()


async def _send(text: str, to: str) -> None:
    from ..voice import delivery
    from .console import tell

    try:
        match to:
            case "stdout":
                _print(text)
            case "clipboard":
                await delivery.to_clipboard(text)
                tell("Copied.")
            case "window":
                await delivery.to_window(text)
            case pane:
                await delivery.to_pane(text, pane)
    except SaysoError:
        # The words are not lost, even behind a hotkey, where nobody sees standard output.
        _print(text)
        with contextlib.suppress(SaysoError):
            await delivery.to_clipboard(text)
        raise


def _print(text: str) -> None:
    # In a pipe to something that types, a line break would press Enter.
    print(visible(text), end="\n" if sys.stdout.isatty() else "", flush=True)


def _show(event: "Event") -> None:
    from ..core.events import Microphone
    from .console import report, tell

    if isinstance(event, Microphone) and event.state == "recording":
        tell(f"Listening on {event.name}. To stop, press Enter or run `sayso dictate` again.")
    report(event)


def _owns_terminal() -> bool:
    """A job in the background would be suspended for touching the terminal."""
    try:
        return os.tcgetpgrp(0) == os.getpgrp()
    except OSError:
        return False
