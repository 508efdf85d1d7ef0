"""A client of an in-process engine whose model is scripted.

async with Client(workspace, "print('hi')", role="coder", files={"a.txt": "x"}) as sayso:
    turn = await sayso.ask("create hello.py that prints hi, and run it", approve=[True, False])
    assert turn.tools == ["create_file", "run_command"] and turn.status == "denied"
    assert "hello.py" in sayso.model.calls[0].prompt[-1].content
"""

import asyncio
import itertools
import json
from pathlib import Path

from support.waiting import eventually

from sayso.agents.engine import Engine
from sayso.agents.models.base import Chunk, MissingModelError, ModelInfo
from sayso.agents.understanding.reader import Reader
from sayso.core import commands as c
from sayso.core import events as e
from sayso.core.settings import Settings
from sayso.memory.memory import Memory

NO_EMBEDDER = "none/none"
# A reply that never comes.
SILENCE = object()

_learned = []


async def learned():
    """What the reader learns from words alone. The user's cache keeps it until the examples change."""
    if not _learned:
        settings = Settings(embedding_model=NO_EMBEDDER)
        memory = Memory(settings, Path.home(), lambda _: None)
        _learned.append(await Reader(settings, memory, lambda _: None).load())
        await memory.close()
    return _learned[0]


def plan(*steps):
    """A capable model's reply to being asked for steps: plan(("read_file", {"path": "a.txt"}), ("reply", {}))."""
    return json.dumps({"steps": [{"tool": tool, "arguments": arguments} for tool, arguments in steps]})


class ScriptedModel:
    """Gives `replies` in order, then `default`. A reply is a text, an exception, SILENCE, a list of these and of
    Chunks, or a function of the Call that returns one."""

    address = "scripted"

    def __init__(self, replies, capable):
        self.replies = list(replies)
        self.default = lambda call: plan() if call.schema else "Very well."
        self.facts = {"context": 8192, "capable": capable}
        self.installed = ["scripted"]
        self.calls = []
        self.warmings = []
        self.streaming = 0

    async def describe(self, name):
        if name not in self.installed:
            raise MissingModelError(name)
        return ModelInfo(name, **self.facts)

    async def models(self):
        return [e.ModelEntry(name=name, size=10**9, installed=True) for name in self.installed]

    async def download(self, name, emit):
        self.installed.append(name)

    async def stream(self, model, call):
        if call.max_tokens == 1 and call.prompt[-1].content == "?":
            self.warmings.append(call)
            yield Chunk(tokens=e.Tokens())
            return
        self.calls.append(call)
        reply = self.replies.pop(0) if self.replies else self.default
        reply = reply(call) if callable(reply) else reply
        self.streaming += 1
        try:
            for part in reply if isinstance(reply, list) else [reply]:
                await (asyncio.Future() if part is SILENCE else asyncio.sleep(0))
                if isinstance(part, Exception):
                    raise part
                yield part if isinstance(part, Chunk) else Chunk(part)
            yield Chunk(tokens=e.Tokens(prompt=100, reply=10))
        finally:
            self.streaming -= 1

    async def unload(self, model):
        pass

    async def close(self):
        pass


class Events(list):
    def of(self, kind):
        return [event for event in self if isinstance(event, kind)]

    @property
    def status(self):
        return self.of(e.TurnEnded)[-1].status

    @property
    def reply(self):
        return "".join(text.delta for text in self.of(e.Text))

    @property
    def output(self):
        return "".join(output.text for output in self.of(e.ToolOutput))

    @property
    def notices(self):
        return "\n".join(notice.message for notice in self.of(e.Notice))

    @property
    def cards(self):
        return self.of(e.ApprovalRequested)

    @property
    def tools(self):
        """The tool of each card."""
        return [card.tool for card in self.cards]

    @property
    def steps(self):
        """The last plan, as (tool, status)."""
        return [(step.tool, step.status) for shown in self.of(e.Plan)[-1:] for step in shown.steps]


class Client:
    def __init__(
        self, root, *replies, capable=False, role=None, files=None, senses="text", resume=False, warm=False, **settings
    ):
        """With `warm`, parts load at once and entering waits for `ready`."""
        for name, text in (files or {}).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text, encoding="utf-8")
        self.model = ScriptedModel(replies, capable)
        self.settings = Settings(**{"model": "scripted", "embedding_model": NO_EMBEDDER} | settings)
        self.events = Events()
        self._root, self._role, self._senses, self._resume, self._warm = root, role, senses, resume, warm
        self._seen = 0

    async def __aenter__(self):
        await learned()
        self.engine = Engine(self.settings, self._root, self.events.append, self._senses)
        self.session = self.engine.session
        self.session.models._servers[self.settings.server] = self.model
        self.session.reader.load = learned
        self.engine.start(resume=self._resume, warm=self._warm)
        if self._warm:
            await eventually(lambda: self.events.of(e.Ready))
        if self._role:
            await self.send(c.SwitchRole(role=self._role))
        self._seen = len(self.events)
        return self

    async def __aexit__(self, *_):
        await self.engine.close()

    async def send(self, *commands):
        """A text is submitted."""
        for command in commands:
            await self.engine.handle(c.Submit(text=command) if isinstance(command, str) else command)

    async def until(self, kind):
        """The events not yet returned, up to and including the next of this kind."""
        await eventually(lambda: Events(self.events[self._seen :]).of(kind))
        end = next(at for at in range(self._seen, len(self.events)) if isinstance(self.events[at], kind)) + 1
        start, self._seen = self._seen, end
        return Events(self.events[start:end])

    async def finish(self, approve=True):
        """The events up to the turn's end. `approve` answers every card, or is a list with an answer for each, after
        which the rest are denied. An answer is a boolean or the fields of a Decide."""
        listed = isinstance(approve, list)
        answers = itertools.chain(approve, itertools.repeat(False)) if listed else itertools.repeat(approve)
        turn = await self.until(e.ApprovalRequested | e.TurnEnded)
        while isinstance(card := turn[-1], e.ApprovalRequested):
            answer = next(answers)
            fields = {"approve": False} | answer if isinstance(answer, dict) else {"approve": answer}
            await self.send(c.Decide(id=card.id, **fields))
            turn += await self.until(e.ApprovalRequested | e.TurnEnded)
        return turn

    async def ask(self, text, approve=True):
        await self.send(text)
        return await self.finish(approve)
