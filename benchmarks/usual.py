"""The usual pipeline, as a baseline: record, then stock Whisper base with beam 5, then a few-shot JSON call.

It has every advantage that needs no new design: warm models, the language given, a cached prompt, a streamed reply, and
Sayso's own client and options for the same language model.
"""

import asyncio
import json
import re
from contextlib import aclosing, suppress

import psutil
from faster_whisper import WhisperModel

from sayso.agents.models.base import Call, Turn
from sayso.agents.models.library import Models
from sayso.core.settings import Settings
from sayso.voice.sound import to_samples
from sayso.voice.whisper_files import install

from .bridge import MODEL
from .measuring import timed

SYSTEM = (
    "Turn each request into one JSON object. The actions are list(path), read(path), search(query), "
    "create(path, content), append(path, content), edit(path, old, new), move(path, to), copy(path, to), delete(path) "
    'and run(command). To answer in words, use {"reply":"..."}.'
)
EXAMPLES = {
    "What files are here?": {"action": "list", "path": "."},
    "Show me plan.md": {"action": "read", "path": "plan.md"},
    "Where is the word invoice?": {"action": "search", "query": "invoice"},
    "What is the capital of Peru?": {"reply": "Lima."},
    "Write hi.py that prints hi": {"action": "create", "path": "hi.py", "content": "print('hi')"},
    "Add eggs to list.txt": {"action": "append", "path": "list.txt", "content": "eggs"},
    "Change cat to dog in pets.txt": {"action": "edit", "path": "pets.txt", "old": "cat", "new": "dog"},
    "Rename a.txt to b.txt": {"action": "move", "path": "a.txt", "to": "b.txt"},
    "Delete old.log": {"action": "delete", "path": "old.log"},
    "How much disk space is free?": {"action": "run", "command": "df -h"},
}
MOST_TOKENS = 200
_FIRST_WORD = re.compile(r'"reply"\s*:\s*"\s*\w')


def stock_whisper():
    folder = install("base", lambda _: None)
    return WhisperModel(str(folder), "cpu", compute_type="int8", cpu_threads=psutil.cpu_count(logical=False))


def stock_text(whisper, sound, language):
    return "".join(segment.text for segment in whisper.transcribe(sound, language=language, beam_size=5)[0]).strip()


def stages(recordings):
    """For each recording: the seconds to its text, and from there to a parsed action or the first word of a reply."""
    whisper, models = stock_whisper(), Models(Settings(), lambda _: None)
    with asyncio.Runner() as runner:
        try:
            stock_text(whisper, to_samples(recordings[0]), "en")
            runner.run(_first_result(models, "Hello"))
            times = []
            for pcm in recordings:
                text, hearing_s = timed(stock_text, whisper, to_samples(pcm), "en")
                times.append((hearing_s, timed(runner.run, _first_result(models, text))[1]))
            return times
        finally:
            runner.run(models.close())


async def _first_result(models, request):
    prompt = [Turn("system", SYSTEM)]
    for example, action in EXAMPLES.items():
        prompt += [Turn("user", example), Turn("assistant", json.dumps(action, separators=(",", ":")))]
    call = Call([*prompt, Turn("user", request)], MOST_TOKENS, schema={"type": "object"})
    written = ""
    async with aclosing(models.stream(await models.ready(MODEL), call)) as chunks:
        async for chunk in chunks:
            written += chunk.text
            if _FIRST_WORD.search(written):
                return written
            with suppress(ValueError):
                return json.loads(written)
