"""From a typed line or an utterance to exactly one ended turn."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable

from ..core import events as e
from ..core.errors import SaysoError
from ..voice.transcriber import Utterance
from .answering import answer
from .controls import Controls
from .jobs import Job, Jobs
from .phrases import phrase
from .roles import Role
from .session import Session
from .slash import run_slash
from .steps import Step
from .stopwatch import Stopwatch
from .turn import Turn
from .usage import check_budget

LONGEST_REQUEST = 1_000_000
# A first word such as /etc/hosts is a path, not a command.
_SLASH = re.compile(r"/([\w-]+)(?:\s+(.*))?", re.DOTALL)


class Requests:
    def __init__(self, session: Session, controls: Controls, on_idle: Callable[[], None]) -> None:
        self.jobs = Jobs(session.emit, on_idle)
        self._session = session
        self._controls = controls
        self.turn: Turn | None = None
        self._stopwatch: Stopwatch | None = None
        self._guess: tuple[Turn, asyncio.Task[e.TurnStatus]] | None = None

    def typed(self, text: str) -> None:
        role = self._controls.role
        self.guess(None)
        self.jobs.label(self._enqueue(lambda: self._begin(text.strip(), role, spoken=False)), text)

    def spoken(self, utterance: Awaitable[Utterance]) -> None:
        role, coming = self._controls.role, asyncio.ensure_future(utterance)
        job = self._enqueue(lambda: self._hear(coming, role))

        def show_while_it_waits(heard: asyncio.Future[Utterance]) -> None:
            if not heard.cancelled() and not heard.exception():
                self.jobs.label(job, heard.result().text or "…")

        coming.add_done_callback(show_while_it_waits)

    def guess(self, text: str | None) -> None:
        """Start on what has been said so far. Nothing of it shows unless the final words are the same."""
        if tidying := self._controls.tidying:
            tidying.follow(text)
        if self._guess and self._guess[0].text == text:
            return
        if self._guess:
            self._guess[1].cancel()
            self._guess[1].add_done_callback(lambda task: task.cancelled() or task.exception())
            self._guess = None
        if text and self._may_guess():
            turn = Turn(self._session, self._controls.role, text)
            self._guess = turn, asyncio.create_task(answer(turn))

    def observe(self, event: e.Event) -> None:
        for observer in filter(None, (self._stopwatch, self._controls.tidying)):
            observer.observe(event)
        if isinstance(event, e.ToolStarted) and self.turn:
            for step in self.turn.steps:
                if step.status == "waiting":
                    self.turn.mark(step, "running")

    def _may_guess(self) -> bool:
        """Not when the words may be no request, or when tokens are counted against a budget."""
        controls, settings = self._controls, self._session.settings
        return not (
            self.turn or controls.dictate or controls.has_grown_long or settings.review or settings.daily_tokens
        )

    def _enqueue(self, work: Callable[[], Awaitable[e.TurnStatus]]) -> Job:
        asked_at = time.perf_counter() if self.jobs.idle else None

        async def timed() -> e.TurnStatus:
            self._stopwatch = Stopwatch(asked_at or time.perf_counter())
            return await work()

        self.jobs.add(job := Job(timed, self._end))
        return job

    async def _hear(self, coming: Awaitable[Utterance], role: Role) -> e.TurnStatus:
        session, utterance = self._session, await coming
        doubtful = not self._controls.dictate and (session.settings.review or not utterance.sure)
        held = bool(utterance.text) and (utterance.cut_off or (self._controls.senses == "devices" and doubtful))
        session.emit(e.Heard(text=utterance.text, final=True, resolved=utterance.resolved, held=held))
        if not utterance.text:
            session.emit(e.Notice(message=phrase("not_heard", session.settings.language == "zh")))
        if held or not utterance.text:
            return "not_heard"
        if self._controls.dictate:
            await self._controls.take_dictation(utterance.text, self._controls.dictate)
            return "done"
        return await self._begin(utterance.text, role, spoken=True)

    async def _begin(self, text: str, role: Role, *, spoken: bool) -> e.TurnStatus:
        session = self._session
        if not text or len(text) > LONGEST_REQUEST:
            raise SaysoError(f"A request holds 1 to {LONGEST_REQUEST:,} characters.", "Put long text in a file.")
        text = text.encode(errors="replace").decode()
        # Speech never names a command: only keys do.
        slash = None if spoken else _SLASH.fullmatch(text)
        # This waits for the next request, so that the last reply stays on the screen until then.
        if self._controls.has_grown_long and not slash:
            self._controls.roll_over()
        guessed = self._take_guess(text, role) if spoken else None
        self.guess(None)
        self.turn = turn = guessed[0] if guessed else Turn(session, role, text)
        session.emit(e.TurnStarted(text=text, role=role.name, spoken=spoken))
        turn.confirm()
        if guessed:
            return await guessed[1]
        if slash:
            return await run_slash(self._controls, turn, slash[1], (slash[2] or "").strip())
        if not spoken and text.startswith("!"):
            if not (command := text[1:].strip()):
                raise SaysoError("There is no command after the !.", "Type it as in !ls.")
            return await answer(turn, [Step("run_command", {"command": command}, text)])
        check_budget(session)
        return await answer(turn)

    def _take_guess(self, text: str, role: Role) -> tuple[Turn, asyncio.Task[e.TurnStatus]] | None:
        if self._guess and (self._guess[0].text, self._guess[0].role) == (text, role):
            guess, self._guess = self._guess, None
            return guess

    def _end(self, status: e.TurnStatus) -> None:
        session, turn, stopwatch = self._session, self.turn, self._stopwatch
        self.turn = self._stopwatch = None
        self.guess(None)
        if status == "interrupted":
            session.emit(e.Notice(message=phrase("stopped", bool(turn and turn.chinese))))
        tokens = turn.tokens if turn else e.Tokens()
        session.emit(
            e.TurnEnded(
                status=status,
                model=turn.model_name if turn else "",
                tokens=tokens,
                conversation_tokens=session.memory.conversations.tokens + tokens.prompt + tokens.reply,
                timings=stopwatch.timings(turn.timings if turn else {}) if stopwatch else {},
            )
        )
        if turn:
            turn.conclude()
