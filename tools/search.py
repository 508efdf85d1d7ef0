"""The tool that searches names and contents."""

import fnmatch
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..core.errors import DeadlineError, SaysoError
from .base import Action, Context, Result, Terms, tool
from .disk import read_bytes, read_once
from .index import Entry, walk
from .paths import one_line, readable, require_existing, shown
from .protected import is_secret
from .reading import read_action
from .textfiles import MAX_TEXT_BYTES, UTF16_MARKS, decode, is_binary
from .wording import counted

MAX_RESULTS = 200
MAX_QUERY = 1000
SEARCH_SECONDS = 30
_EXCERPT = 100
# Most files are smaller.
_FIRST_READ = 64 * 1024


@dataclass
class _Reading:
    """One way to read the query, and what it has found."""

    content: re.Pattern[str]
    name: re.Pattern[str]
    is_glob: bool = False
    results: list[str] = field(default_factory=list[str])

    def look(self, path: str, is_folder: bool, text: str) -> None:
        if self.name.search(path.rpartition("/")[2]) or ("/" in self.name.pattern and self.name.search(path)):
            self.results.append(one_line(path) + "/" * is_folder)
        number, position = 1, 0
        while len(self.results) <= MAX_RESULTS and (found := self.content.search(text, position)):
            number += text.count("\n", position, found.start())
            start = max(text.rfind("\n", 0, found.start()) + 1, found.start() - _EXCERPT)
            end = text.find("\n", found.start())
            end = len(text) if end < 0 else end
            self.results.append(f"{one_line(path)}:{number}: {text[start : min(end, found.end() + _EXCERPT)].strip()}")
            number, position = number + 1, end + 1


@tool(changes=False)
def search_files(context: Context, query: str, path: str = ".") -> Action:
    """Find text in the names and contents of files, or names that match a pattern such as *.md."""
    if not query.strip() or len(query) > MAX_QUERY:
        raise SaysoError(f"A search needs between 1 and {MAX_QUERY:,} characters.", "Say what to look for.")
    target = readable(context.root, path)
    require_existing(context.root, target)
    place = "the workspace" if target == context.root else shown(context.root, target)

    def read(terms: Terms) -> Result:
        results, is_whole = _search(context.root, target, query, terms)
        if len(results) > MAX_RESULTS:
            summary = f"Found more than {MAX_RESULTS} results for “{query}”; these are the first"
        else:
            summary = f"Found {counted(len(results), 'result')} for “{query}”"
            summary += "" if is_whole else f" in the part of {place} that there was time for"
        return Result(summary, "".join(f"{line}\n" for line in results[:MAX_RESULTS]))

    return read_action(context, target, f"Search {place} for “{one_line(query)}”", read)


def _search(root: Path, target: Path, query: str, terms: Terms) -> tuple[list[str], bool]:
    """The results of the most literal reading that has any, and whether every file was seen."""
    readings = _readings(query)
    # Whichever reading matches, the file's bytes hold these words.
    clues = re.findall(b"[a-z0-9]+", query.encode("ascii", "replace").lower())
    folder = target if target.is_dir() else target.parent
    prefix = "" if folder == root else f"{shown(root, folder)}/"
    base = os.path.join(folder, "")
    deadline = time.monotonic() + SEARCH_SECONDS
    is_whole = False
    with suppress(DeadlineError):
        for path, is_folder, is_regular in _entries(target):
            if terms.stop.is_set() or time.monotonic() > deadline or len(readings[0].results) > MAX_RESULTS:
                break
            file = base + path
            text = _text(file, clues, query.isascii()) if is_regular else ""
            if text and folder == target and is_secret(Path(file)):
                text = ""
            path = prefix + path
            for reading in readings:
                # Most paths match nowhere, and one call rules them out.
                if text or reading.is_glob or reading.name.search(path):
                    reading.look(path, is_folder, text)
        else:
            is_whole = True
    return readings[0].results or readings[-1].results, is_whole


def _readings(query: str) -> list[_Reading]:
    literal = re.compile(re.escape(query), re.IGNORECASE)
    if not {"*", "?"}.isdisjoint(query):
        glob = fnmatch.translate(query.removeprefix("**/"))
        return [_Reading(literal, re.compile(rf"\A{glob}", re.IGNORECASE), is_glob=True)]
    readings = [_Reading(literal, literal)]
    # Spoken, load_user, loadUser and load-user are all "load user".
    if len(words := re.findall(r"[^\W_]+", query)) > 1:
        spoken = re.compile("[-_. ]{0,2}".join(words), re.IGNORECASE)
        readings.append(_Reading(spoken, spoken))
    return readings


def _entries(target: Path) -> Iterator[Entry]:
    return walk(target) if target.is_dir() else iter([Entry(target.name, False, target.is_file())])


def _text(file: str, clues: list[bytes], is_query_ascii: bool) -> str:
    """The file's text, or nothing where it cannot match. Most files are ruled out without being decoded."""
    try:
        if len(data := read_once(file, _FIRST_READ)) == _FIRST_READ:
            if is_binary(data) or os.lstat(file).st_size > MAX_TEXT_BYTES:
                return ""
            data = read_bytes(file, MAX_TEXT_BYTES)
    except OSError:
        return ""
    may_match = (is_query_ascii or not data.isascii()) and all(map(data.lower().__contains__, clues))
    if not (may_match or data.startswith(UTF16_MARKS)):
        return ""
    decoded = decode(data)
    return decoded.text if decoded else ""
