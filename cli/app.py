"""`sayso`: the full-screen app."""

import gc
import os
import signal
import sys
from typing import Annotated

import typer

from ..core.errors import SaysoError
from . import options


def register(sayso: typer.Typer) -> None:
    sayso.callback(invoke_without_command=True)(app)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"sayso {version('sayso')}")
        raise typer.Exit


def app(
    context: typer.Context,
    model: options.Model = None,
    language: options.Language = None,
    read_only: options.ReadOnly = False,
    private: options.Private = False,
    new: Annotated[
        bool, typer.Option("--new", description="Start a new conversation instead of reopening the last.")
    ] = False,
    _: Annotated[bool, typer.Option("--version", description="Show the version.", callback=_print_version)] = False,
) -> None:
    """A terminal assistant that you talk to. With no command, opens the app in the current folder."""
    if context.invoked_subcommand:
        return
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise SaysoError("The app needs a terminal.", "In a script, use `sayso run` or `sayso bridge`.")
    # With the kitty protocol, long input-method text arrives as escape codes.
    os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")
    # These imports make many objects and no garbage, so collecting would only delay the first frame.
    gc.disable()
    import asyncio

    from ..tui.app import SaysoApp
    from .engine_thread import EngineThread
    from .first_run import ensure_ready
    from .quick_escape import QuickEscapeDriver
    from .running import leave

    settings = options.settings_for(context, model=model, language=language, read_only=read_only, private=private)
    gc.freeze()
    gc.enable()
    ensure_ready(settings)
    engine = EngineThread(settings, options.workspace(), resume=not new)

    def hang_up() -> None:
        # The terminal is gone, and drawing on it could wait for ever.
        engine.stop()
        leave(1)

    def start() -> None:
        loop = asyncio.get_running_loop()
        loop.add_signal_handler(signal.SIGHUP, hang_up)
        for stop in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(stop, lambda: screen.exit(return_code=1))
        engine.preview(screen.receive)
        # The engine's imports would hold up the drawing of that.
        screen.call_after_refresh(engine.start, screen.receive)

    screen = SaysoApp(settings, engine.send, start)
    screen.driver_class = QuickEscapeDriver
    try:
        screen.run()
    finally:
        engine.stop()
    leave(screen.return_code or 0)
