"""The names that the user has put right in a transcript, kept so that they are not misheard again."""

import difflib
import json
import logging
import re
import secrets
from collections.abc import Callable, Iterator
from pathlib import Path

from filelock import FileLock

from ..core import folders
from ..core.settings import Settings
from ..core.text import HAN, TITLES
from .lexicon import Lexicon, split_extension
from .likeness import letters, likeness

_KEPT = 500
# The least likeness between a name and its mishearing.
_MISHEARD = 60
_WORD = re.compile(rf"[{HAN}]|[A-Za-z0-9]+(?:[_/.'-]+[A-Za-z0-9]+)*")
_WRITTEN_AS_CODE = re.compile(r"\w[_/.]\w|[a-z][A-Z]")

log = logging.getLogger(__name__)


class Corrections:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._names: dict[str, str] | None = None

    @property
    def names(self) -> dict[str, str]:
        """The name that is meant by each thing heard, oldest first."""
        if self._names is None:
            try:
                self._names = _stored()
            except (OSError, ValueError) as error:
                log.warning("Could not read the corrected names: %s", error)
                self._names = {}
        return self._names

    def learn(self, heard: str, corrected: str, lexicon: Lexicon, is_common: Callable[[str], bool]) -> None:
        """Remember each name that was put in place of words that sound like it. Any other change is one of mind."""
        found = {
            said: name
            for said, name in _replacements(heard, corrected)
            if _is_a_name(name, corrected)
            and _sounds_like(said, name)
            and not (is_common(said) or is_common(name) or _exists(said, lexicon))
        }
        self._names = self.names | found
        if found and not self._settings.private:
            try:
                _store(found)
            except OSError as error:
                log.warning("Could not store a corrected name: %s", error)


def _replacements(heard: str, corrected: str) -> Iterator[tuple[str, str]]:
    old, new = list(_WORD.finditer(heard)), list(_WORD.finditer(corrected))
    changes = difflib.SequenceMatcher(None, [word[0].lower() for word in old], [word[0].lower() for word in new])
    for change, start, end, new_start, new_end in changes.get_opcodes():
        if change == "replace":
            name = corrected[new[new_start].start() : new[new_end - 1].end()]
            if " " not in name:
                yield heard[old[start].start() : old[end - 1].end()], name


def _is_a_name(name: str, sentence: str) -> bool:
    if not name.isascii():
        return len(name) > 1
    # A capital at the start of a sentence shows nothing.
    proper = name[0].isupper() and re.search(rf"(?:[^.?!] +|\b(?:{TITLES})\. *|[{HAN}]){re.escape(name)}", sentence)
    return bool(proper or _WRITTEN_AS_CODE.search(name))


def _sounds_like(said: str, name: str) -> bool:
    first, second = letters(said), letters(name)
    if len(first) < 4 or re.findall(r"\d", first) != re.findall(r"\d", second):
        return False
    # Pinyin has so few syllables that near misses are other words.
    if not (said.isascii() or name.isascii()):
        return first == second
    # "Cats.txt" is no more like "dogs.txt" for its ending.
    (first_stem, first_ending), (second_stem, second_ending) = split_extension(said), split_extension(name)
    if first_ending and second_ending:
        return first_ending == second_ending and likeness(letters(first_stem), letters(second_stem)) >= _MISHEARD
    return likeness(first, second) >= _MISHEARD


def _exists(said: str, lexicon: Lexicon) -> bool:
    is_file = any(path == said or path.endswith(f"/{said}") for path in lexicon.names.files)
    return is_file or said in lexicon.bare.exact(letters(said))


def _file() -> Path:
    return folders.data() / "corrections.json"


def _stored() -> dict[str, str]:
    try:
        return {str(said): str(name) for said, name in json.loads(_file().read_bytes()).items()}
    except FileNotFoundError:
        return {}
    except AttributeError as error:
        raise ValueError("It is not a JSON object.") from error


def _store(found: dict[str, str]) -> None:
    with FileLock(_file().with_suffix(".lock")):
        try:
            stored = _stored()
        except ValueError:
            # People edit this file, and one slip must not cost them the rest.
            _file().rename(_file().with_suffix(f".invalid-{secrets.token_hex(4)}.json"))
            stored = {}
        draft = _file().with_suffix(".draft")
        draft.touch(mode=0o600)
        kept = dict(list((stored | found).items())[-_KEPT:])
        draft.write_text(json.dumps(kept, ensure_ascii=False, indent=1), encoding="utf-8")
        draft.replace(_file())
