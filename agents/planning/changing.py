"""Plans for changing files that are there."""

import re
from pathlib import PurePosixPath

from ..abilities.passages import keywords
from ..naming import code_language, free_name
from ..thread import Question
from ..understanding.finder import is_pronoun, written_name
from ..understanding.intent import Intent
from .draft import Draft
from .talk import remember

_TO_DO = re.compile(r"to-? ?do|reminder|待办|提醒", re.IGNORECASE)
_CROSSES_OFF = re.compile(rf"{_TO_DO.pattern}|\b(?:cross|tick|check)\b.*\boff\b|\bdone\b|划掉|[办做]完", re.I)
_DESCRIBES_CODE = re.compile("function|method|comment|函数|方法|注释", re.IGNORECASE)
_FOLDER = re.compile(r"\b(?:folder|directory)\b|文件夹|目录", re.IGNORECASE)
_RENAME = re.compile(r"renam|\bcall|\bname|改名|命名|改成|改为|叫", re.IGNORECASE)


async def append(draft: Draft, intent: Intent) -> None:
    text, phrase = intent.slots.get("text", ""), intent.slots.get("file", "")
    if written_name(phrase) == phrase and not draft.finder.exact(phrase) and not draft.finder.similar(phrase):
        draft.files.expect(phrase)
    elif text and _TO_DO.search(phrase) and not await draft.finder.find(phrase):
        return await remember(draft, intent)
    path = await draft.files.file(intent)
    if code_language(path) and _DESCRIBES_CODE.search(intent.order):
        return await edit(draft, intent)
    if is_pronoun(text) and not draft.has_result:
        raise Question(draft.turn.phrase("what_text"), intent, "text")
    draft.add("append_file", intent, path=path, **({} if is_pronoun(text) else {"content": f"{text}\n"}))


async def _changes_a_to_do(draft: Draft, intent: Intent) -> bool:
    """Plans to cross off or change a remembered to-do, if that is what is meant rather than a file."""
    if not _CROSSES_OFF.search(intent.order) or written_name(intent.order):
        return False
    new = intent.slots.get("new", "")
    about = intent.order.replace(new or "\0", " ")
    found = await draft.turn.session.memory.search(about, 1, "todo")
    if (
        not found
        or not keywords(found[0].text) & keywords(_CROSSES_OFF.sub(" ", about))
        or draft.finder.mentioned(about)
    ):
        return False
    draft.add("forget", intent, about=found[0].text).feeds = bool(new)
    if new:
        draft.add("remember", intent, text=new, kind="todo")
    return True


async def edit(draft: Draft, intent: Intent) -> None:
    if await _changes_a_to_do(draft, intent):
        return
    path = await draft.files.file(intent)
    draft.add("revise_draft" if draft.is_own_draft(path) else "edit_file", intent, path=path).brief = intent.text


async def move(draft: Draft, intent: Intent) -> None:
    source = await draft.files.file(intent)
    if not (destination := _destination(draft, intent, PurePosixPath(source))):
        raise Question(draft.turn.phrase("where_to"), intent, "to")
    draft.add("move_file", intent, source=source, destination=destination)
    is_into = draft.files.is_folder(destination)
    draft.files.expect(f"{destination}/{PurePosixPath(source).name}" if is_into else destination)


async def copy(draft: Draft, intent: Intent) -> None:
    source = await draft.files.file(intent)
    destination = _destination(draft, intent, PurePosixPath(source)) or free_name(f"{source}.bak", draft.files.exists)
    draft.add("copy_file", intent, source=source, destination=destination)
    if not draft.files.is_folder(destination):
        draft.files.expect(destination)


def _destination(draft: Draft, intent: Intent, source: PurePosixPath) -> str | None:
    name = draft.files.destination(intent)
    if not name or "/" in name or draft.files.is_folder(name):
        return name
    if _FOLDER.search(intent.order) and "." not in name and not draft.files.is_folder(str(source)):
        return f"{name}/{source.name}"
    name += "" if "." in name else source.suffix
    # A file that is only given a new name stays in its folder.
    return str(source.parent / name) if intent.action == "move" and _RENAME.search(intent.order) else name


async def delete(draft: Draft, intent: Intent) -> None:
    if await _changes_a_to_do(draft, intent):
        return
    for path in draft.finder.listed(intent.order) or [await draft.files.file(intent)]:
        draft.add("delete_file", intent, path=path)


async def mkdir(draft: Draft, intent: Intent) -> None:
    if not (path := draft.files.destination(intent)):
        raise Question(draft.turn.phrase("where_to"), intent, "to")
    draft.add("make_folder", intent, path=path)
    draft.files.expect(path, is_folder=True)


async def undo(draft: Draft, intent: Intent) -> None:
    draft.add("undo", intent)
