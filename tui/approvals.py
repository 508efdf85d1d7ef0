"""The Approvals pane: one card, and the keys that answer it."""

import time

from rich.text import Text
from textual.strip import Strip

from ..core.events import ApprovalRequested
from .blocks import Block, short_path, words
from .code import code_blocks
from .keymap import APPROVING, legend
from .palette import AMBER, GREEN, MUTED
from .pane import Pane
from .state import State

_LANGUAGES = {"diff": "diff", "command": "bash", "python": "python", "text": ""}


class Approvals(Pane):
    def __init__(self, state: State) -> None:
        super().__init__("Approvals")
        self._state = state
        self.card: ApprovalRequested | None = None
        self.deadline_s: float | None = None
        # When the card was first painted, and whether its last row ever was.
        self.shown_at: float | None = None
        self.end_shown = False
        # The action whose key is down, but not yet known to be alone.
        self.pressed: str | None = None
        self._legend: Text | None = None
        self.present(None)

    def present(self, card: ApprovalRequested | None) -> None:
        self.card, self.shown_at, self.end_shown, self.pressed, self.top = card, None, False, None, (0, 0)
        self.deadline_s = card and card.deadline_s
        self.blocks = _blocks(card, self._state.workspace) if card else [Block(Text("Nothing is waiting.", MUTED))]
        self.set_class(card is not None, "-asking")
        self.border_title = self.title if card else f" {self.title} "
        # Nothing of this card counts as shown until it has been fitted to the pane's new size.
        self._view, self.at_end = [], False
        self.refresh(layout=True)

    def offers(self) -> dict[str, str]:
        """The actions that this card takes, with their captions."""
        if not (card := self.card):
            return {}
        captions = {
            "approve": "approve",
            "deny": "deny",
            "reason": "say why",
            "edit": "edit" if card.editable is not None else "",
            "always": "always" if card.standing else "",
            "unconfined": "unconfined" if card.can_unconfine else "",
            "deadline": f"{self.deadline_s / 60:.4g} min" if self.deadline_s else "",
            "view": "full screen",
        }
        return {action: caption for action, caption in captions.items() if caption}

    def label(self) -> None:
        keys, offers = self._state.keymap, self.offers()
        if self.card and not self.at_end and not self.end_shown:
            entries = [
                ("↓ PgDn", "more below, read to the end"),
                *((keys.label(a), offers[a]) for a in ("view", "deny")),
            ]
        else:
            if self.at_start and self.at_end:
                offers.pop("view", None)
            entries = [(keys.label(action), caption) for action, caption in offers.items()]
        text = legend(*entries, colour=AMBER)
        while text.cell_len > self.size.width - 2 and len(entries) > 2:
            entries.pop()
            text = legend(*entries, colour=AMBER)
        if self.pressed in APPROVING and self.end_shown:
            text = Text(" ✓ Approving… ", f"bold reverse {GREEN}")
        elif self.pressed in offers:
            text.highlight_words([f"{keys.label(self.pressed)} {offers[self.pressed]}"], "reverse")
        if text != self._legend:
            self._legend = self.border_subtitle = text

    def render_line(self, y: int) -> Strip:
        if self.card and self._view and self.screen.is_active:
            self.shown_at = self.shown_at or time.monotonic()
            self.end_shown |= self.at_end and y == len(self._view) - 1
        return super().render_line(y)


def _blocks(card: ApprovalRequested, workspace: str) -> list[Block]:
    shortfall = "partly confined" if card.can_unconfine else "not confined"
    reach = ("confined", GREEN) if card.confined else (shortfall, f"bold {AMBER}")
    notes = [f"Runs in {short_path(workspace)}." if note == f"Runs in {workspace}." else note for note in card.notes]
    if card.standing:
        notes.append(f"“Always” allows {card.standing.partition(':')[0]} until Sayso closes.")
    # A description stands alone for other clients, so it may begin with the title.
    preview = card.preview.removeprefix(f"{card.title}\n") if card.preview_kind == "text" else card.preview
    return [
        Block(Text.assemble(words(card.title, "bold"), ("  ·  ", MUTED), reach)),
        *code_blocks(preview, _LANGUAGES[card.preview_kind], "$" if card.preview_kind == "command" else " "),
        *(Block(words(note, MUTED), "·") for note in notes),
    ]
