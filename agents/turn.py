"""One request being answered: its plan, its reply, and its only ways to the gate and the model."""

import asyncio
import json
import time
from collections.abc import AsyncGenerator, Callable, Generator
from contextlib import aclosing, contextmanager, suppress
from dataclasses import replace
from typing import Any, NamedTuple

from ..core import events as e
from ..core.errors import SaysoError
from ..core.text import is_chinese
from ..tools.gate import Outcome
from .budget import tokens_in
from .models import base
from .models.base import Call, ModelInfo
from .phrases import as_text, phrase
from .project import tally
from .roles import Role
from .session import Session
from .steps import Step, Stop
from .thread import WHOLE_FILE_TOOLS, Question, Seen
from .understanding.finder import Finder
from .understanding.intent import Intent
from .understanding.wording import is_thanks

MOST_STEPS = 30
GO_ON = "\n\nGive the next steps for the request. If it is done, give none."
_ASIDES = ("chat", "undo", "recall")


class Unfinished(Stop):
    """A step was denied or failed."""

    def __init__(self, message: str, status: e.TurnStatus, outcome: Outcome) -> None:
        super().__init__(message, status)
        self.outcome = outcome


class Exhausted(Stop):
    """There is no use in planning again."""


class Result(NamedTuple):
    """What a step came to, for the model that plans the next."""

    headline: str
    text: str = ""
    is_file: bool = False


class Turn:
    """A turn may start on a guess at what is being said. Until `confirm`, it shows nothing and changes nothing."""

    def __init__(self, session: Session, role: Role, text: str) -> None:
        self.session = session
        self.role = role
        self.text = text
        self.chinese = is_chinese(text.partition("\n")[0])
        self.focus = replace(session.thread.focus)
        self.intents: list[Intent] = []
        self.steps: list[Step] = []
        self.reply = ""
        # What a skill adds to the request.
        self.guidance = ""
        # While a model plans: its briefing, and then in turn each plan and the results that came of it.
        self.scratch: list[base.Turn] = []
        self.results: list[Result] = []
        self.question: Question | None = None
        # What must wait until the turn has ended, such as leaving its conversation.
        self.afterwards: Callable[[], None] | None = None
        self.changes = 0
        self.cut_off = False
        self.model_name = ""
        self.tokens = e.Tokens()
        self.timings: dict[str, float] = {}
        self.confirmed = asyncio.Event()
        self._held: list[e.Event] = []
        self._failed: set[str] = set()
        self._actions = 0

    @property
    def allowed(self) -> set[str]:
        return self.session.allowed(self.role)

    def finder(self) -> Finder:
        return Finder(self.session.root, self.session.names, self.session.reader.embed, self.focus.file)

    def confirm(self) -> None:
        self.confirmed.set()
        for event in self._held:
            self.session.emit(event)
        self._held.clear()

    def conclude(self) -> None:
        """Move the conversation on, however the turn ended."""
        thread = self.session.thread
        if self.question and self.question.slot == "file" and not self.question.choices:
            # The user has turned to a file that was not found, so "it" is no longer the one before.
            self.focus.files = ()
        thread.focus, thread.question = self.focus, self.question
        if self.intents and not is_thanks(self.text):
            thread.last_intents = self.intents
            thread.situation = thread.situation.after(self.intents[-1].action, self.focus.file)
            making = [intent for intent in self.intents if intent.action != "save"]
            if making:
                thread.last_making = making[-1] if making[-1].action in ("summarize", "translate") else None
            thread.last_work = thread.last_work if self.intents[-1].action in _ASIDES else self.intents[-1]
        thread.add(self.text, self.reply, {step.tool for step in self.steps})
        self.session.names_are_stale |= self.changes > 0 or any(step.tool == "undo" for step in self.steps)
        if self.afterwards:
            self.afterwards()

    def emit(self, event: e.Event) -> None:
        if self.confirmed.is_set():
            self.session.emit(event)
        else:
            self._held.append(event)

    @contextmanager
    def timing(self, stage: str) -> Generator[None]:
        start = time.perf_counter()
        try:
            yield
        finally:
            self.timings[stage] = self.timings.get(stage, 0) + time.perf_counter() - start

    # The reply

    def phrase(self, key: str, **values: object) -> str:
        return phrase(key, self.chinese, **values)

    def say(self, sentence: str) -> None:
        """Add a paragraph to the reply."""
        self.stream(("\n\n" if self.reply else "") + sentence)

    def stream(self, delta: str) -> None:
        if delta:
            self.reply += delta
            self.emit(e.Text(delta=delta))

    # The plan

    def add(self, *steps: Step, before: Step | None = None) -> None:
        at = self.steps.index(before) if before else len(self.steps)
        self.steps[at:at] = steps
        self.show_plan()

    def mark(self, step: Step, status: e.StepStatus) -> None:
        step.status = status
        self.show_plan()

    def show_plan(self) -> None:
        self.emit(e.Plan(steps=[step.shown() for step in self.steps]))

    # The gate

    async def act(self, step: Step) -> Outcome:
        """Propose a step whose arguments are complete. Raises Unfinished unless it was done."""
        await self.confirmed.wait()
        action = json.dumps([step.tool, step.arguments], sort_keys=True)
        if action in self._failed:
            raise Exhausted(self.phrase("same_again"))
        self._actions += 1
        if self._actions > MOST_STEPS:
            raise Exhausted(self.phrase("too_many_steps", count=MOST_STEPS))
        self.mark(step, "waiting")
        outcome = await self.session.gate.run(step.id, step.tool, step.arguments, self.allowed)
        step.arguments = dict(outcome.arguments or step.arguments)
        self.mark(step, outcome.status)
        self.changes += outcome.changed
        self._refocus(step, outcome)
        if outcome.status == "done" and (step.tool == "undo" or (outcome.changed and step.tool != "run_command")):
            self.focus.changed = str(step.arguments.get("path", ""))
        self.results.append(
            Result(f"{step.tool} {outcome.status}: {outcome.summary}", outcome.text, step.tool == "read_file")
        )
        if outcome.status == "done":
            if outcome.changed:
                # With a file changed, what failed before may now work.
                self._failed.clear()
            return outcome
        self._failed.add(action)
        if outcome.status in ("denied", "refused"):
            message = self.phrase("denied") if outcome.status == "denied" else as_text(outcome.summary)
            raise Unfinished(message, "denied", outcome)
        status = "timed_out" if outcome.status == "timed_out" else "failed"
        if step.tool == "run_command" and status == "failed" and (tests := tally(outcome.text)):
            raise Unfinished(self.phrase("tests_failed", tally=as_text(tests)), status, outcome)
        raise Unfinished(self.phrase("failed", why=as_text(outcome.summary.rstrip(".")) + "."), status, outcome)

    async def read(self, path: str, before: Step) -> str:
        """A file's text for the model, which sees none without a card."""
        if not self.turn_back_to(path):
            step = Step("read_file", {"path": path}, feeds=True)
            self.add(step, before=before)
            await self.act(step)
        return self.focus.text

    def turn_back_to(self, path: str) -> bool:
        """Make a file's text the latest result, if it is the one last read and has not changed since."""
        seen = self.focus.seen
        if not seen or (seen.path, seen.modified) != (path, self._modified(path)):
            return False
        self.focus.hold(seen.text, from_tool=True)
        return True

    def _modified(self, path: str) -> int:
        with suppress(OSError, ValueError):
            return (self.session.root / path).stat().st_mtime_ns
        return 0

    def _refocus(self, step: Step, outcome: Outcome) -> None:
        focus, arguments = self.focus, step.arguments
        if step.tool == "run_command" and outcome.status != "denied":
            focus.command, focus.command_failed = arguments["command"], outcome.status == "failed"
        if step.tool == "list_files" and outcome.status == "done":
            focus.listed = "" if (path := arguments.get("path", ".")) == "." else path
        if outcome.status != "done":
            if outcome.text:
                focus.hold(outcome.text, from_tool=True)
        elif not focus.follow(step.tool, arguments, lambda path: bool(self._modified(path))):
            focus.hold(outcome.text, from_tool=True)
        elif step.tool in WHOLE_FILE_TOOLS:
            focus.seen = Seen(focus.file, self._modified(focus.file), arguments.get("content", outcome.text))
            focus.hold(focus.seen.text, from_tool=True)
        else:
            focus.hold("")

    # The model

    async def model(self) -> ModelInfo:
        return await self.session.model(self.role)

    async def room(self) -> int:
        """The tokens left for an instruction and its answer."""
        model = await self.model()
        return model.context - sum(tokens_in(turn.content) + 5 for turn in self._prompt(model, "", planning=True))

    async def generate(
        self, instruction: str, max_tokens: int, *, alone: bool = False, **options: Any
    ) -> AsyncGenerator[str]:
        """The model's answer, as it comes. `alone` hides the conversation from it. `options` are those of Call."""
        model = await self.model()
        left = await self.room() - tokens_in(instruction)
        if left < min(max_tokens, 100):
            raise SaysoError(
                f"That is more than {model.name} can read at once.", "Save it to a file and name the file."
            )
        think = self.session.settings.think and model.thinks and "schema" not in options
        prompt = self._prompt(model, instruction, planning="schema" in options)
        prompt = [prompt[0], prompt[-1]] if alone else prompt
        call = Call(prompt, left if think else min(max_tokens, left), think=think, **options)
        self.model_name, self.cut_off = model.name, False
        before, pieces = self.tokens, 0
        estimate = model.context - left
        with self.timing("model"):
            async with aclosing(self.session.models.stream(model, call)) as chunks:
                async for chunk in chunks:
                    # The server counts only at the end, which a reply that is stopped early never reaches.
                    used = chunk.tokens or e.Tokens(prompt=estimate, reply=(pieces := pieces + 1))
                    self.tokens = e.Tokens(prompt=before.prompt + used.prompt, reply=before.reply + used.reply)
                    self.cut_off = chunk.cut_off
                    if chunk.thinking:
                        self.emit(e.Thinking(delta=chunk.thinking))
                    if chunk.text:
                        yield chunk.text

    async def write(self, instruction: str, max_tokens: int, **options: Any) -> str:
        return "".join([text async for text in self.generate(instruction, max_tokens, **options)])

    def _prompt(self, model: ModelInfo, instruction: str, *, planning: bool) -> list[base.Turn]:
        request = f"{self.guidance}\n\n{instruction}" if self.guidance else instruction
        so_far = self.scratch
        if not planning:
            # A model that sees its plans goes on writing JSON, so for anything else it gets only their results.
            results = "\n\n".join(told.content.removesuffix(GO_ON) for told in self.scratch[2::2])
            so_far = [base.Turn("user", results), base.Turn("assistant", "I have read that.")] if results else []
        return [*self.session.prompt(self.role, model), *so_far, base.Turn("user", request)]
