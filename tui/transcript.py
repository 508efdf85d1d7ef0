"""The Transcript pane: the conversation, the words being heard, and what is queued."""

import functools

from rich.text import Text

from ..core import events
from ..core.commands import LoadEarlier, Send
from .blocks import Block, line, short_path, words
from .entries import Entries, Thought
from .palette import MUTED, RED, role_colour
from .pane import Pane
from .state import State

# Older turns leave the screen, and come back from the store when they are scrolled to.
KEPT_TURNS = 60

_SUGGESTIONS = {
    "assistant": ("What's in this folder?", "Summarize the readme", "记住我喜欢简短的回答"),
    "coder": ("Create hello.py and run it", "Run the tests", "解释一下这个项目"),
    "writer": ("Draft a thank-you note", "Make the readme friendlier", "把 README 翻译成中文"),
}


class Transcript(Pane):
    def __init__(self, state: State, send: Send) -> None:
        super().__init__("Transcript")
        self._state, self._send = state, send
        self._entries = Entries()
        self.blocks = self._entries.blocks
        self._first_turn = 0
        self._loading = False

    def apply(self, event: events.Event) -> None:
        if isinstance(event, events.ConversationOpened):
            self._open(event)
            return
        self._entries.add(event)
        if isinstance(event, events.TurnStarted):
            self.top = None
            self._forget_old_turns()

    def content(self) -> list[Block]:
        if self._entries.turns or self._state.live_words:
            return super().content()
        return _welcome(self._state.role, self._state.microphone_state != "missing") + super().content()

    def redraw(self) -> None:
        state = self._state
        self.tail = self._entries.reply.unsettled()
        if state.offers_projects:
            offer = "Recent projects: type /cd to pick one" if state.recent_projects else "Type /cd to go to a project"
            self.tail.append(Block(Text(offer, MUTED), " ", gap=True))
            self.tail += [Block(line(short_path(path)), "  ·") for path in state.recent_projects[:5]]
        self.tail += [Block(line(f"queued: {text}", MUTED), "○", gap=not n) for n, text in enumerate(state.queued)]
        if state.live_words:
            self.tail.append(Block(words(state.live_words, "italic"), "●", RED, gap=True))
        super().redraw()

    def move(self, key: str) -> bool:
        moved = super().move(key)
        if moved and self.at_start and self._first_turn and not self._loading:
            self._loading = True
            self._send(LoadEarlier(before=self._first_turn))
        return moved

    def fold_thinking(self) -> None:
        thoughts = [(block, block.content) for block in self.blocks if isinstance(block.content, Thought)]
        unfold = not all(thought.unfolded for _, thought in thoughts)
        for block, thought in thoughts:
            thought.unfolded, block.mark = unfold, "▾" if unfold else "▸"
            block.replace(thought)

    def _open(self, opened: events.ConversationOpened) -> None:
        if opened.earlier and not self._loading:
            return
        entries = Entries()
        for event in opened.events:
            entries.add(event)
        entries.reply.close()
        self._first_turn, self._loading = opened.first_turn, False
        if opened.earlier:
            self.blocks[:0] = entries.blocks
            self._entries.turns[:0] = entries.turns
            self.top = self.top and (self.top[0] + len(entries.blocks), self.top[1])
            return
        # What was said at start-up, such as a fault in the settings, is about the app and stays.
        if not self._entries.turns and not self._state.last_turn:
            entries.blocks += self.blocks
        self._entries, self.blocks, self.top = entries, entries.blocks, None

    def _forget_old_turns(self) -> None:
        turns = self._entries.turns
        if (extra := len(turns) - KEPT_TURNS) > 0:
            self.drop_first(self.blocks.index(turns[extra]))
            del turns[:extra]
            self._first_turn += extra
            self._loading = False


@functools.cache
def _welcome(role: str, can_talk: bool) -> list[Block]:
    suggestions = _SUGGESTIONS.get(role, _SUGGESTIONS["assistant"])
    return [
        Block(Text("Say it, approve it, done.", "bold"), " ", gap=True),
        Block(Text("Press Space and talk, or just type. Try:" if can_talk else "Type what you want. Try:", MUTED), " "),
        *(Block(Text(text), "  ❯", role_colour(role), gap=not n) for n, text in enumerate(suggestions)),
    ]
