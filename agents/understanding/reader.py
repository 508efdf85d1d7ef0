"""Reads a request into intents: by template if it is certain, or else with what was learned from the examples."""

import asyncio
import re
from collections.abc import Sequence
from itertools import pairwise

from ...core.events import Emit
from ...core.settings import Settings
from ...memory.memory import Memory
from ...voice.spelling import spell
from .arguments import arguments_of
from .dictated import dictated_command
from .finder import Finder, written_name
from .fitting import NEEDS_A_FILE, Past, fit
from .intent import Intent
from .joining import belong_together, is_only_a_name
from .linear import Vectors
from .prepare import embed_requests, learn, load_learned
from .templates import Templates
from .training import Learned
from .wording import asked_after

_SPELLED_NAME = re.compile(r"\w dot [a-z]{1,4}\b|\w ?点 ?[a-z]{1,4}\b")
_UM = "um|uh|er|erm"
_HESITATION = re.compile(rf"(?:\b(?:the|a),)? ?\b(?:you know|{_UM}),(?= )|(?<=,) like,", re.IGNORECASE)
_BETWEEN_COMMAS = re.compile(rf", (?:{_UM}),")
_NAME_TAKEN_BACK = re.compile(
    r"(?<= )[\w/-]+\.\w+[,.] (?:(?:no|wait|sorry|I mean|actually|or rather)\b\W+)+(?:make (?:that|it) |call it )?"
    r"(?=[\w/-]+\.\w+\W*$)",
    re.IGNORECASE | re.ASCII,
)
_LATE_CORRECTION = re.compile(
    r"(?<=[\w ]{7}\w)[,.] (?:(?:no|wait|hang on|sorry|I mean|actually|or rather)\b\W+)+"
    r"(?!.*(?:n't|\bnot\b|never|leave|\bit\b))(?:\S+ ){0,2}\S+$|，[啊哦]?不对，(?!.*[别不算])[^，]{1,14}$",
    re.IGNORECASE,
)
# Nor do the words that are dictated after a file's name and a colon.
_DICTATED = re.compile(r"(\w\.(?:txt|md)(?: that says| saying|，?内容是|，?写上)?[:：]).{20,}")
_THAT_TOO = re.compile(r"(?:and )?(?:the|my) (?:(?!is\b|are\b)[\w'.-]+ ){1,4}(?:too|as well)\W*", re.IGNORECASE)
_REPEATABLE = {"move", "copy", "read", "summarize", "translate"}
_CHANGES_A_FILE = {"append", "edit", "move", "copy", "delete", "mkdir", "create", "persona", "snippet"}
_SPARES = re.compile(r"(?:delete|remove) .* (?:except|but) (\S*\w)\W*$", re.IGNORECASE)
_NEEDS_NO_MEMORY = {
    "list", "read", "search", "summarize", "code", "create", "save", "append",
    "move", "copy", "mkdir", "run", "test", "undo",
}  # fmt: skip
_LONGEST_ORDER = 2000
_BEYOND_DOUBT = 0.97
_LIKE_A_COMMAND = 0.45
_TOO_UNSURE = 0.45
# Whatever the classifier thinks, a plain refusal or a how-to question proposes nothing.
_ONLY_TALK = re.compile(
    r"(?:(?:please|just|and|but|oh|no)\W+)*(?:don['’]?t|do not|never) (?!forget|let me forget|need|want)[^,;—]*$"
    r"|(?:don['’]?t|do not) (?:do|run|touch|change) anything\W+(?:just |only )?(?:tell|explain|I)"
    r"|(?:so\W+)?how (?:do|would|should|could|can) (?:i|one|people)\b"
    r"|(?:should I|show me how (?!it|that|the)|what (?:would|will) happen)\b|要不要"
    r"|[请先千万]*(?:不要|别)(?!忘)[^，,]*$",
    re.IGNORECASE,
)


class Reader:
    def __init__(self, settings: Settings, memory: Memory, emit: Emit) -> None:
        self._settings = settings
        self._memory = memory
        self._emit = emit
        self._templates = Templates()
        self._loading: asyncio.Task[Learned] | None = None
        self._stored: Learned | None = None
        self._looked = asyncio.Event()

    async def load(self) -> Learned:
        """Also starts the memory helper, whose sentence vectors this needs."""
        if self._loading is None or (self._loading.done() and self._loading.exception()):
            self._loading = asyncio.create_task(self._load())
        return await asyncio.shield(self._loading)

    async def close(self) -> None:
        if self._loading:
            self._loading.cancel()
            await asyncio.gather(self._loading, return_exceptions=True)

    async def _load(self) -> Learned:
        async def read_stored() -> None:
            self._stored = await load_learned(self._settings)
            self._looked.set()

        await asyncio.gather(read_stored(), self._memory.start())
        return self._stored or await learn(self._settings, self._memory, self._emit)

    async def embed(self, texts: Sequence[str]) -> Vectors | None:
        """Unlike Memory.embed, this waits for a helper that is still starting."""
        await self.load()
        return await self._memory.embed(texts)

    async def read(self, text: str, finder: Finder, past: Past) -> list[Intent]:
        if self._settings.templates and (certain := self._templates.match(text, finder.root)):
            return [certain]
        loading, looking = asyncio.ensure_future(self.load()), asyncio.ensure_future(self._looked.wait())
        try:
            await asyncio.wait([loading, looking], return_when=asyncio.FIRST_COMPLETED)
            if self._stored and not loading.done():
                # The helper takes seconds to start, and the words alone leave no doubt about a plain request.
                intents = await self._read(self._stored, text, finder, past)
                if all(intent.confidence > _BEYOND_DOUBT and intent.action in _NEEDS_NO_MEMORY for intent in intents):
                    return intents
            return await self._read(await loading, text, finder, past)
        finally:
            loading.cancel()
            looking.cancel()

    async def _read(self, learned: Learned, text: str, finder: Finder, past: Past) -> list[Intent]:
        if len(text) < _LONGEST_ORDER and not re.search('[\n"“:：]', text):
            text = _NAME_TAKEN_BACK.sub("", _BETWEEN_COMMAS.sub(",", text))
        if _SPELLED_NAME.search(text) and "\n" not in text:
            text = spell(text)
        intents: list[Intent] = []
        start = 0
        for clause_start, end in learned.splitter.split(text):
            intent = await self._clause(learned, text[clause_start:end], finder, past, intents)
            if intents and belong_together(intents[-1], intent):
                intents[-1] = await self._clause(learned, text[start:end], finder, past, intents[:-1])
            else:
                intents.append(intent)
                start = clause_start
        for intent, following in pairwise(intents):
            if (intent.action, following.action) == ("edit", "save"):
                # What is saved elsewhere is not changed where it is.
                intent.action = "rewrite" if "file" in intent.slots else "code"
            elif intent.action == following.action and "file" not in intent.slots and "file" in following.slots:
                # "Set this, and set that in the config."
                intent.slots["file"] = following.slots["file"]
        return intents

    async def _clause(self, learned: Learned, text: str, finder: Finder, past: Past, before: list[Intent]) -> Intent:
        """`before` are the request's earlier steps."""
        follows, situation = bool(before), past.situation
        for step in before:
            situation = situation.after(step.action, step.text)
        # Pasted material, after the first line, says nothing about what to do with it.
        order, _, pasted = text.partition("\n")
        if command := dictated_command(order):
            return Intent("shell", text, {"command": command})
        # A slip that is put right at the end changes an argument, not the action.
        gist = _LATE_CORRECTION.sub("", _HESITATION.sub(" ", _DICTATED.sub(r"\1…", order[:400])))
        embedded = await embed_requests(self._memory, list(dict.fromkeys([order[:_LONGEST_ORDER], gist])))
        is_as_learned = embedded and embedded[0].shape[1] == learned.precedents.vectors.shape[1]
        vector, words = (embedded[-1][0], embedded[0][1:]) if embedded and is_as_learned else (None, None)
        chances = learned.actions.chances(situation.features(gist), vector)
        if past.action in _REPEATABLE and _THAT_TOO.fullmatch(order):
            chances = {"same": 1.0}
        elif not (past.action or follows):
            chances = _rescaled({action: chance for action, chance in chances.items() if action != "same"})
        spans = finder.spans(order[:400])
        candidates = [
            Intent(action, text, arguments_of(learned, action, order, finder, spans, words), chance)
            for action, chance in list(chances.items())[:4]
            if chance > 0.01
        ]
        for candidate in candidates:
            candidate.confidence *= await fit(candidate, finder, past, follows=follows)
        intent = max(candidates, key=lambda candidate: candidate.confidence)
        intent.confidence /= sum(candidate.confidence for candidate in candidates)
        if _ONLY_TALK.match(order) and intent.action not in ("remember", "persona", "ask"):
            return Intent("chat", text)
        if intent.action in ("append", "edit", "delete") and asked_after(order):
            intent.action, intent.slots = "ask", {slot: words for slot, words in intent.slots.items() if slot == "file"}
        elif intent.action in NEEDS_A_FILE and is_only_a_name(intent):
            intent.action = "read"
        elif intent.action == "edit" and (spared := _SPARES.match(order)) and written_name(spared[1]) == spared[1]:
            intent.action = "delete"
        elif intent.action in _CHANGES_A_FILE and intent.confidence < _TOO_UNSURE and not spans:
            return Intent("chat", text, confidence=intent.confidence)
        if names := re.findall(r"(?<!\S)@(\S*\w)", order):
            intent.slots.setdefault("file", names[0])
        if pasted.strip():
            begun = intent.slots.get("text", "")
            intent.slots["text"] = f"{begun}\n{pasted}" if begun and order.endswith(begun) else pasted
            intent.slots["pasted"] = pasted
        if intent.action == "shell":
            intent.precedents = learned.precedents.of(order, vector)
            is_unlike_any = vector is not None and max(found.likeness for found in intent.precedents) < _LIKE_A_COMMAND
            if is_unlike_any and order.endswith(("?", "？")) and not intent.slots and not spans:
                return Intent("chat", text, confidence=_TOO_UNSURE)
        return intent


def _rescaled(chances: dict[str, float]) -> dict[str, float]:
    total = sum(chances.values())
    return {action: chance / total for action, chance in chances.items()}
