"""A plan in the making, and the moves that several kinds of request share."""

import re
from pathlib import PurePosixPath

from ..naming import sensible_name
from ..steps import Step
from ..turn import Turn
from ..understanding.finder import Finder, written_name
from ..understanding.intent import Intent
from .locating import Locator

_WHOLE_NAME = re.compile(r"\b(?:Docker|Make)file\b")
_FORMAT = re.compile(
    r"(?:\b(?:as|in) (?:an? )?|[成为] ?)(?:(?P<markdown>markdown|md)|(?:plain )?text|txt)(?![a-z])"
    r"(?: file| ?文件| ?格式)?",
    re.I,
)
_IN_A_FOLDER = re.compile(
    r"\b(?:in|inside|under|into) (?:the |my )?([\w./-]+)|在 ?([\w./-]+?) ?(?:文件夹|目录|[里下中])", re.IGNORECASE
)
_IN_THERE = re.compile(r"\b(?:in|inside) (?:it|there)\b|在里[面头]|在那里", re.IGNORECASE)
_IN_THAT_FOLDER = re.compile(
    r"\b(?:in|inside) (?:there\b|th(?:at|e) new folder|that folder|the folder (?:you|we|I)\b)"
    r"|(?:那个|新建?的?)(?:文件夹|目录)[里下中]",
    re.IGNORECASE,
)
BESIDE_IT = re.compile(
    r"\b(?:same (?:folder|place|directory)|next to it|beside it|alongside)|同一个?(?:文件夹|目录)|旁边", re.I
)


class Draft:
    def __init__(self, turn: Turn, finder: Finder) -> None:
        self.turn = turn
        self.finder = finder
        self.files = Locator(turn, finder)
        self.steps: list[Step] = []

    @property
    def last(self) -> Step | None:
        return self.steps[-1] if self.steps else None

    @property
    def has_result(self) -> bool:
        """Whether the next step will have a result to work on."""
        if self.last:
            return self.last.tool not in ("append_file", "edit_file", "move_file", "copy_file")
        return bool(self.turn.focus.text)

    def add(self, tool: str, intent: Intent, **arguments: object) -> Step:
        self.steps.append(Step(tool, arguments, intent.order, intent.slots))
        return self.steps[-1]

    def talk(self, intent: Intent) -> None:
        self.add("reply", intent).brief = intent.text

    async def material(self, intent: Intent) -> str | None:
        """Plans to read the file that the intent is about, if there is one."""
        if "pasted" in intent.slots:
            return None
        path = await self.files.named(intent)
        if not path and "text" not in intent.slots and (not self.has_result or self._is_about_the_file(intent)):
            path = self.finder.current
        if not path:
            return None
        last = self.last
        if last and last.arguments.get("path") == path and last.tool in ("read_file", "create_file"):
            last.feeds = last.tool == "read_file"
        elif last or not self.turn.turn_back_to(path):
            self.add("list_files" if self.files.is_folder(path) else "read_file", intent, path=path).feeds = True
        return path

    def looks_up_detail(self, intent: Intent) -> bool:
        """Plans to have the model pick the words to write out of the last result, if they are only hinted at."""
        if detail := intent.slots.get("detail"):
            self.add("answer", intent).brief = f"What is meant by “{detail}”? Give only that, in a few words."
        return bool(detail)

    def _is_about_the_file(self, intent: Intent) -> bool:
        """After a question about a file, "it" is still the file, and not the answer."""
        last = self.turn.session.thread.last_work
        return not self.steps and intent.action != "save" and bool(last and last.action == "ask")

    def is_own_draft(self, path: str) -> bool:
        return "revise_draft" in self.turn.allowed and self.turn.session.root / path in self.turn.session.drafts

    def new_path(self, intent: Intent, about: str, suffix: str) -> str:
        """Where new content goes. With no name given, it gets one from what it is `about`."""
        path = self.files.destination(intent)
        if not written_name(intent.order) and (form := _FORMAT.search(intent.order)):
            path, suffix = None if path and path in form[0] else path, ".md" if form["markdown"] else ".txt"
        if not path and (name := written_name(intent.order)) and not self.finder.exact(name):
            path = name
        path = path or next(iter(_WHOLE_NAME.findall(intent.order)), None)
        if path and "/" not in path and (folder := self.folder_named(intent, path)):
            path = f"{folder}/{path}"
        if not path or self.files.is_folder(path):
            folder = f"{path.rstrip('/')}/" if path else ""
            return folder + sensible_name(about, suffix, lambda name: self.files.exists(folder + name))
        # Makefile and LICENSE are whole names.
        is_bare = "." not in PurePosixPath(path).name and not re.search(r"\wfile$|^[A-Z]+$", path)
        if is_bare and intent.action == "save" and len(found := self.finder.mentioned(path)) == 1:
            return found[0]
        return path + suffix if is_bare and not self.files.exists(path) else path

    def folder_named(self, intent: Intent, name: str) -> str | None:
        order = intent.order.replace(intent.slots.get("text") or "\0", " ")
        current = self.finder.current
        if _IN_THERE.search(order) and current and self.files.is_folder(current):
            return current
        if _IN_THAT_FOLDER.search(order) and (folder := self.files.last_folder()):
            return folder
        if BESIDE_IT.search(order) and "/" in current:
            return current.rpartition("/")[0]
        said = (english or chinese for english, chinese in _IN_A_FOLDER.findall(order))
        return next((folder for folder in said if folder != name and self.files.is_folder(folder)), None)

    def write(self, intent: Intent, path: str, *, replace: bool) -> Step:
        if not self.files.exists(path):
            tool = "create_file"
        elif not replace:
            tool = "append_file"
        else:
            tool = "revise_draft" if self.is_own_draft(path) else "write_file"
        self.files.expect(path)
        return self.add(tool, intent, path=path)
