"""The engine's line-by-line client. The reply and tool output go to standard output, the rest to standard error."""

import asyncio
import base64
import os
import sys
import termios
from pathlib import Path

import typer

from ..agents.engine import Engine
from ..core import commands as c
from ..core import events as e
from ..core.settings import Settings
from ..core.text import visible
from ..voice.files import read_audio
from .console import report, tell

_EXIT_STATUS = {"done": 0, "denied": 3}


async def one_turn(settings: Settings, root: Path, request: str | Path, role: str | None, *, resume: bool) -> int:
    if isinstance(request, Path):
        commands = [c.Audio(pcm=base64.b64encode(read_audio(request)).decode()), c.AudioEnd()]
    else:
        commands = [c.Submit(text=request)]
    events: asyncio.Queue[e.Event] = asyncio.Queue()
    engine = Engine(settings, root, events.put_nowait, "audio" if isinstance(request, Path) else "text")
    try:
        engine.start(resume=resume, warm=isinstance(request, Path))
        if role and role not in engine.session.roles:
            raise typer.BadParameter(f"The roles are {', '.join(engine.session.roles)}.", param_hint="--role")
        for command in [*([c.SwitchRole(role=role)] if role else []), *commands]:
            await engine.handle(command)
        output = _Output()
        while not isinstance(event := await events.get(), e.TurnEnded):
            output.show(event)
            if isinstance(event, e.ApprovalRequested):
                await engine.handle(await _ask(event))
        output.end_line()
        return _EXIT_STATUS.get(event.status, 1)
    finally:
        await engine.close()


class _Output:
    def __init__(self) -> None:
        self._line_is_open = False
        self._feeding = False

    def show(self, event: e.Event) -> None:
        match event:
            case e.Text(delta=text):
                self._write(text if self._line_is_open else text.removeprefix("\n"))
            case e.Plan():
                self._feeding = any(step.feeds and step.status in ("waiting", "running") for step in event.steps)
            case e.ToolOutput(text=text) if not self._feeding:
                self._write(text)
            case e.Heard(final=True) if event.text:
                tell(f"Heard: {event.text}")
            case e.RoleNeeded():
                tell(f"Run it again with --role {event.role}.")
            case e.ModelChanged() if event.offsite:
                tell(f"{event.model} sends this conversation to {event.offsite}.")
            case e.ApprovalRequested() | e.ToolFinished() | e.Notice():
                self.end_line()
                report(event)
            case _:
                report(event)

    def end_line(self) -> None:
        if self._line_is_open:
            self._write("\n")

    def _write(self, text: str) -> None:
        if text:
            print(visible(text.replace("\r\n", "\n")), end="", flush=True)
            self._line_is_open = not text.endswith("\n")


async def _ask(card: e.ApprovalRequested) -> c.Decide:
    tell("\n".join([card.title, card.preview.rstrip("\n"), *card.notes]))
    if not sys.stdin.isatty():
        tell("Denied, because there is no terminal on which to ask.")
        return c.Decide(id=card.id, approve=False)
    # What was typed before the question is no answer to it.
    termios.tcflush(sys.stdin, termios.TCIFLUSH)
    print(f"Approve? [y/N{', or u to run it unconfined' * card.can_unconfine}] ", end="", file=sys.stderr, flush=True)
    answer = (await asyncio.to_thread(os.read, sys.stdin.fileno(), 1024)).strip().lower()
    unconfined = card.can_unconfine and answer == b"u"
    return c.Decide(id=card.id, approve=answer in (b"y", b"yes") or unconfined, unconfined=unconfined)
