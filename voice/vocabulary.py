"""The words to expect: the workspace's names, the user's own list and corrections, and how requests are put."""

import itertools
import threading
from collections.abc import Callable, Iterable

from ..core.events import ApprovalRequested, Event, ModesChanged, WorkspaceChanged
from ..core.names import Names
from ..core.settings import Settings
from .corrections import Corrections
from .lexicon import Lexicon, Shelf, split_extension
from .phrasing import Phrasing
from .proper_names import ProperNames
from .reads import Reads
from .resolving import Resolver
from .short_names import resolve_short_names

# A bare list of names makes Whisper glue the verb to the name, so the first few are shown in sentences.
_SENTENCES = ("Show me {}.", "What is in {}?", "Read {}.", "Delete {}.", "Run {}.", "Copy {}.", "Summarize {}.")
# After an example of "Create a", Whisper hears "Create hello.py" as "Create a low.py".
_ENDING = "Make a file named notes.md and save it to todo.txt. Create hello.py that prints hello world, and run it."
_JARGON = "git branch, grep, mkdir, chmod, pytest, md5, CSV, JSON"
_SENTENCES_IN_CHINESE = ("读一下{}。", "在{}里加一条。", "总结一下{}。", "把{}的第一行复制一下。", "{}里写了什么？")
_ENDING_IN_CHINESE = "这个文件夹里有哪些文件？新建 hello.py，然后 commit 一下 README。"
# In characters, for each kind of name. Every token of the prompt costs time.
_OWN_ROOM, _FILE_ROOM, _OTHER_ROOM, _READ_ROOM = 100, 240, 50, 40
_RECENT = 4
# How much the usual phrasing counts beside the sound.
_PHRASING_WEIGHT = 0.2

# Gives sentences such as people say to Sayso.
Examples = Callable[[], Iterable[str]]


class Vocabulary:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._names: Names | None = None
        self._lexicon = Lexicon(Names())
        self._phrasing: Phrasing | None = None
        self._indexing = threading.Lock()
        self._dictating = False
        self._recent: list[str] = []
        self._reads = Reads()
        self._just_read = ProperNames()
        self._corrections = Corrections(settings)

    def know(self, names: Names, requests: Examples | None = None) -> Callable[[], None]:
        """Returns the work of indexing these, which blocks and may run in any thread. `requests` is asked only once."""
        self._names = names

        def index() -> None:
            with self._indexing:
                # Newer names may have come during the wait.
                latest = self._names or names
                if vars(latest) != vars(self._lexicon.names):
                    self._lexicon = Lexicon(latest, self._lexicon)
                if requests and not self._phrasing:
                    self._phrasing = Phrasing(requests())

        return index

    def observe(self, event: Event) -> None:
        if (read := self._reads.finished_by(event)) and read.path:
            self._just_read = ProperNames(read.text)
        elif isinstance(event, ApprovalRequested) and isinstance(path := event.arguments.get("path"), str):
            self._recent = list(dict.fromkeys([path, *self._recent]))[:_RECENT]
        elif isinstance(event, WorkspaceChanged):
            self._recent, self._just_read = [], ProperNames()
        elif isinstance(event, ModesChanged):
            self._dictating = event.dictate is not None

    def hints(self, language: str, is_common: Callable[[str], bool] = lambda _: False) -> str:
        """A prompt that shows Whisper how these names are written."""
        names, chinese = self._lexicon.names, language == "zh"
        own = _fitting([*self._settings.words, *reversed(self._corrections.names.values())], _OWN_ROOM, chinese)
        own += _fitting((name for name in self._just_read.rare(is_common) if name not in own), _READ_ROOM, chinese)
        if self._names is None or language not in ("en", "zh"):
            return f"{', '.join(own)}." if own else ""
        files = _fitting(itertools.chain(self._recent, names.files), _FILE_ROOM, chinese)
        branches = [branch for branch in names.branches if not branch.isalpha()]
        symbols = (symbol for symbol in names.symbols if not (symbol.isalpha() and symbol.islower()))
        others = [name for kind in (names.folders, symbols, branches) for name in _fitting(kind, _OTHER_ROOM, chinese)]
        if chinese:
            return _in_chinese(others, files, own)
        listed = ", ".join([_JARGON, *others, *files[len(_SENTENCES) :], *own])
        return " ".join([f"{listed}.", *map(str.format, _SENTENCES, files), _ENDING]).strip()

    def plausibility(self, text: str) -> float:
        """What to add to the log odds that Whisper gives this text. Dictation is not put as requests are."""
        if self._dictating or not self._phrasing:
            return 0
        text = self.resolve(text)[0]
        # Only words that stand alone: a new name must not be drawn toward one that exists.
        topical = self._lexicon.words & {word.rstrip(".,?!") for word in text.lower().split()}
        # The phrasing model takes Chinese a character at a time.
        topical.update(*(word for word in self._lexicon.words if not word.isascii() and word in text))
        return _PHRASING_WEIGHT * self._phrasing.fluency(text, topical)

    def is_familiar(self, text: str) -> bool:
        return self._phrasing is not None and self._phrasing.has_seen(text)

    def resolve(self, text: str) -> tuple[str, dict[str, str]]:
        """The text with its names as they are written, and the words that became each."""
        corrections = self._corrections.names
        words = [*corrections.values(), *self._settings.words]
        own = Shelf([*corrections.items(), *zip(words, words, strict=True)])
        text, resolved = Resolver(self._lexicon, own, is_prose=self._dictating).resolve(text)
        if self._dictating:
            return text, resolved
        text, short = resolve_short_names(text, self._lexicon)
        return text, resolved | short

    def learn(self, heard: str, corrected: str, is_common: Callable[[str], bool]) -> None:
        """`is_common` tells everyday words, such as Tuesday, from names."""
        self._corrections.learn(heard, corrected, self._lexicon, is_common)


def _in_chinese(others: list[str], files: list[str], own: list[str]) -> str:
    """The first few Chinese names are shown in sentences, as they are said: with no folder or extension."""
    stems = {path: split_extension(path.rpartition("/")[2])[0] for path in files}
    shown = [path for path in files if not stems[path].isascii()][: len(_SENTENCES_IN_CHINESE)]
    listed = "、".join([*others, *(path for path in files if path not in shown), *own])
    sentences = map(str.format, _SENTENCES_IN_CHINESE, map(stems.get, shown))
    return "".join([listed and f"{listed}。", *sentences, _ENDING_IN_CHINESE])


def _fitting(names: Iterable[str], room: int, chinese: bool) -> list[str]:
    chosen: list[str] = []
    for name in itertools.islice(names, 200):
        size = len(name.encode())
        if size <= min(room, 40) and name not in chosen and not name.startswith(".") and (chinese or name.isascii()):
            chosen.append(name)
            room -= size
    return chosen
