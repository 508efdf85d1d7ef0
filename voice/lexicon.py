"""Names, indexed by how they sound."""

import re
from collections import defaultdict
from collections.abc import Iterable

from rapidfuzz import fuzz, process

from ..core.names import Names
from .likeness import letters, likeness

_CLEAR_LEAD = 4
_CANDIDATES = 20


class Shelf:
    """Names of one kind, each filed under the way it is said."""

    def __init__(self, entries: Iterable[tuple[str, str]] = ()) -> None:
        self._names: defaultdict[str, list[str]] = defaultdict(list)
        for said, name in entries:
            self.add(letters(said), name)

    def add(self, key: str, name: str) -> None:
        if key and name not in self._names[key][-1:]:
            self._names[key].append(name)

    def exact(self, key: str) -> list[str]:
        return self._names.get(key, [])

    def nearest(self, key: str) -> tuple[float, str]:
        """The one name that is most alike, and how alike. Names that differ in a number are never alike."""
        near = process.extract(key, self._names.keys(), scorer=fuzz.ratio, limit=_CANDIDATES, score_cutoff=55)
        numbers = re.findall(r"\d", key)
        scores = [(likeness(key, other), other) for other, _, _ in near if re.findall(r"\d", other) == numbers]
        (second, _), (best, other) = sorted([(0, ""), (0, ""), *scores])[-2:]
        return (best, self._names[other][0]) if best - second >= _CLEAR_LEAD else (0, "")


class Lexicon:
    def __init__(self, names: Names) -> None:
        self.names = names
        # By extension: each file under its own name and under its path.
        self.files: defaultdict[str, Shelf] = defaultdict(Shelf)
        # What is said with no extension: symbols, branches, folders and the stems of files.
        self.bare = Shelf((name, name) for name in (*names.symbols, *names.branches))
        self.folders = Shelf()
        folder_keys = {"": ""}
        for path in names.folders:
            folder_keys[path] = letters(path)
            name = path.rpartition("/")[2]
            for shelf in (self.bare, self.folders):
                shelf.add(letters(name), name)
                shelf.add(folder_keys[path], path)
        for path in names.files:
            folder, _, name = path.rpartition("/")
            stem, extension = split_extension(name)
            key = letters(stem)
            path_key = (folder_keys[folder] if folder in folder_keys else letters(folder)) + key
            for shelf in (self.files[extension], self.bare):
                shelf.add(key, name)
                shelf.add(path_key, path)


def split_extension(name: str) -> tuple[str, str]:
    stem, _, extension = name.rpartition(".")
    return (stem, extension.lower()) if stem and re.fullmatch(r"[A-Za-z][A-Za-z0-9]{0,5}", extension) else (name, "")
