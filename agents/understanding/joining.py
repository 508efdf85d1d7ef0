"""Which of the clauses that the splitter cut apart are one step after all."""

import re

from .finder import is_pronoun, written_name
from .intent import Intent

_LEAD_IN = re.compile(r"\b(?:and|now|no|oh|um|uh|so|ok|okay|i meant?|the|one|please)\b|[那个是呢吧嗯]", re.IGNORECASE)
_A_THING = re.compile(r"(?:the|my) .* (?:from|off) ", re.IGNORECASE)
_NO_NEED = re.compile(r"(?:I|we) (?:don['’]t|do not|no longer) (?:need|want|use)\b", re.IGNORECASE)
_A_WISH = re.compile(
    r"(?:I|we)(?:['’]d like| want| need| have| ought|['’]ve got) to\b|(?:I|we) (?:must|should)\b", re.I
)
# Actions whose words may go on to describe what the code, text or memory says.
_OPEN_ENDED = {"code", "compose", "remember", "snippet"}
_FOLLOWS_WRITING = {"run", "save", "test", "explain", "translate", "open", "append"}
# "…and returns the total" tells of the code. An order would be "return".
_DESCRIBES = re.compile(r"(?:then |also )?[a-z]{3,}(?<![su])s (?:it|the|an?|back|out|them|how|each|\d+)\b")
# Words that suit no action well are only leading up to one.
_A_FRAGMENT = 0.4


def is_only_a_name(intent: Intent) -> bool:
    """Such as "the autumn one": whatever it asks for, it is not a deletion."""
    rest = intent.text.replace(intent.slots.get("file", "\0"), "")
    return "file" in intent.slots and not re.search(r"\w", _LEAD_IN.sub("", rest))


def _is_only_a_thing(intent: Intent) -> bool:
    return intent.action == "same" and len(intent.slots) < 2


def belong_together(first: Intent, second: Intent) -> bool:
    # In "delete a.txt and b.txt", the second name is no step of its own.
    if is_only_a_name(second) or _is_only_a_thing(second) or second.text.strip(" .。") == written_name(second.text):
        return True
    if first.confidence < _A_FRAGMENT or _DESCRIBES.match(second.text):
        return True
    if first.action == "edit" and not first.slots.keys() - {"file"} and second.action in ("edit", "code"):
        # A change that is described may take several clauses.
        return "new" not in second.slots and is_pronoun(second.slots.get("file", ""))
    if first.action == "chat" or (second.action == "chat" and first.action in _OPEN_ENDED | {"create", "append"}):
        return True
    if first.action in _OPEN_ENDED and second.action not in _FOLLOWS_WRITING:
        return second.confidence < 0.9 or not second.slots.keys() & {"file", "to"}
    if second.action == "delete" and _NO_NEED.match(first.text) and _names_nothing(second):
        return True
    if first.action == "append" and "file" not in first.slots and "file" in second.slots and second.confidence < 0.7:
        # "Add tea and rice to the list."
        return True
    if second.action in ("append", "save") and _A_WISH.match(first.text) and is_pronoun(second.slots.get("text", "")):
        # "I want to read Emma, put that on my list."
        return not written_name(first.text)
    if first.action in ("copy", "move", "create", "mkdir") and "to" not in first.slots and "to" in second.slots:
        # "Make a copy, and call it b.txt."
        return "file" not in second.slots or is_pronoun(second.slots["file"])
    if second.action in ("mkdir", "move", "copy", "create") and not second.slots and second.confidence < 0.9:
        return True
    if first.action in ("delete", "edit") and "new" not in first.slots | second.slots and _A_THING.match(second.text):
        # "Take the tea and the rice off the list."
        return True
    if (first.action, second.action) == ("code", "append") and "file" not in second.slots:
        return True
    if first.action == second.action == "shell" and "text" in first.slots and "text" not in second.slots:
        # "Make a branch called x, and switch to it."
        return is_pronoun(second.slots.get("file", "x")) and "checkout" in second.precedents[0].command
    if (first.action, second.action) == ("edit", "fix") and _names_nothing(second):
        return True
    # "…and show me what it prints" asks for nothing more.
    return first.action in ("run", "test", "shell") and second.action in ("read", "run") and _names_nothing(second)


def _names_nothing(intent: Intent) -> bool:
    phrase = intent.slots.get("file", "")
    return is_pronoun(phrase) or bool(re.search("output|result|输出|结果", phrase))
