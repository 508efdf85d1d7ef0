"""Settles which file each intent means, or asks."""

import asyncio
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from ..phrases import as_code, as_text
from ..thread import Question
from ..turn import Turn
from ..understanding.finder import Finder, is_pronoun, is_vague, written_name
from ..understanding.intent import Intent
from ..understanding.keywords import keywords
from ..understanding.peeking import defining_files
from ..understanding.pointing import BY_ORDER, EARLIER, OTHER, by_order
from ..understanding.situation import WRITING

_MOST_CHOICES = 6
_MOST_AT_ONCE = 12
_COPY = re.compile(r"\bcopy\b|副本", re.IGNORECASE)
_LATEST = re.compile(r"latest|newest|most recent|最新|最近", re.IGNORECASE)
_POINTING = re.compile("|".join(p.pattern for p in (BY_ORDER, EARLIER, OTHER, _COPY)) + r"|\btwo\b", re.IGNORECASE)
EXCEPTION = re.compile(
    r"\b(?:but|except|apart from|other than|keep|leave|not|(?:only|still) (?:need|want))\b|除了|保留|留着|留下|但", re.I
)
EVERY = re.compile(r"\b(?:all|both|every|each)\b|所有|全部|都", re.IGNORECASE)
_THERE = ("it", "there", "in there", "over there", "that folder", "里面", "里头", "进去", "那里")
_INTO_IT = re.compile(r"\bin(?:to)? (?:it|there)\b|进去|到里[面头]", re.IGNORECASE)
_WHAT_WAS_WRITTEN = re.compile(r"^(?:the|that|this|my|your) (?:draft|text|wording)$|草稿$|稿子$", re.IGNORECASE)
A_TEXT = re.compile(r"(?:the|that|this) (?:note|letter|message|e-?mail|poem|notice|memo|story|summary)", re.I)
_LEAVES_A_TEXT = (*WRITING, "save", "create", "move", "copy", "mkdir")
_IN_ANOTHER = re.compile(r"\b(?:in|on) (the (?:original|copy|other one))\b(?! [a-z])", re.IGNORECASE)
_A_FOLDER = re.compile(r"\w+(?= (?:folder|directory)\b)", re.IGNORECASE)
_NOUN = r"(?!(?:too|as|to|into|in|and|please|instead|now|for|then)\b)[a-z]+"
_THAT_FOLDER = re.compile(r"\b(?:that|the new) (?:folder|directory)|那个(?:文件夹|目录)", re.IGNORECASE)
_A_REASON = re.compile(r"\b(?:only|because|since|as|I|we)\b|只|因为|[我别不]", re.IGNORECASE)
_HERE = re.compile(r"\b(?:here|this|current|project|repo|workspace)\b|当前|这[里儿个]|项目", re.IGNORECASE)


class Locator:
    """Follows a request step by step, so that "it" can be a file that an earlier step will make."""

    def __init__(self, turn: Turn, finder: Finder) -> None:
        self._turn = turn
        self.finder = finder
        self.named_so_far: list[str] = []
        self._planned: list[str] = []
        self._planned_folders: list[str] = []

    def expect(self, path: str, *, is_folder: bool = False) -> None:
        self._planned.append(path)
        self._planned_folders += [path] * is_folder
        self.finder.current = path

    def exists(self, path: str) -> bool:
        return path in self._planned or os.path.lexists(self.finder.root / path)

    def is_folder(self, path: str) -> bool:
        return path in self._planned_folders or os.path.isdir(self.finder.root / path)

    async def named(self, intent: Intent) -> str | None:
        """The file that the intent names. None if it names none, or only says "it"."""
        found = await self._candidates(intent)
        if len(found) > 1:
            found = self._singled_out(found, intent) or found
        if len(found) > 1:
            raise self._which(intent, found)
        if found:
            self.finder.current = found[0]
            self.named_so_far.append(found[0])
        return found[0] if found else None

    def _singled_out(self, paths: list[str], intent: Intent) -> list[str]:
        """Those that other words of the request point to, such as the name of their folder."""
        request = self._turn.text[:400]
        if intent.action in ("delete", "move"):
            # "Delete the report, I only need the final one": a later clause may name what is to stay.
            request = re.split("[,，;；]", intent.order[:400])[0]
        if EXCEPTION.search(request) or len(self._turn.intents) > 2 or _A_REASON.search(request):
            return []
        for slot in ("to", "text", "new"):
            request = request.replace(intent.slots.get(slot) or "\0", " ")
        words = {path: keywords(path.rpartition(".")[0]) for path in paths[:_MOST_AT_ONCE]}
        telling = keywords(request) - set[str].intersection(*words.values())
        return [path for path in words if words[path] & telling] if len(paths) == len(words) else []

    async def several(self, intent: Intent) -> list[str]:
        """The files in "a.txt and b.txt" or "all the logs". Empty unless there is more than one."""
        phrase = intent.slots.get("file", "")
        if "\n" in phrase:
            return phrase.split("\n")
        if exception := EXCEPTION.search(intent.order):
            # What is to be spared must never be taken for the target.
            wanted = self.finder.mentioned(intent.order[: exception.start()])
            if len(wanted) != 1 or EVERY.search(intent.order) or "everything" in intent.order.lower():
                spared = intent.order[exception.end() :]
                is_misread = exception[0].startswith(("only", "still")) and not is_pronoun(phrase) and phrase in spared
                if is_misread or self.finder.mentioned(spared):
                    raise Question(self._turn.phrase("list_them"), intent, "file")
            elif phrase not in self.finder.names.files or phrase in intent.order[exception.end() :]:
                intent.slots["file"] = wanted[0]
            return []
        found = self.finder.listed(intent.order)
        if not found and EVERY.search(intent.order):
            found = self.finder.by_words(phrase)
        return found if 1 < len(found) <= _MOST_AT_ONCE else []

    async def _candidates(self, intent: Intent) -> list[str]:
        finder, phrase = self.finder, _bare(intent.slots.get("file", ""))
        phrase = phrase or next(iter(_IN_ANOTHER.findall(intent.order[:400])), "")
        # The tagger may leave the pointing word out of the phrase, or the noun after it.
        if noun := _POINTING.search(phrase) and re.search(rf"{re.escape(phrase)}( {_NOUN})", intent.order):
            phrase += noun[1] if _POINTING.fullmatch(phrase.rpartition(" ")[2]) else ""
        lead = (
            intent.order.partition(phrase or "\0")[0][-4:] if not (phrase.isascii() or _POINTING.search(phrase)) else ""
        )
        if not finder.exact(phrase) and (found := self._pointed_at(lead + phrase)):
            return found
        if is_pronoun(phrase) and f"@{phrase}" not in intent.order:
            found = finder.mentioned(self._words_that_may_name(intent, phrase))
            if not found and not self._planned and len(listed := self._last_listed()) == 1:
                return listed
            return found or ([] if phrase else await self._defining(intent))
        is_in_hand = A_TEXT.fullmatch(phrase) and self._turn.session.thread.past.action in _LEAVES_A_TEXT
        if (is_in_hand or _WHAT_WAS_WRITTEN.search(phrase)) and not finder.mentioned(phrase):
            return []
        found = self._among_planned(phrase) or await finder.find(phrase)
        if len(found) > 1 and _LATEST.search(intent.order):
            return [max(found, key=lambda path: ((finder.root / path).lstat().st_mtime // 60, path))]
        if not found and not written_name(phrase):
            found = finder.mentioned(intent.order) or finder.by_words(phrase, folders=True)
            found = found or await self._defining(intent)
        return found or self._ask_for(intent, phrase)

    def _pointed_at(self, phrase: str) -> list[str]:
        """The files that "the other one", "the first list" or "the original" may be."""
        current = self.finder.current
        came_up = list(dict.fromkeys(reversed([*self._turn.focus.files, *self.named_so_far, *self._planned])))
        others = [path for path in came_up if path != current and self.exists(path) and not self.is_folder(path)]
        noun = _POINTING.sub(" ", phrase)
        if noun == phrase or (not OTHER.search(phrase) and self.finder.mentioned(phrase)):
            return []
        if not is_vague(noun):
            # "The other invoice" can only be an invoice.
            named = replace(self.finder, current="").by_words(noun)
            return [path for path in named if path != current] if OTHER.search(phrase) else []
        if BY_ORDER.search(phrase):
            return by_order(phrase, self._last_listed() or [*others[:1], current] * bool(others))
        if EARLIER.search(phrase):
            return others[:1]
        if _COPY.search(phrase):
            last = self._turn.session.thread.last_work
            return self._planned[-1:] or [current] * bool(last and last.action == "copy")
        if not current or not OTHER.search(phrase):
            return []
        suffix = PurePosixPath(current).suffix
        # A file that has just been moved has its siblings where it was.
        for pool in (others, *map(self.finder.siblings, came_up[:2])):
            if alike := [path for path in pool if PurePosixPath(path).suffix == suffix and path != current]:
                return alike[:1] if pool is others else alike
        return others[:1]

    def _words_that_may_name(self, intent: Intent, pronoun: str) -> str:
        words = intent.order
        for slot in ("to", "text", "new", "old", *["key"] * bool(self.finder.current)):
            words = words.replace(intent.slots.get(slot, "\0"), " ")
        if pronoun and self.finder.current and not written_name(words):
            # "It" is the current file, unless an earlier clause has just named another.
            return " ".join(re.split(r"[,，。]|\. ", words.partition(pronoun)[0])[:-1])
        return words

    async def _defining(self, intent: Intent) -> list[str]:
        """A function or a setting stands for the file that defines it."""
        if intent.action not in ("edit", "explain", "ask", "fix", "read"):
            return []
        found = await asyncio.to_thread(defining_files, intent, self.finder.root, self.finder.names)
        return [self.finder.current] if self.finder.current in found else found

    def _last_listed(self) -> list[str]:
        """The files in the last listing or search, in the order shown."""
        focus = self._turn.focus
        lines = focus.text[:5000].splitlines() if focus.from_tool and not focus.source else []
        found = [self.finder.exact(line.partition(":")[0].strip()) for line in lines if line.strip()]
        return list(dict.fromkeys(paths[0] for paths in found if len(paths) == 1 and not os.path.isabs(paths[0])))

    async def file(self, intent: Intent) -> str:
        if path := await self.named(intent):
            return path
        if A_TEXT.fullmatch(intent.slots.get("file", "")) and self.is_folder(self.finder.current or "\0"):
            # A folder that was just made for it is not the note.
            self.finder.current = next((p for p in reversed(self._turn.focus.files) if not self.is_folder(p)), "")
        if self.finder.current:
            return self.finder.current
        raise Question(self._turn.phrase("which_file"), intent, "file")

    async def files(self, intent: Intent) -> list[str]:
        return await self.several(intent) or [await self.file(intent)]

    async def folder(self, intent: Intent) -> str:
        phrase = _bare(intent.slots.get("file", ""))
        if is_pronoun(phrase):
            if named := self._folder_in(intent.order):
                return named
            if _THAT_FOLDER.search(intent.order) and (folder := self.last_folder()):
                return folder
            is_meant = phrase == "it" or (phrase and self.is_folder(self.finder.current or "\0"))
            return self.finder.current if is_meant and self.exists(self.finder.current or "\0") else "."
        found = self._among_planned(phrase) or self.finder.exact(phrase) or self.finder.by_words(phrase, folders=True)
        if not found and _HERE.search(phrase):
            return "."
        if len(found) == 1:
            return found[0]
        return await self.file(intent)

    def _folder_in(self, words: str) -> str | None:
        return next((path for path in self.finder.names.folders[:500] if _says(words, path.rpartition("/")[2])), None)

    def last_folder(self) -> str | None:
        came_up = (self._turn.focus.listed, *self._turn.focus.files, *self._planned_folders)
        return next((path for path in reversed(came_up) if path and self.is_folder(path)), None)

    def destination(self, intent: Intent) -> str | None:
        """A new name, or a folder that is there."""
        name = _bare(intent.slots.get("to", ""))
        if not name:
            return self.last_folder() if _INTO_IT.search(intent.order) else None
        if name.lower() in _THERE:
            return (
                self._folder_in(" ".join(_A_FOLDER.findall(intent.order)))
                or self.last_folder()
                or self.finder.current
                or None
            )
        folders = [] if written_name(name) or self.exists(name) else self.finder.by_words(name, folders=True)
        return folders[0] if len(folders) == 1 and folders[0].rpartition("/")[2].lower() in name.lower() else name

    def _among_planned(self, phrase: str) -> list[str]:
        if phrase in self._planned:
            return [phrase]
        if written_name(phrase) or not self._planned:
            return []
        return self.finder.by_words(phrase, among=self._planned)[-1:] if not self.finder.mentioned(phrase) else []

    def _ask_for(self, intent: Intent, phrase: str) -> list[str]:
        if written_name(phrase) and (similar := self.finder.similar(phrase)):
            message = self._turn.phrase("did_you_mean", name=as_code(phrase), names=self._listed(similar))
            raise Question(message, intent, "file", similar)
        raise Question(self._turn.phrase("no_such_file", name=f"“{as_text(phrase)}”"), intent, "file")

    def _which(self, intent: Intent, found: list[str]) -> Question:
        return Question(self._turn.phrase("which_one", names=self._listed(found)), intent, "file", found)

    def _listed(self, paths: Sequence[str]) -> str:
        names = [*map(as_code, paths[:_MOST_CHOICES]), *(["…"] if len(paths) > _MOST_CHOICES else [])]
        comma, last = ("、", " 还是 ") if self._turn.chinese else (", ", " or ")
        return last.join(filter(None, [comma.join(names[:-1]), names[-1]]))


def _says(request: str, name: str) -> bool:
    is_common = name.lower() in ("files", "project", "folder", "here", "list")
    return not is_common and bool(re.search(rf"(?<![a-z]){re.escape(name)}(?![a-z])", request, re.IGNORECASE))


def _bare(name: str) -> str:
    return name.strip(" \"'“”‘’`").removeprefix("@")
