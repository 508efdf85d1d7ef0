"""Settles which file each intent means, or asks."""

import os
import re
from collections.abc import Sequence

from ..phrases import as_code, as_text
from ..thread import Question
from ..turn import Turn
from ..understanding.finder import Finder, is_pronoun, written_name
from ..understanding.intent import Intent

_MOST_CHOICES = 6
_ORDINALS = ("first|former|第一|前", "second|第二", "third|第三", "fourth|第四", "fifth|第五", "sixth|第六")
_YES = re.compile(r"(?:yes|yeah|yep|right|correct|sure|ok|okay|that one|是的?|对的?|嗯|好的?|没错)\W*$", re.IGNORECASE)
_ORIGINAL = re.compile("original|原", re.IGNORECASE)
_HERE = re.compile(r"\b(?:here|this|current|project|repo|workspace)\b|当前|这[里儿个]|项目", re.IGNORECASE)


class Locator:
    """Follows a request step by step, so that "it" can be a file that an earlier step will make."""

    def __init__(self, turn: Turn, finder: Finder) -> None:
        self._turn = turn
        self.finder = finder
        self._named: list[str] = []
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
        phrase = _bare(intent.slots.get("file", ""))
        if self._planned and _ORIGINAL.search(phrase):
            found = self._named[-1:]
        elif is_pronoun(phrase) and f"@{phrase}" not in intent.order:
            rest = intent.order
            for slot in ("to", "text", "new", "old"):
                rest = rest.replace(intent.slots.get(slot, "\0"), " ")
            # "It" is the current file, unless an earlier clause has just named another.
            if phrase and self.finder.current and not written_name(rest):
                rest = (
                    re.split(r"[,，.。](?=[^,，.。]*$)", rest.partition(phrase)[0])[0]
                    if re.search("[,，]", rest)
                    else ""
                )
            found = self.finder.mentioned(rest)
        elif planned := self._among_planned(phrase):
            found = planned
        elif not (found := await self.finder.find(phrase)):
            found = self.finder.mentioned(intent.text) if not written_name(phrase) else []
            found = found or self.finder.by_words(phrase, folders=True) or self._ask_for(intent, phrase)
        if len(found) > 1:
            raise self._which(intent, found)
        if found:
            self.finder.current = found[0]
            self._named.append(found[0])
        return found[0] if found else None

    async def file(self, intent: Intent) -> str:
        if path := await self.named(intent) or self.finder.current:
            return path
        raise Question(self._turn.phrase("which_file"), intent, "file")

    async def folder(self, intent: Intent) -> str:
        phrase = _bare(intent.slots.get("file", ""))
        if is_pronoun(phrase):
            return self.finder.current if phrase and self.is_folder(self.finder.current or "\0") else "."
        found = self._among_planned(phrase) or self.finder.exact(phrase) or self.finder.by_words(phrase, folders=True)
        if not found and _HERE.search(phrase):
            return "."
        if len(found) == 1:
            return found[0]
        return await self.file(intent)

    def destination(self, intent: Intent) -> str | None:
        """A new name, or a folder that is there."""
        name = _bare(intent.slots.get("to", ""))
        if not name:
            return None
        if name.lower() in ("it", "there", "里面", "里头"):
            return next(reversed(self._planned_folders), self.finder.current or None)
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


async def answer_to(question: Question, text: str, finder: Finder) -> str | None:
    """The missing argument, if the text could be one."""
    text = text.strip().rstrip(".。!！")
    if question.slot != "file":
        return text
    choices = question.choices
    if len(choices) == 1 and _YES.match(text):
        return choices[0]
    found = finder.exact(_bare(text)) or finder.by_words(text, among=choices)
    if len(found) != 1 and choices:
        by_order = zip([*_ORDINALS[: len(choices)], "last|latter|后"], [*choices[:6], choices[-1]], strict=True)
        found = [path for words, path in by_order if re.search(words, text, re.IGNORECASE)][:1]
        found = found or await finder.by_meaning(text, among=choices)
    return found[0] if len(found) == 1 else None


def _bare(name: str) -> str:
    return name.strip(" \"'“”‘’`").removeprefix("@")
