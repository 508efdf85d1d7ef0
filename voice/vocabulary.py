"""The words to expect: the workspace's names, the user's own list, and what they have corrected."""

import difflib
import itertools
import json
import logging
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from filelock import FileLock

from ..core import folders
from ..core.events import ApprovalRequested, Event, WorkspaceChanged
from ..core.names import Names
from ..core.settings import Settings
from ..core.text import HAN
from .lexicon import Lexicon, Shelf
from .likeness import letters, likeness
from .resolving import Resolver

# A bare list of names makes Whisper glue the verb to the name, so the first few are shown in sentences.
_SENTENCES = ("Show me {}.", "What is in {}?", "Read {}.", "Delete {}.", "Run {}.", "Copy {}.", "Summarize {}.")
# After an example of "Create a", Whisper hears "Create hello.py" as "Create a low.py".
_ENDING = "Make a file named notes.md and save it to todo.txt. Create hello.py that prints hello world, and run it."
_JARGON = "git, grep, mkdir, chmod, pytest, md5, CSV, JSON"
_ENDING_IN_CHINESE = "新建 hello.py，然后 commit 一下 README。"
# In characters, for each kind of name. Every token of the prompt costs time.
_OWN_ROOM, _FILE_ROOM, _OTHER_ROOM = 100, 240, 50
_RECENT = 4
_LEARNED = 500
_MISHEARD = 50
_WORD = re.compile(rf"[{HAN}]|[A-Za-z0-9]+(?:[_/.'-]+[A-Za-z0-9]+)*")

log = logging.getLogger(__name__)


class Vocabulary:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._names: Names | None = None
        self._lexicon = Lexicon(Names())
        self._recent: list[str] = []
        self._learned: dict[str, str] | None = None

    def know(self, names: Names) -> Callable[[], None]:
        """Returns the work of indexing these names, which blocks and may run in any thread."""
        self._names = names

        def index() -> None:
            if vars(names) != vars(self._lexicon.names):
                lexicon = Lexicon(names)
                if self._names is names:
                    self._lexicon = lexicon

        return index

    def observe(self, event: Event) -> None:
        if isinstance(event, ApprovalRequested) and isinstance(path := event.arguments.get("path"), str):
            self._recent = list(dict.fromkeys([path, *self._recent]))[:_RECENT]
        elif isinstance(event, WorkspaceChanged):
            self._recent = []

    def hints(self, language: str) -> str:
        """A prompt that shows Whisper how these names are written."""
        names, chinese = self._lexicon.names, language == "zh"
        own = _fitting([*self._settings.words, *reversed(self._corrections().values())], _OWN_ROOM, chinese)
        if self._names is None or language not in ("en", "zh"):
            return f"{', '.join(own)}." if own else ""
        files = _fitting(itertools.chain(self._recent, names.files), _FILE_ROOM, chinese)
        branches = [branch for branch in names.branches if not branch.isalpha()]
        symbols = (symbol for symbol in names.symbols if not (symbol.isalpha() and symbol.islower()))
        others = [name for kind in (names.folders, symbols, branches) for name in _fitting(kind, _OTHER_ROOM, chinese)]
        if chinese:
            return f"{'、'.join([*others, *files, *own])}。{_ENDING_IN_CHINESE}"
        listed = ", ".join([_JARGON, *others, *files[len(_SENTENCES) :], *own])
        return " ".join([f"{listed}.", *map(str.format, _SENTENCES, files), _ENDING]).strip()

    def resolve(self, text: str) -> tuple[str, dict[str, str]]:
        corrections = self._corrections()
        words = [*corrections.values(), *self._settings.words]
        own = Shelf([*corrections.items(), *zip(words, words, strict=True)])
        return Resolver(self._lexicon, own).resolve(text)

    def learn(self, heard: str, corrected: str) -> None:
        """Remember each name that was put in place of words that sound like it."""
        found = {said: name for said, name in _replacements(heard, corrected) if self._was_misheard(said, name)}
        if not found:
            return
        self._learned = self._corrections() | found
        if self._settings.private:
            return
        try:
            with FileLock(_file().with_suffix(".lock")):
                draft = _file().with_suffix(".draft")
                draft.touch(mode=0o600)
                kept = dict(list((_stored() | found).items())[-_LEARNED:])
                draft.write_text(json.dumps(kept, ensure_ascii=False, indent=1), encoding="utf-8")
                draft.replace(_file())
        except OSError as error:
            log.warning("Could not store a corrected name: %s", error)

    def _was_misheard(self, said: str, name: str) -> bool:
        if likeness(letters(said), letters(name)) < _MISHEARD or said in self._lexicon.bare.exact(letters(said)):
            return False
        # Another number, or one real file for another, is a change of mind.
        if re.sub(r"\d", "", said) == re.sub(r"\d", "", name):
            return False
        if any(path == said or path.endswith(f"/{said}") for path in self._lexicon.names.files):
            return False
        if not name.isascii():
            return len(name) > 1 and len(said) > 1
        return said.lower() != name.lower() and bool(re.search(r"\w[_/.-]\w|[A-Z]", name)) and len(said) > 3

    def _corrections(self) -> dict[str, str]:
        if self._learned is None:
            self._learned = _stored()
        return self._learned


def _file() -> Path:
    return folders.data() / "corrections.json"


def _stored() -> dict[str, str]:
    try:
        return {str(said): str(name) for said, name in json.loads(_file().read_bytes()).items()}
    except (OSError, ValueError, AttributeError):
        return {}


def _replacements(heard: str, corrected: str) -> Iterable[tuple[str, str]]:
    old, new = list(_WORD.finditer(heard)), list(_WORD.finditer(corrected))
    changes = difflib.SequenceMatcher(None, [word[0].lower() for word in old], [word[0].lower() for word in new])
    for change, start, end, new_start, new_end in changes.get_opcodes():
        if change == "replace":
            name = corrected[new[new_start].start() : new[new_end - 1].end()]
            if " " not in name:
                yield heard[old[start].start() : old[end - 1].end()], name


def _fitting(names: Iterable[str], room: int, chinese: bool) -> list[str]:
    chosen: list[str] = []
    for name in itertools.islice(names, 200):
        size = len(name.encode())
        if size <= min(room, 40) and name not in chosen and not name.startswith(".") and (chinese or name.isascii()):
            chosen.append(name)
            room -= size
    return chosen
