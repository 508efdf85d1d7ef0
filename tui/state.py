"""What the screen knows of the engine, kept up to date from its events."""

from collections import deque
from dataclasses import dataclass, field
from pathlib import Path

from ..core import events
from ..core.settings import Settings
from .keymap import Keymap

WAVE_LENGTH = 20


@dataclass
class State:
    settings: Settings
    keymap: Keymap = field(default_factory=lambda: Keymap({}))
    ready: bool = False
    role: str = "assistant"
    roles: list[str] = field(default_factory=lambda: ["assistant", "coder", "writer"])
    workspace: str = ""
    recent_projects: list[str] = field(default_factory=list[str])
    offers_projects: bool = False
    model: events.ModelChanged | None = None
    modes: events.ModesChanged | None = None
    microphone: events.Microphone | None = None
    progress: dict[str, events.Progress] = field(default_factory=dict[str, events.Progress])
    queued: list[str] = field(default_factory=list[str])
    # Between the talk key's start and its release.
    talking: bool = False
    # Between its release and the words.
    transcribing: bool = False
    woken: bool = False
    needs_no_phrase: bool = False
    levels: deque[float] = field(default_factory=lambda: deque([0.0] * WAVE_LENGTH, WAVE_LENGTH))
    live_words: str = ""
    # The loudness of a spoken reply.
    speaking: float | None = None
    running: bool = False
    card: events.ApprovalRequested | None = None
    last_turn: events.TurnEnded | None = None
    tokens: int = 0
    role_needed: events.RoleNeeded | None = None
    hint: str = ""

    @property
    def microphone_state(self) -> str:
        return self.microphone.state if self.microphone else "closed"

    @property
    def microphone_open(self) -> bool:
        return self.microphone_state in ("recording", "listening")

    @property
    def hearing(self) -> bool:
        """Whether sound is really arriving, and is meant for us."""
        return self.woken or (self.talking and self.microphone_state == "recording")

    def apply(self, event: events.Event) -> None:
        self._apply_voice(event)
        self._apply_turn(event)
        match event:
            case events.Ready():
                self.ready = True
            case events.RoleChanged():
                self.role, self.roles = event.role, event.roles
            case events.WorkspaceChanged():
                self.workspace, self.recent_projects = event.path, event.recent_projects
                self.offers_projects = bool(event.recent_projects) or Path(event.path) == Path.home()
            case events.ModelChanged():
                self.model = event
            case events.ModesChanged():
                self.modes = event
            case events.Progress(finished=True):
                self.progress.pop(event.label, None)
            case events.Progress():
                self.progress[event.label] = event
            case events.ConversationOpened(earlier=False):
                self.tokens, self.role_needed = event.tokens, None
            case _:
                pass

    def _apply_voice(self, event: events.Event) -> None:
        match event:
            case events.Microphone():
                self.microphone = event
                if event.state != "recording":
                    self.woken = False
                    self.levels.extend([0.0] * WAVE_LENGTH)
                if event.state in ("missing", "listening") and not self.transcribing:
                    self.live_words = ""
            case events.Level():
                self.levels.append(event.level)
            case events.Woke():
                self.woken = True
            case events.Attention():
                self.needs_no_phrase = event.on
                self.woken &= event.on
            case events.Heard(final=False) if self.talking or self.transcribing or self.woken or self.microphone_open:
                self.live_words = event.text
            case events.Heard(final=True) | events.TurnEnded(status="not_heard") | events.Clipboard():
                self.stop_hearing()
            case events.Speaking():
                self.speaking = event.level if event.on else None
            case _:
                pass

    def stop_hearing(self) -> None:
        self.live_words, self.transcribing, self.woken = "", False, False

    def _apply_turn(self, event: events.Event) -> None:
        match event:
            case events.TurnStarted():
                self.running, self.role_needed, self.offers_projects = True, None, False
            case events.Queued():
                # Speech that has to wait for its turn is shown in the queue.
                if len(event.texts) > len(self.queued) and not self.talking:
                    self.stop_hearing()
                self.queued = event.texts
            case events.ApprovalRequested():
                self.card = event
            case events.ApprovalResolved() if self.card and self.card.id == event.id:
                self.card = None
            case events.RoleNeeded():
                self.role_needed = event
            case events.TurnEnded():
                if self.transcribing and not self.running:
                    self.stop_hearing()
                self.running, self.card, self.last_turn = False, None, event
                self.tokens = event.conversation_tokens or self.tokens
            case _:
                pass
