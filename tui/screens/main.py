"""The main screen: four panes, role tabs, the face, the prompt and the status line."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from rich.text import Text
from textual import getters
from textual.app import App, ComposeResult
from textual.containers import Container, Horizontal
from textual.screen import Screen
from textual.widget import Widget

from ...core import events
from ...core.commands import Interrupt, Send, Submit, SwitchRole
from ...core.slash import SLASH_COMMANDS
from ...core.text import visible
from .. import bars
from ..approvals import Approvals
from ..clipboard import copy
from ..completions import CompletionList
from ..face import Face
from ..keyboard import Keyboard
from ..output import Output
from ..palette import RED, role_colour
from ..pane import Pane
from ..pause import Pause
from ..plan import PlanPane
from ..prompt import Prompt
from ..state import State
from ..talk import TalkKey
from ..transcript import Transcript

BELL_AFTER_S = 8
_HINT_S = 4
_APP_COMMANDS = {f"/{slash.name}": slash.name for slash in SLASH_COMMANDS if slash.app_only} | {"/model": "models"}


class MainScreen(Screen[None], inherit_bindings=False):
    if TYPE_CHECKING:
        app = getters.app(App[None])

    AUTO_FOCUS = "Prompt"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (32, "-tall")]

    def __init__(self, state: State, send: Send, open_screen: Callable[[str], None]) -> None:
        super().__init__()
        self.state, self.send, self._open_screen = state, send, open_screen
        self.transcript = Transcript(state, send)
        self.plan = PlanPane()
        self.output = Output(state.settings)
        self.approvals = Approvals(state)
        self.panes: list[Pane] = [self.transcript, self.plan, self.output, self.approvals]
        self._upper = Container(self.transcript, self.plan, self.output, id="upper")
        self.prompt = Prompt()
        self.completions = CompletionList(state, self.prompt, send)
        self.face = Face(state)
        self.tabs, self.status, self.meter = bars.Sign(id="tabs"), bars.Sign(id="status"), bars.Sign(id="meter")
        self.box = Horizontal(self.meter, self.prompt, id="box")
        self.talk = TalkKey(state, send, self.redraw)
        self.keyboard = Keyboard(self)
        self.zoomed: Pane | None = None
        self._caption: Text | None = None
        self._box_colour = ""
        self._bell, self._hint = Pause(), Pause()
        self._question: Screen[None] | None = None

    def compose(self) -> ComposeResult:
        yield self.tabs
        yield self._upper
        yield self.approvals
        yield Horizontal(self.face, self.box, id="entry")
        yield self.status
        yield self.completions

    def on_resize(self) -> None:
        self.redraw()

    def on_screen_resume(self) -> None:
        self.approvals.refresh()
        self.redraw()

    def on_text_area_changed(self) -> None:
        self.completions.redraw()

    def on_unmount(self) -> None:
        self.talk.drop()
        self._bell.cancel()
        self._hint.cancel()

    def apply(self, event: events.Event) -> None:
        for part in (self.state, self.talk, self.transcript, self.plan, self.output):
            part.apply(event)
        match event:
            case events.Heard(final=True, held=True):
                self.prompt.put((" " if self.prompt.before_cursor[-1:].strip() else "") + event.text)
                self.prompt.heard = event.text if self.prompt.text == event.text else None
                self.hint("Check the words, then press Enter")
            case events.ConversationOpened(earlier=False) if event.prompt_history:
                self.prompt.load_history(event.prompt_history)
            case events.Completions():
                self.completions.offer(event)
            case events.Clipboard():
                copy(self.app, event.text)
                self.hint("Copied to the clipboard")
            case _:
                pass

    def redraw(self) -> None:
        """Bring every part up to date. Those that have not changed are not repainted."""
        state, width = self.state, self.size.width - 2
        if state.card is not self.approvals.card:
            self._present(state.card)
        # From the prompt, PgDn scrolls the transcript, so the output names the key that opens it.
        self.output.more = f"{state.keymap.label('zoom')} shows more" if self.focused is self.prompt else "more ↓"
        for part in (*self.panes, self.face):
            part.redraw()
        self.completions.follow_prompt()
        self.completions.redraw()
        self.tabs.show(bars.tabs(state, width))
        self.status.show(bars.status(state, width))
        self._redraw_box()

    def perform(self, action: str) -> None:
        match action:
            case "stop":
                self._stop()
            case "next_role" | "previous_role":
                self._switch_role(1 if action == "next_role" else -1)
            case "new_line":
                self.prompt.put("\n")
            case "next_pane":
                order: list[Widget] = [self.prompt, *self.panes]
                self.go_to(order[(order.index(self.focused or self.prompt) + 1) % len(order)])
            case "zoom":
                default = self.output if self.output.fresh else self.transcript
                self.zoom(self.focused if isinstance(self.focused, Pane) else default)
            case "thinking":
                self.transcript.fold_thinking()
            case "speak" | "send":
                self.send(Submit(text=f"/{action}"))
            case "copy" if self.output.latest:
                self.apply(events.Clipboard(text=visible(self.output.latest)))
            case "copy":
                self.hint("There is no output to copy")
            case _:
                self._open_screen(action)

    def submit(self) -> None:
        heard, text = self.prompt.heard, self.prompt.take()
        self.state.hint, self.transcript.top = "", None
        if action := _APP_COMMANDS.get(text.strip()):
            self.perform(action)
        else:
            self.send(Submit(text=text, heard=heard))

    def hint(self, text: str) -> None:
        self.state.hint = text
        self._hint.start(_HINT_S, self._clear_hint)

    def ask(self, title: str, text: str, accept: Callable[[str], None], *, document: bool = False) -> None:
        """Ask something about the card. The question goes when the card does."""
        from .question import Question

        self._question = Question(title, text, accept, document=document)
        self.app.push_screen(self._question)

    def go_to(self, widget: Widget) -> None:
        if self.zoomed and widget is not self.zoomed:
            self._set_zoomed(None)
        self.set_focus(widget, scroll_visible=False)

    def zoom(self, pane: Pane) -> None:
        self._set_zoomed(None if self.zoomed else pane)
        self.go_to(self.zoomed or self._home())

    def _home(self) -> Widget:
        return self.approvals if self.state.card else self.prompt

    def _set_zoomed(self, zoomed: Pane | None) -> None:
        self.zoomed = zoomed
        self.set_class(zoomed is not None, "-zoomed")
        self._upper.display = zoomed is not self.approvals
        for pane in self.panes:
            pane.display = zoomed in (None, pane)

    def _present(self, card: events.ApprovalRequested | None) -> None:
        if self._question and self._question.is_active:
            self._question.dismiss()
        self.approvals.present(card)
        self._upper.set_class(card is not None, "-asking")
        self._bell.cancel()
        if card:
            self._bell.start(BELL_AFTER_S, self.app.bell)
        if card or self.focused is self.approvals:
            self.go_to(self._home())

    def _stop(self) -> None:
        state = self.state
        if self.zoomed and not state.talking and state.speaking is None:
            self.zoom(self.zoomed)
            return
        self.talk.drop()
        state.stop_hearing()
        self.send(Interrupt())
        self.go_to(self._home())

    def _switch_role(self, step: int) -> None:
        state = self.state
        needed, state.role_needed = state.role_needed, None
        if needed and step > 0:
            state.role = needed.role
            # A draft that was there is one ↑ away.
            self.prompt.take()
            self.prompt.fill(needed.text)
            self.go_to(self._home())
        else:
            state.role = state.roles[(state.roles.index(state.role) + step) % len(state.roles)]
        self.send(SwitchRole(role=state.role))

    def _clear_hint(self) -> None:
        self.state.hint = ""
        self.redraw()

    def _redraw_box(self) -> None:
        state = self.state
        self.meter.display = state.talking or state.woken
        self.meter.show(bars.meter(state))
        self.prompt.placeholder = f" {bars.placeholder(state)}"
        if (caption := bars.caption(state, has_draft=bool(self.prompt.text))) != self._caption:
            self._caption = self.box.border_title = caption
        colour = RED if state.microphone_open else role_colour(state.role)
        if colour != self._box_colour:
            self._box_colour = colour
            self.box.styles.border = ("round", colour)
