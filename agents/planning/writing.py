"""Plans for new text and code, and for saving a result."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from ..abilities.literal_edits import REMOVAL
from ..abilities.passages import names_a_part, without_part
from ..naming import code_language, code_suffix, free_name
from ..phrases import as_code
from ..project import is_test
from ..steps import Stop
from ..understanding.finder import is_pronoun, written_name, written_names
from ..understanding.intent import Intent
from ..understanding.items import things_in
from ..understanding.situation import WRITING
from .draft import Draft
from .locating import A_TEXT

_OVERWRITE = re.compile(r"overwrit|replac|覆盖|替换", re.IGNORECASE)
_UNSAVED = re.compile(r"(?:don['’]?t|not|no need to|without) sav|just show|不[用要]?保?存|别保?存", re.IGNORECASE)
_SAVED = re.compile(r"\bsave\b|\b(?:in|into|to) a (?:new )?file\b|保存|存[起下成到]", re.IGNORECASE)
_ANOTHER = re.compile(r"\b(?:as|copy|new|another|again)\b|另|副本|[成为]", re.IGNORECASE)
_PROSE_PART = re.compile(r"\b(?:add that|sentence|paragraph|verse|saying)\b|[一两][句段]", re.IGNORECASE)
_WORD_FOR_WORD = re.compile(r"\b(?:add that|saying|says)\b|[\"“]", re.IGNORECASE)
_BASED_ON = re.compile(
    r"\b(?:based on|using|from|according to) (?P<what>(?:it|that|this|(?:the|my) \w+|\S+\.\w+)\b(?:(?<=\w{4}) \w+)?)"
    r"|(?:照着|根据|按照|参考)[^，,写]{0,20}",
    re.IGNORECASE,
)
_NOT_AT_THE_END = re.compile(
    r"\b(?:top|start|beginning|before|above|below|mark)\b|\bafter (?!that)|开头|前面(?!那)", re.I
)
_TESTS_FOR = re.compile(r"\btests? (?:for|of)\b|写.{0,6}测试", re.IGNORECASE)
_VERSION_OF = re.compile(r"\b(?:version|summary|overview|digest) of ((?:the |my )?[\w./-]+(?: \w+)?)", re.IGNORECASE)
_DATA = re.compile(r"\b(?:the|my) (?:\w+ ){1,2}(?:file|csv|log|list|spreadsheet|table|data)\b", re.IGNORECASE)
_A_LIST = re.compile(r"\blist\b|清单", re.IGNORECASE)
_DEFINITION = re.compile("function|method|class|函数|方法|类", re.IGNORECASE)
_RESULT_NAMES = {"summarize": "summary", "translate": "translation", "explain": "explained", "rewrite": "revised"}


async def transform(draft: Draft, intent: Intent) -> None:
    """Summarize, explain, translate or rewrite."""
    if "text" not in intent.slots and "to" not in intent.slots and (paths := await draft.files.several(intent)):
        for path in paths:
            draft.add("read_file", intent, path=path).feeds = True
            draft.add(intent.action, intent).slots = {"file": intent.slots.get("file", path)}
        return None
    path = await draft.material(intent)
    is_inline = "text" in intent.slots and not path
    # Asking how a phrase is said is conversation, in any role.
    is_aside = is_inline and intent.action not in draft.turn.allowed and "to" not in intent.slots
    is_aside |= intent.action == "rewrite" and "rewrite" not in draft.turn.allowed and not path and not draft.steps
    if is_aside or not (path or is_inline or draft.has_result):
        return draft.talk(intent)
    draft.add(intent.action, intent, **({"text": intent.slots["text"]} if is_inline else {}))
    await _save_if_asked(draft, intent)


async def rewrite(draft: Draft, intent: Intent) -> None:
    if names_a_part(intent.order) and REMOVAL.search(intent.order) and reworks_unsaved_text(draft, intent):
        return
    focus = draft.turn.focus
    held = "" if draft.steps else focus.source if focus.text else focus.file
    path = None if "text" in intent.slots else await draft.files.named(intent) or held
    if path and "rewrite" not in draft.turn.allowed and "edit_file" in draft.turn.allowed and "to" not in intent.slots:
        draft.add("edit_file", intent, path=path)
        return
    await transform(draft, intent)
    if path and draft.is_own_draft(path) and draft.steps[-1].tool == "rewrite" and not names_a_part(intent.order):
        draft.add("revise_draft", intent, path=path).saves_result = True


def reworks_unsaved_text(draft: Draft, intent: Intent) -> bool:
    """Plans an addition or an edit, if it is to what has just been written and not to a file."""
    focus, slots = draft.turn.focus, intent.slots
    may_edit = "edit_file" in draft.turn.allowed or draft.is_own_draft(focus.file)
    is_unsaved = not focus.from_tool and draft.turn.session.thread.situation.action in WRITING
    # A role that may not change a file can still work on its text, to be saved as another.
    is_a_copy = focus.source and not may_edit and not code_language(focus.source) and intent.action == "edit"
    if not (focus.text and (is_unsaved or is_a_copy)) or draft.steps:
        return False
    # Going over what one has just composed is still composing.
    tool = "rewrite" if "rewrite" in draft.turn.allowed or is_a_copy else "compose"
    if tool not in draft.turn.allowed or (
        may_edit and focus.file and not _PROSE_PART.search(intent.order) and slots.get("old", "\0") not in focus.text
    ):
        return False
    if not is_pronoun(without_part(slots.get("file", ""))) and not A_TEXT.fullmatch(slots["file"]):
        return False
    if draft.finder.mentioned(intent.order.replace(slots.get("text") or slots.get("new") or "\0", " ")):
        return False
    if intent.action == "append" and is_pronoun(slots.get("text", "")) and not _PROSE_PART.search(intent.order):
        return False
    slots = {slot: words for slot, words in slots.items() if slot != "file"} | {"in_place": ""}
    is_dictated = intent.action == "append" and not is_pronoun(slots.get("text", ""))
    if is_dictated and _WORD_FOR_WORD.search(intent.order) and not names_a_place(intent):
        slots["at_the_end"] = ""
    intent.action = "rewrite"
    draft.add(tool, replace(intent, slots=slots))
    return True


def names_a_place(intent: Intent) -> bool:
    """Whether what is added is to go anywhere but at the end."""
    return bool(_NOT_AT_THE_END.search(intent.order.replace(intent.slots.get("text") or "\0", " ")))


async def compose(draft: Draft, intent: Intent) -> None:
    if code_language(draft.files.destination(intent) or ""):
        return await code(draft, intent)
    if (version := _VERSION_OF.search(intent.order)) and len(draft.finder.mentioned(version[1])) == 1:
        return await transform(draft, Intent("summarize", intent.text, intent.slots | {"file": version[1]}))
    if source := _BASED_ON.search(intent.order):
        named = draft.finder.mentioned(source[0]) or [draft.turn.focus.source] * is_pronoun(source["what"] or "")
        if len(named) == 1 and named[0]:
            intent.slots["material"] = await draft.material(Intent("ask", intent.text, {"file": named[0]})) or ""
    draft.add("compose", intent).brief = intent.text
    await _save_if_asked(draft, intent)


async def _save_if_asked(draft: Draft, intent: Intent) -> None:
    if "to" in intent.slots or (_SAVED.search(intent.order) and not _UNSAVED.search(intent.order)):
        await save(draft, intent)


async def code(draft: Draft, intent: Intent) -> None:
    if _UNSAVED.search(intent.order):
        draft.add("write_code", intent).brief = intent.text
        return
    suffix, named = (
        code_suffix(intent.order),
        [p for n in written_names(intent.order) for p in draft.finder.exact(n)[:1]],
    )
    # A file that the code is to read or test is material for it, not its name.
    tested = _TESTS_FOR.search(intent.order) and next((p for p in named if code_language(p) and not is_test(p)), None)
    is_its_home = (
        not tested
        and len(named) == len(written_names(intent.order)) == 1
        and code_language(named[0])
        and _DEFINITION.search(intent.order)
    )
    material = tested or next(
        (
            path
            for path in named
            if not code_language(path) or (intent.slots.get("file", "\0") in path and not is_its_home)
        ),
        None,
    )
    if not material and (data := _DATA.search(intent.order)) and len(found := draft.finder.mentioned(data[0])) == 1:
        material = found[0]
    if material:
        draft.add("read_file", intent, path=material).feeds = True
        name = PurePosixPath(material).name
        slots = {slot: words for slot, words in intent.slots.items() if slot != "to" or name not in words}
        intent = replace(intent, slots=slots)
        if tested and "to" not in slots and not written_name(intent.order.replace(name, "")):
            slots["to"] = free_name(f"{'tests/' * draft.files.is_folder('tests')}test_{name}", draft.files.exists)
    path = named[0] if is_its_home else draft.new_path(intent, intent.order, suffix)
    if draft.files.exists(path) and _DEFINITION.search(intent.order):
        draft.files.expect(path)
        step = draft.add("edit_file", intent, path=path)
    else:
        step = draft.write(intent, path, replace=True)
        step.writes_code = True
    step.brief = intent.text


async def create(draft: Draft, intent: Intent) -> None:
    text = intent.slots.get("text", "")
    if names_a_part(text) and re.match(r"its?\b|the\b|that\b|第", text):
        return await save(draft, Intent("save", intent.text, {k: v for k, v in intent.slots.items() if k != "text"}))
    path = draft.new_path(intent, text, ".txt")
    if draft.looks_up_detail(intent):
        draft.write(intent, path, replace=True).saves_result = True
        return None
    if text and code_language(path) not in ("", "ini") and not re.search(r"[=(){}<>:;#]", text):
        return await code(draft, intent)
    if _A_LIST.search(intent.order) and not re.search(rf"[\"'“「]{re.escape(text)}", intent.order):
        text = "\n".join(things_in(text))
    draft.write(intent, path, replace=True).arguments["content"] = text and text.rstrip("\n") + "\n"


async def save(draft: Draft, intent: Intent) -> None:
    last, focus = draft.last, draft.turn.focus
    if last and last.tool in ("create_file", "write_file") and "to" not in last.slots:
        # "Write a script, and save it as x.py" is one step.
        if "to" in intent.slots:
            draft.steps.pop()
            step = draft.write(
                intent, draft.new_path(intent, "", PurePosixPath(last.arguments["path"]).suffix), replace=True
            )
            step.brief, step.writes_code, step.arguments = last.brief, last.writes_code, last.arguments | step.arguments
        return
    is_unnamed = not (last or intent.slots or names_a_part(intent.order) or _ANOTHER.search(intent.order))
    if is_unnamed and focus.file and draft.is_own_draft(focus.file) and (focus.source or not focus.text):
        raise Stop(draft.turn.phrase("already_saved", name=as_code(focus.file)), "done")
    if intent.action == "save" and (names_a_part(intent.order) or not draft.has_result):
        await draft.material(intent)
    if not draft.has_result:
        raise Stop(draft.turn.phrase("nothing_to_use"))
    if last and last.tool not in ("append_file", "create_file"):
        last.feeds = True
    if last and last.tool in _RESULT_NAMES:
        about = f"{PurePosixPath(draft.finder.current).stem} {_RESULT_NAMES[last.tool]}"
    else:
        about = last.brief if last else focus.text
    path = draft.new_path(intent, about, ".py" if not last and focus.code and focus.code in focus.text else ".txt")
    # Saving into a file that is there loses nothing, unless that was asked for.
    step = draft.write(intent, path, replace=bool(_OVERWRITE.search(intent.order)) or draft.is_own_draft(path))
    step.brief = intent.order if intent.action == "save" else ""
    step.saves_result = True
