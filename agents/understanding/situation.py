"""What has just happened. "Saturday, too" is an item after an addition to a list, and a change after a letter."""

from dataclasses import dataclass

from .words import ngrams, tokens

WRITING = ("compose", "rewrite", "translate", "summarize")
# Actions that lead to the same kinds of next request.
_DOINGS = {
    "adding": ("append", "create"),
    "writing": WRITING,
    "changing": ("code", "edit", "fix"),
    "running": ("run", "test", "shell", "snippet"),
    "reading": ("read", "open", "list", "search"),
    "asking": ("ask", "explain", "web"),
    "arranging": ("move", "copy", "delete", "mkdir"),
    "saving": ("save",),
    "minding": ("remember", "recall", "forget"),
    "talking": ("chat", "persona"),
}
_DOING = {action: doing for doing, actions in _DOINGS.items() for action in actions}
_KINDS_OF_FILE = ("<code>", "<settings>", "<file>")


@dataclass(frozen=True)
class Situation:
    # What the last step did.
    action: str = ""
    # The kind of the file in view.
    view: str = ""

    def after(self, action: str, words: str) -> "Situation":
        """`words` may name a file. An undo or a repeat leaves things as they were."""
        named = [token.word for token in tokens(words) if token.word in _KINDS_OF_FILE]
        view = named[-1] if named else "<code>" if action == "code" else self.view
        return Situation(action if action in _DOING else self.action, view)

    def features(self, request: str) -> set[str]:
        """The request's own, and its single words once more for this situation, where they may count otherwise."""
        own = ngrams(request)
        if not (doing := _DOING.get(self.action)):
            return own
        words = [name for name in own if " " not in name and "~" not in name]
        places = [doing, *([self.view] if self.view == "<code>" else [])]
        return own | {f"{place}: {word}" for place in places for word in words} | {f"{doing} {self.view}"}
