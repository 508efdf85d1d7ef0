"""The app on a fake engine: commands are collected, events are fed in, and the screen is read as text."""

import asyncio
from contextlib import asynccontextmanager

from support.waiting import eventually
from textual import events as terminal

from sayso.core import events
from sayso.core.settings import Settings
from sayso.tui.app import SaysoApp

ROLES = ["assistant", "coder", "writer"]


def card(id="c1", **changes):
    fields = {"step": "s1", "tool": "run_command", "arguments": {}, "title": "Run a command", "confined": True}
    return events.ApprovalRequested(id=id, **fields | {"preview": "ls", "preview_kind": "command"} | changes)


def turn(request, reply="", role="assistant"):
    return [events.TurnStarted(text=request, role=role), events.Text(delta=reply), events.TurnEnded(status="done")]


class Driven:
    def __init__(self, app, pilot, sent):
        self.app, self.main, self.pilot, self.sent = app, app.main, pilot, sent

    async def settle(self):
        """One message leads to another, and a slow machine gets through fewer of them in each pause."""
        for _ in range(2):
            await self.pilot.pause(0.001)
            while self._is_busy():
                await self.pilot.pause(0.001)

    def _is_busy(self):
        app = self.app
        if not app.is_running or app.return_code is not None:
            return False
        pumps = [app, *app.screen.walk_children(with_self=True)]
        # The face may always be moving.
        waiting = any(pump.message_queue_size for pump in pumps if pump is not self.main.face)
        return waiting or app._inbox or app.screen._layout_required

    async def feed(self, *fed):
        for event in fed:
            self.app.receive(event)
        await self.settle()

    def hit(self, key):
        self.app.post_message(terminal.Key("space", " ") if key in (" ", "space") else terminal.Key(key, None))

    async def press(self, *keys):
        """Keys in one burst, as a quick typist's arrive."""
        for key in keys:
            self.hit(key)
        await self.settle()

    async def paste(self, text):
        self.app.post_message(terminal.Paste(text))
        await self.settle()

    async def until(self, condition):
        await eventually(condition)
        await self.settle()

    def commands(self, kind):
        return [command for command in self.sent if isinstance(command, kind)]

    @property
    def rows(self):
        return self.app.screen._compositor.render_strips()

    @property
    def text(self):
        return "\n".join(row.text for row in self.rows)


@asynccontextmanager
async def running(size=(80, 24), **settings):
    sent = []
    started = asyncio.Event()
    app = SaysoApp(Settings(**settings), sent.append, started.set)
    async with app.run_test(size=size, notifications=True) as pilot:
        await started.wait()
        driven = Driven(app, pilot, sent)
        await driven.feed(events.RoleChanged(role="assistant", roles=ROLES), events.Ready())
        yield driven
