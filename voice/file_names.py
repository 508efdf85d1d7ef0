"""Which file is meant by something that was heard with an extension."""

import re

from .lexicon import Lexicon, Shelf, split_extension
from .likeness import letters, likeness
from .spelling import COMMON_EXTENSIONS, SMALL_WORDS, VERBS

_ALIKE = 78
VERY_ALIKE = 86

_FIRST_NAME = re.compile(r"^[\w./-]+\.\w+", re.ASCII)
_KEEP_CAPITALS = ("README", "CHANGELOG", "LICENSE", "CONTRIBUTING")


class FileNames:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self.extensions = [extension for extension in lexicon.files if extension]

    def same(self, heard: str, naming: bool) -> str:
        """The file that sounds just the same. While `naming`, it must be spelled the same too, if it was spelled."""
        stem, extension = split_extension(heard)
        key = letters(stem)
        names = self._shelf(extension).exact(key) or self._lexicon.paths.get(extension, Shelf()).exact(key)
        name = closest_spelling(heard, names) if names else ""
        return name if not naming or " " in heard or name.casefold() == heard.casefold() else ""

    def similar(self, heard: str) -> tuple[float, str]:
        """The file that sounds most like it and how alike, or no name."""
        if " " in heard and heard.split()[0].lower() in VERBS | SMALL_WORDS:
            return 0, ""
        folder, _, last = heard.rpartition("/")
        stem, extension = split_extension(last)
        key, shelf = letters(stem), self._shelf(extension)
        score, name = (99, closest_spelling(last, shelf.exact(key))) if shelf.exact(key) else shelf.nearest(key)
        if not name or not _could_be_misheard(key, letters(split_extension(name)[0]), last.isascii()) or " " in folder:
            return 0, ""
        return score, self._path(folder, name) if folder else name

    def new(self, heard: str, makes_folder: bool) -> str:
        """A name that is no file's yet, in lower case; empty if it does not look like a file's name at all."""
        folder, slash, name = heard.rpartition("/")
        stem, extension = split_extension(name)
        if extension not in (*COMMON_EXTENSIONS, *self.extensions):
            return ""
        stem = stem if stem in _KEEP_CAPITALS or extension == "java" else stem.lower()
        return f"{folder and self._folder(folder, makes_folder)}{slash}{stem}.{extension}"

    def unglue(self, text: str) -> str:
        """Whisper writes "Run orders.py" as "runorders.py" now and then."""
        whole = found[0] if (found := _FIRST_NAME.match(text)) else ""
        verb = next((verb for verb in ("showme", *sorted(VERBS)) if whole.lower().startswith(verb)), "")
        rest = whole[len(verb) :]
        name = rest.lstrip("./_-")
        if not verb or "." not in name or whole.lower().startswith("readme") or self.same(whole, naming=False):
            return text
        if self.similar(name)[1] or (verb in ("create", "write") and rest[0] in "./"):
            return f"{'Show me' if verb == 'showme' else whole[: len(verb)]} {name}{text[len(whole) :]}"
        return text

    def _folder(self, heard: str, may_be_new: bool) -> str:
        """The folder of a new file."""
        folders, key = self._lexicon.folders, letters(heard)
        if may_be_new:
            known = [name for name in folders.exact(key) if name.casefold() == heard.casefold()]
        else:
            # A final s is lost before "slash".
            known = folders.exact(key) or folders.exact(f"{key}s")
        return closest_spelling(heard, known) if known else heard.lower()

    def _path(self, folder: str, name: str) -> str:
        """A folder may be said from partway down, or be misheard. A real one that lacks the file is neither."""
        homes = self._lexicon.homes.get(name, [])
        if known := self._lexicon.folders.exact(letters(folder)):
            homes = [home for home in homes if f"/{home}".endswith(f"/{known[0]}")]
        return f"{homes[0]}/{name}" if len(homes) == 1 else ""

    def _shelf(self, extension: str) -> Shelf:
        return self._lexicon.files.get(extension, Shelf())


def closest_spelling(heard: str, names: list[str]) -> str:
    return min(names, key=lambda name: (name != heard, name.lower() != heard.lower(), ("/" in name) != ("/" in heard)))


def _could_be_misheard(heard: str, known: str, english: bool) -> bool:
    """Short names, and tests of different things, differ in few letters, so they must be closer."""
    heard, known = heard.removeprefix("test"), known.removeprefix("test")
    if abs(len(heard) - len(known)) > 1 + len(known) // 10:
        return False
    return likeness(heard, known) >= (_ALIKE if english and min(len(known), len(heard)) > 5 else VERY_ALIKE)
