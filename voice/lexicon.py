"""Names, indexed by how they sound."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterable

from rapidfuzz import fuzz, process

from ..core.names import Names
from ..core.text import HAN
from .likeness import letters, likeness

_CLEAR_LEAD = 4
_CANDIDATES = 20
# The words of more names than this would be most of the language.
_TOPICAL_NAMES = 500
_WORD = re.compile(f"[A-Z]?[a-z]{{3,}}|[{HAN}]{{2,}}")


class Shelf:
    """Names of one kind, each filed under the way it is said."""

    def __init__(self, entries: Iterable[tuple[str, str]] = ()) -> None:
        self._names: defaultdict[str, list[str]] = defaultdict(list)
        for said, name in entries:
            self.add(letters(said), name)

    def add(self, key: str, name: str) -> None:
        if key and name not in self._names[key][-1:]:
            self._names[key].append(name)

    def extend(self, other: "Shelf") -> None:
        """Put its names after these. Its lists are shared, since there may be very many, so add nothing afterwards."""
        both = {key: list(dict.fromkeys(names + other.exact(key))) for key, names in self._names.items()}
        self._names.update(other._names)
        self._names.update(both)

    def exact(self, key: str) -> list[str]:
        return self._names.get(key, [])

    def nearest(self, key: str) -> tuple[float, str]:
        """The one name that is most alike, and how alike. Names that differ in a number are never alike."""
        near = process.extract(key, self._names.keys(), scorer=fuzz.ratio, limit=_CANDIDATES, score_cutoff=55)
        numbers = re.findall(r"\d", key)
        scores = [(likeness(key, other), other) for other, _, _ in near if re.findall(r"\d", other) == numbers]
        (second, _), (best, other) = sorted([(0, ""), (0, ""), *scores])[-2:]
        return (best, self._names[other][0]) if best - second >= _CLEAR_LEAD else (0, "")


class _Paths:
    """The part of a lexicon that is slow to build."""

    def __init__(self, names: Names) -> None:
        # Files by extension: under their own names, and under their paths.
        self.files: defaultdict[str, Shelf] = defaultdict(Shelf)
        self.paths: defaultdict[str, Shelf] = defaultdict(Shelf)
        # The folders that hold a file of each name.
        self.homes: defaultdict[str, list[str]] = defaultdict(list)
        self.bare = Shelf()
        self.folders = Shelf()
        key_of = functools.cache(letters)
        for path in names.folders:
            for name in (path.rpartition("/")[2], path):
                self.bare.add(key_of(name), name)
                self.folders.add(key_of(name), name)
        for path in names.files:
            folder, _, name = path.rpartition("/")
            stem, extension = split_extension(name)
            self.files[extension].add(key_of(stem), name)
            self.bare.add(key_of(stem), name)
            if folder:
                self.homes[name].append(folder)
                self.paths[extension].add(key_of(folder) + key_of(stem), path)
                self.bare.add(key_of(folder) + key_of(stem), path)


class Lexicon:
    def __init__(self, names: Names, earlier: "Lexicon | None" = None) -> None:
        """If the `earlier` one has the same paths, their index is shared."""
        self.names = names
        nearest = (name for kind in (names.files, names.symbols, names.branches) for name in kind[:_TOPICAL_NAMES])
        # The words that names are made of, as in "the ferry notes" for ferry-times.md.
        self.words = {word.lower() for name in nearest for word in _WORD.findall(name)}
        same = earlier and (earlier.names.files, earlier.names.folders) == (names.files, names.folders)
        self._index: _Paths = earlier._index if earlier and same else _Paths(names)
        self.files, self.paths = self._index.files, self._index.paths
        self.homes, self.folders = self._index.homes, self._index.folders
        # What is said with no extension: symbols, branches, folders and the stems of files.
        self.bare = Shelf((name, name) for name in (*names.symbols, *names.branches))
        self.bare.extend(self._index.bare)


def split_extension(name: str) -> tuple[str, str]:
    stem, _, extension = name.rpartition(".")
    return (stem, extension.lower()) if stem and re.fullmatch(r"[A-Za-z][A-Za-z0-9]{0,5}", extension) else (name, "")
