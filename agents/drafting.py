"""Turns intents into steps, with no model. What only a model can supply is left for when the step runs."""

import re
from collections.abc import Awaitable, Callable
from pathlib import PurePosixPath

from .abilities.commands import known_command, similar_requests
from .abilities.passages import names_a_part
from .abilities.remembering import fact_in
from .locating import Locator
from .naming import code_language, code_suffix, free_name, sensible_name
from .phrases import as_code
from .project import argument, command_to_run, command_to_test
from .steps import Step, Stop
from .thread import Question
from .turn import Turn
from .understanding.finder import Finder, is_pronoun, written_name
from .understanding.intent import Intent

_OVERWRITE = re.compile(r"overwrit|replac|覆盖|替换", re.IGNORECASE)
_UNSAVED = re.compile(r"(?:don['’]?t|not|no need to|without) sav|just show|不[用要]?保?存|别保?存", re.IGNORECASE)
_SAVED = re.compile(r"\bsave\b|\b(?:in|into|to) a (?:new )?file\b|保存|存[起下成到]", re.IGNORECASE)
_TO_DO = re.compile(r"to-? ?do|reminder|待办|提醒", re.IGNORECASE)


class Drafter:
    def __init__(self, turn: Turn, finder: Finder) -> None:
        self._turn = turn
        self._files = Locator(turn, finder)
        self._steps: list[Step] = []

    async def draft(self, intents: list[Intent]) -> list[Step]:
        """Raises Question when the request lacks something."""
        for intent in intents:
            method: Callable[[Intent], Awaitable[None]] = getattr(self, f"_{intent.action}")
            await method(intent)
        return self._steps

    def _add(self, tool: str, intent: Intent, **arguments: object) -> Step:
        self._steps.append(Step(tool, arguments, intent.text.partition("\n")[0], intent.slots))
        return self._steps[-1]

    # Talk and memory

    async def _chat(self, intent: Intent) -> None:
        self._add("reply", intent).brief = intent.text

    async def _recall(self, intent: Intent) -> None:
        self._add("recall", intent)

    async def _remember(self, intent: Intent) -> None:
        self._add("remember", intent, text=fact_in(intent.text, intent.slots.get("text", "")))

    async def _forget(self, intent: Intent) -> None:
        self._add("forget", intent, about=intent.slots.get("text", ""))

    async def _persona(self, intent: Intent) -> None:
        keys = {"me": "user", "you": "name", "tone": "tone"}
        said = {key: intent.slots[slot] for slot, key in keys.items() if slot in intent.slots}
        self._add("persona" if said else "reply", intent, **said)

    # Looking

    async def _list(self, intent: Intent) -> None:
        path = await self._files.folder(intent)
        is_file = (self._turn.session.root / path).is_file()
        self._add("read_file" if is_file else "list_files", intent, path=path)

    async def _read(self, intent: Intent) -> None:
        path = await self._files.file(intent)
        if self._files.is_folder(path):
            self._add("list_files", intent, path=path)
        elif names_a_part(intent.text):
            self._add("read_file", intent, path=path).feeds = True
            self._add("quote", intent)
        else:
            self._add("read_file", intent, path=path)

    async def _search(self, intent: Intent) -> None:
        if "text" not in intent.slots:
            raise Question(self._turn.phrase("what_search"), intent, "text")
        phrase, finder = intent.slots.get("file", ""), self._files.finder
        places = finder.exact(phrase) or finder.by_words(phrase, folders=True) or finder.by_words(phrase)
        self._add("search_files", intent, query=intent.slots["text"], path=places[0] if len(places) == 1 else ".")

    async def _ask(self, intent: Intent) -> None:
        if not await self._material(intent) and not self._has_result():
            readme = self._files.finder.by_words("readme")[:1]
            if await self._turn.session.memory.recall(intent.text, asked=False, limit=1):
                return await self._recall(intent)
            if not readme:
                return await self._chat(intent)
            self._add("read_file", intent, path=readme[0]).feeds = True
        self._add("answer", intent)

    async def _open(self, intent: Intent) -> None:
        self._add("open_item", intent, target=intent.slots.get("text") or await self._files.file(intent))

    async def _web(self, intent: Intent) -> None:
        address = re.search(r"https?://[!-~]+[\w/]", intent.text)
        if ("fetch_page" if address else "web_search") not in self._turn.session.tools:
            raise Stop(self._turn.phrase("web_off"))
        if address:
            self._add("fetch_page", intent, url=address[0]).feeds = True
        else:
            self._add("web_search", intent, query=intent.slots.get("text", intent.text)).feeds = True
        self._add("answer", intent)

    # Prose

    async def _prose(self, intent: Intent) -> None:
        path = await self._material(intent)
        inline = "text" in intent.slots and not path
        if not (path or inline or self._has_result()):
            return await self._chat(intent)
        if intent.action not in self._turn.allowed and not path and "to" not in intent.slots and inline:
            # Asking how a phrase is said is conversation, in any role.
            return await self._chat(intent)
        self._add(intent.action, intent, **({"text": intent.slots["text"]} if inline else {}))
        if "to" in intent.slots or _SAVED.search(intent.text):
            await self._save(intent)

    _summarize = _explain = _translate = _prose

    async def _rewrite(self, intent: Intent) -> None:
        path = None if "text" in intent.slots else await self._files.named(intent) or self._current_if_held()
        if path and intent.action not in self._turn.allowed and "to" not in intent.slots:
            return await self._edit(intent)
        await self._prose(intent)
        if path and self._is_draft(path) and self._steps[-1].tool == "rewrite":
            self._add("revise_draft", intent, path=path)

    async def _compose(self, intent: Intent) -> None:
        if code_language(self._files.destination(intent) or ""):
            return await self._code(intent)
        self._add("compose", intent)
        if "to" in intent.slots or (_SAVED.search(intent.text) and not _UNSAVED.search(intent.text)):
            await self._save(intent)

    async def _material(self, intent: Intent) -> str | None:
        """Plans to read the file that the intent is about, if there is one."""
        if "pasted" in intent.slots:
            return None
        path = await self._files.named(intent)
        if not path and "text" not in intent.slots and not self._has_result():
            path = self._files.finder.current
        if not path:
            return None
        last = self._steps[-1] if self._steps else None
        if last and last.arguments.get("path") == path and last.tool in ("read_file", "create_file"):
            last.feeds = last.tool == "read_file"
        elif last or not self._turn.has_read(path):
            self._add("list_files" if self._files.is_folder(path) else "read_file", intent, path=path).feeds = True
        return path

    def _has_result(self) -> bool:
        if self._steps:
            return self._steps[-1].tool not in ("append_file", "edit_file", "move_file", "copy_file")
        return bool(self._turn.focus.text)

    def _current_if_held(self) -> str | None:
        return self._turn.focus.source[0] if self._turn.focus.source and not self._steps else None

    def _is_draft(self, path: str) -> bool:
        return "revise_draft" in self._turn.allowed and self._turn.session.root / path in self._turn.session.drafts

    # Files

    async def _create(self, intent: Intent) -> None:
        text = intent.slots.get("text", "")
        path = self._new_path(intent, text, ".txt")
        if text and code_language(path) not in ("", "ini") and not re.search(r"[=(){}<>:;#]", text):
            return await self._code(intent)
        self._write(intent, path, replace=True).arguments["content"] = text and text.rstrip("\n") + "\n"

    async def _code(self, intent: Intent) -> None:
        if _UNSAVED.search(intent.text):
            self._add("write_code", intent)
            return
        path = self._new_path(intent, intent.text, code_suffix(intent.text))
        if self._files.exists(path) and re.search("function|method|class|函数|方法|类", intent.text):
            self._add("edit_file", intent, path=path)
            self._files.expect(path)
        else:
            self._write(intent, path, replace=True).writes_code = True

    async def _save(self, intent: Intent) -> None:
        last = self._steps[-1] if self._steps else None
        if last and last.tool in ("create_file", "write_file") and "to" not in last.slots:
            # "Write a script, and save it as x.py" is one step.
            if "to" in intent.slots:
                path = self._new_path(intent, "", PurePosixPath(last.arguments["path"]).suffix)
                self._steps.pop()
                step = self._write(intent, path, replace=True)
                step.brief, step.writes_code = last.brief, last.writes_code
                step.arguments = last.arguments | step.arguments
            return
        if intent.action == "save" and names_a_part(intent.text):
            await self._material(intent)
        if not self._has_result():
            raise Stop(self._turn.phrase("nothing_to_use"))
        if last and last.tool not in ("append_file", "create_file"):
            last.feeds = True
        focus = self._turn.focus
        if last and last.tool in ("summarize", "translate"):
            about = f"{PurePosixPath(self._files.finder.current).stem} {last.tool.replace('summarize', 'summary')}"
        else:
            about = last.brief if last else focus.text
        suffix = ".py" if not last and focus.code and focus.code in focus.text else ".txt"
        path = self._new_path(intent, about.replace("translate", "translation"), suffix)
        step = self._write(intent, path, replace=bool(_OVERWRITE.search(intent.text)) or self._is_draft(path))
        step.brief = intent.text if intent.action == "save" else ""

    def _new_path(self, intent: Intent, about: str, suffix: str) -> str:
        path = self._files.destination(intent)
        if not path and (name := written_name(intent.text)) and not self._files.finder.exact(name):
            path = name
        if not path or self._files.is_folder(path):
            folder = f"{path.rstrip('/')}/" if path else ""
            return folder + sensible_name(about, suffix, lambda name: self._files.exists(folder + name))
        is_bare = "." not in PurePosixPath(path).name and not re.search(r"file$|^[A-Z]+$", path)
        if is_bare and len(found := self._files.finder.mentioned(path)) == 1 and intent.action == "save":
            return found[0]
        return path + suffix if is_bare and not self._files.exists(path) else path

    def _write(self, intent: Intent, path: str, *, replace: bool) -> Step:
        if not self._files.exists(path):
            tool = "create_file"
        elif not replace:
            tool = "append_file"
        else:
            tool = "revise_draft" if self._is_draft(path) else "write_file"
        self._files.expect(path)
        return self._add(tool, intent, path=path)

    async def _append(self, intent: Intent) -> None:
        text, phrase = intent.slots.get("text", ""), intent.slots.get("file", "")
        if written_name(phrase) and not self._files.finder.exact(phrase) and not self._files.finder.similar(phrase):
            self._files.expect(phrase)
        elif text and _TO_DO.search(phrase) and not await self._files.finder.find(phrase):
            return await self._remember(intent)
        path = await self._files.file(intent)
        if text and code_language(path) and re.search("function|method|comment|函数|方法|注释", text):
            return await self._edit(intent)
        if not text and not self._has_result():
            raise Question(self._turn.phrase("what_text"), intent, "text")
        self._add("append_file", intent, path=path, **({} if is_pronoun(text) else {"content": f"{text}\n"}))

    async def _edit(self, intent: Intent) -> None:
        path = await self._files.file(intent)
        self._add("revise_draft" if self._is_draft(path) else "edit_file", intent, path=path)

    async def _move(self, intent: Intent) -> None:
        source = PurePosixPath(await self._files.file(intent))
        destination = self._files.destination(intent)
        if not destination and intent.action == "move":
            raise Question(self._turn.phrase("where_to"), intent, "to")
        if not destination:
            destination = free_name(f"{source}.bak", self._files.exists)
        elif not self._files.exists(destination) and "/" not in destination:
            if re.search(r"\b(?:folder|directory)\b|文件夹|目录", intent.text) and not self._files.is_folder(
                str(source)
            ):
                destination = f"{destination}/{source.name}" if "." not in destination else destination
            elif not re.search(r"\b(?:move|put)\b|移|挪|放", intent.text, re.IGNORECASE):
                # A new name stays in the old folder, and keeps the old extension unless it has one.
                destination = str(source.parent / destination) + ("" if "." in destination else source.suffix)
        self._add(f"{intent.action}_file", intent, source=str(source), destination=destination)
        if intent.action == "move":
            self._files.expect(destination if "." in destination else f"{destination}/{source.name}")

    _copy = _move

    async def _delete(self, intent: Intent) -> None:
        for path in self._files.finder.listed(intent.text) or [await self._files.file(intent)]:
            self._add("delete_file", intent, path=path)

    async def _mkdir(self, intent: Intent) -> None:
        if not (path := self._files.destination(intent)):
            raise Question(self._turn.phrase("where_to"), intent, "to")
        self._add("make_folder", intent, path=path)
        self._files.expect(path)

    async def _undo(self, intent: Intent) -> None:
        self._add("undo", intent)

    # Commands

    async def _run(self, intent: Intent) -> None:
        focus = self._turn.focus
        is_unsaved = not self._steps and focus.code and focus.code in focus.text and not focus.source
        if is_unsaved and is_pronoun(intent.slots.get("file", "")):
            self._add("run_snippet", intent, code=focus.code)
            return
        path = await self._files.file(intent)
        if not (command := command_to_run(self._turn.session.root, path)):
            raise Stop(self._turn.phrase("cannot_run", name=as_code(path)))
        just_written = any(step.writes_code for step in self._steps)
        self._add(
            "run_command", intent, command=f"{command} {intent.slots.get('text', '')}".strip()
        ).mend = just_written

    async def _test(self, intent: Intent) -> None:
        session, found = self._turn.session, self._files.finder.exact(intent.slots.get("file", ""))
        if not (command := command_to_test(session.root, session.names, *found[:1])):
            raise Stop(self._turn.phrase("no_tests"))
        self._add("run_command", intent, command=command)

    async def _fix(self, intent: Intent) -> None:
        session = self._turn.session
        about_tests = re.search("test|测试", intent.text, re.IGNORECASE)
        if not about_tests and (self._steps or len(intent.text) > 50):
            return await self._edit(intent)
        path = "" if about_tests else await self._files.named(intent) or self._files.finder.current
        command = (
            "" if about_tests else self._turn.focus.failed_command or (path and command_to_run(session.root, path))
        )
        if not (command := command or command_to_test(session.root, session.names)):
            return await self._edit(intent)
        self._add("run_command", intent, command=command).mend = True

    async def _shell(self, intent: Intent) -> None:
        finder, phrase = self._files.finder, intent.slots.get("file", "")
        if re.search(r"folder|directory|project|文件夹|目录|项目", phrase):
            intent.slots["path"] = argument(await self._files.folder(intent))
        elif "command" not in intent.slots:
            found = ([finder.current] if is_pronoun(phrase) else await finder.find(phrase)) if phrase else []
            if found := [*filter(None, found)] or finder.mentioned(intent.text):
                intent.slots["path"] = argument(found[0] if len(found) == 1 else await self._files.file(intent))
        step = self._add("run_command", intent)
        if command := known_command(intent):
            step.arguments["command"] = command
        else:
            step.precedents, step.mend = similar_requests(intent), True

    async def _snippet(self, intent: Intent) -> None:
        self._add("run_snippet", intent).mend = True
