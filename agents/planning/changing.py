"""Plans for changing files that are there."""

import asyncio
import re
from dataclasses import replace
from pathlib import PurePosixPath

from ..abilities.literal_edits import REMOVAL
from ..abilities.passages import names_a_part
from ..naming import code_language, free_name
from ..project import is_test, test_of
from ..thread import Question
from ..understanding.finder import FOLDER_WORD, is_pronoun, written_name
from ..understanding.intent import Intent
from ..understanding.peeking import is_a_letter
from .draft import BESIDE_IT, Draft
from .lists import take_for_an_item
from .renaming import SYMBOL, renames_a_symbol
from .talk import TO_DO, changes_a_to_do, remember
from .writing import code, names_a_place, reworks_unsaved_text

_DESCRIBES_CODE = re.compile("function|method|comment|函数|方法|注释", re.IGNORECASE)
_A_NEW_TEST = re.compile(
    r"\b(?:add|write|create|needs?|want|like|give it) (?:an?|another|some)(?: \w+)? tests?\b|[加写补].{0,6}测试",
    re.IGNORECASE,
)
_EMPTIES = re.compile(r"\b(?:clear|empty)\b(?! out| away| (?:file|folder|director))|清空", re.IGNORECASE)
_AFTER_THE_END = re.compile(r"\b(?:p\.? ?s|postscript|append|bottom|end|under|below|after)\b|末尾|最后", re.I)
_AS_WRITTEN = re.compile(r"[=(){}<>:：;#\"“'`\n]|\bimport\b")
_RENAME = re.compile(r"renam|\bcall|\bname|改名|命名|改成|改为|叫", re.IGNORECASE)


async def append(draft: Draft, intent: Intent) -> None:
    if intent.slots.get("text") == "":
        raise Question(draft.turn.phrase("what_text"), intent, "text")
    if reworks_unsaved_text(draft, intent):
        return None
    text, phrase = intent.slots.get("text", ""), intent.slots.get("file", "")
    if written_name(phrase) == phrase and not draft.finder.exact(phrase) and not draft.finder.similar(phrase):
        intent.slots["file"] = draft.new_path(replace(intent, slots=intent.slots | {"to": phrase}), text, "")
        draft.files.expect(intent.slots["file"])
    elif text and TO_DO.search(phrase) and not await draft.finder.find(phrase):
        return await remember(draft, intent)
    path = await draft.files.file(intent)
    if draft.looks_up_detail(intent):
        text = ""
    elif code_language(path) not in ("", "ini") and not is_pronoun(text) and not _AS_WRITTEN.search(intent.text):
        # Plain words at the end of a program would break it.
        return await edit(draft, Intent("edit", intent.text, {"file": path}))
    elif (code_language(path) and _DESCRIBES_CODE.search(intent.order)) or names_a_place(intent):
        return await edit(draft, intent)
    elif text and not is_pronoun(text) and await _goes_before_a_sign_off(draft, path):
        return await edit(draft, replace(intent, slots=intent.slots | {"at_the_end": ""}))
    if is_pronoun(text) and not _has_something_to_add(draft, path):
        remembered = draft.last.arguments["text"] if draft.last and draft.last.tool == "remember" else ""
        if not (text := remembered.removeprefix("to ") or draft.turn.focus.item):
            raise Question(draft.turn.phrase("what_text"), intent, "text")
        intent.slots["text"] = text
    draft.add("append_file", intent, path=path).words = "" if is_pronoun(text) else text


async def _goes_before_a_sign_off(draft: Draft, path: str) -> bool:
    may_edit = draft.is_own_draft(path) or "edit_file" in draft.turn.allowed
    if not may_edit or draft.steps or _AFTER_THE_END.search(draft.turn.text):
        return False
    return await asyncio.to_thread(is_a_letter, draft.finder.root, path)


def _has_something_to_add(draft: Draft, path: str) -> bool:
    """A file's own text is not, and neither is an answer about it."""
    if draft.last:
        return draft.has_result and draft.last.tool != "remember"
    is_about_it = draft.turn.focus.file == path and (
        draft.turn.focus.source or draft.turn.session.thread.past.action == "ask"
    )
    return draft.has_result and not is_about_it


async def edit(draft: Draft, intent: Intent) -> None:
    if reworks_unsaved_text(draft, intent):
        return None
    if await changes_a_to_do(draft, intent) or await renames_a_symbol(draft, intent):
        return None
    if "new" not in intent.slots and "text" not in intent.slots:
        await take_for_an_item(draft, intent)
    name = intent.slots.get("file", "")
    is_new = written_name(name) == name and not (draft.files.exists(name) or draft.finder.exact(name))
    if is_new and code_language(name) and not draft.finder.similar(name) and not REMOVAL.search(intent.order):
        # Putting something in a file that is not there yet is writing it.
        return await code(draft, Intent("code", intent.text, {"to": name}))
    path = await draft.files.file(intent)
    if (
        _A_NEW_TEST.search(intent.order)
        and path.endswith(".py")
        and not is_test(path)
        and not written_name(intent.order)
    ):
        if not (tests := test_of(path, draft.finder.names)):
            return await code(draft, Intent("code", f"{intent.order} Write the tests for {path}", {}))
        draft.files.expect(path := tests)
    draft.add("revise_draft" if draft.is_own_draft(path) else "edit_file", intent, path=path).brief = intent.text


async def move(draft: Draft, intent: Intent) -> None:
    if await renames_a_symbol(draft, intent):
        return None
    phrase = intent.slots.get("file", "")
    if re.fullmatch(SYMBOL, phrase) and not draft.finder.mentioned(phrase) and "to" in intent.slots:
        # Renaming a function is an edit.
        return await edit(draft, Intent("edit", intent.text, {"old": phrase, "new": intent.slots["to"]}))
    sources = await draft.files.files(intent)
    for source in sources:
        if not (destination := _destination(draft, intent, PurePosixPath(source), into=len(sources) > 1)):
            raise Question(draft.turn.phrase("where_to"), intent, "to")
        draft.add("move_file", intent, source=source, destination=destination)
        is_into = draft.files.is_folder(destination)
        draft.files.expect(f"{destination}/{PurePosixPath(source).name}" if is_into else destination)


async def copy(draft: Draft, intent: Intent) -> None:
    sources = await draft.files.files(intent)
    for source in sources:
        destination = _destination(draft, intent, PurePosixPath(source), into=len(sources) > 1)
        destination = destination or free_name(f"{source}.bak", draft.files.exists)
        draft.add("copy_file", intent, source=source, destination=destination)
        if not draft.files.is_folder(destination):
            draft.files.expect(destination)


def _destination(draft: Draft, intent: Intent, source: PurePosixPath, *, into: bool) -> str | None:
    name = draft.files.destination(intent)
    if not name or "/" in name or draft.files.is_folder(name):
        return name
    if into or (FOLDER_WORD.search(intent.order) and "." not in name and not draft.files.is_folder(str(source))):
        return f"{name}/{source.name}"
    name += "" if "." in name else source.suffix
    # A file that is only given a new name stays in its folder.
    return str(source.parent / name) if _RENAME.search(intent.order) or BESIDE_IT.search(intent.order) else name


async def delete(draft: Draft, intent: Intent) -> None:
    if await changes_a_to_do(draft, intent):
        return None
    if names_a_part(intent.order) or _EMPTIES.search(intent.order) or await take_for_an_item(draft, intent):
        return await edit(draft, intent)
    for path in await draft.files.files(intent):
        draft.add("delete_file", intent, path=path)


async def mkdir(draft: Draft, intent: Intent) -> None:
    if not (path := draft.files.destination(intent)):
        raise Question(draft.turn.phrase("where_to"), intent, "to")
    if "/" not in path and (parent := draft.folder_named(intent, path)):
        path = f"{parent}/{path}"
    draft.add("make_folder", intent, path=path)
    draft.files.expect(path, is_folder=True)


async def undo(draft: Draft, intent: Intent) -> None:
    draft.add("undo", intent)
