"""Hearing: speed and errors beside the stock faster-whisper call, noise, the wake phrase, names and idle CPU.

SPEECH is a folder with `clips.jsonl`, whose lines give `set` (en, zh, noise, or a wake phrase), `path` and `text`.
"""

import argparse
import asyncio
import functools
import json
import multiprocessing
import re
import statistics
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import opencc
from rapidfuzz.distance import Levenshtein
from support.speech import silence
from unicode_rbnf import RbnfEngine

from sayso.agents.readiness import example_sentences
from sayso.core.commands import Audio, AudioEnd, Listen
from sayso.core.events import Heard, Woke
from sayso.core.names import Names
from sayso.core.settings import Settings
from sayso.tools.index import scan
from sayso.voice.activity import Detector
from sayso.voice.ears import Ears
from sayso.voice.files import read_audio
from sayso.voice.handsfree import HandsFree
from sayso.voice.recording import Hearing
from sayso.voice.sound import FRAME, to_samples
from sayso.voice.stream import Stream
from sayso.voice.transcriber import Transcriber
from sayso.voice.vocabulary import Vocabulary

from .bridge import in_real_time
from .measuring import heading, row, timed
from .saying import recording
from .tasks import REQUESTS

SIMPLIFY = opencc.OpenCC("t2s")
CHINESE_NUMBERS = RbnfEngine.for_language("zh")


def ignore(_):
    pass


def units(text, language):
    if language == "en":
        return re.sub(r"[^\w\s]", "", text.lower()).split()
    text = re.sub(r"\d+(?=年)|\d{7,}", lambda number: " ".join(number[0]), text)
    text = re.sub(r"\d+(?:\.\d+)?", lambda number: CHINESE_NUMBERS.format_number(number[0]).text, text)
    return list(re.sub(r"\W", "", SIMPLIFY.convert(text).replace("〇", "零")))


def error_rate(clips, texts, language):
    pairs = [(units(clip["text"], language), units(text, language)) for clip, text in zip(clips, texts, strict=True)]
    return sum(Levenshtein.distance(*pair) for pair in pairs) / sum(len(truth) for truth, _ in pairs)


@functools.cache
def stock_call():
    # Not imported at the top, where it would load CTranslate2 before Sayso can set it up.
    from .usual import stock_text, stock_whisper

    return functools.partial(stock_text, stock_whisper())


def stock(clip):
    # faster-whisper 1.2 cannot open a file with PyAV 19, so the stock call is spared the decoding.
    return timed(stock_call(), to_samples(read_audio(clip["path"])), clip["set"])


def transcriber_of(model):
    transcriber = Transcriber(Settings(speech_model=model), ignore)
    transcriber.load(live=False)
    return lambda clip: transcriber.transcribe(read_audio(clip["path"])).text


def transcription(sets, model):
    ours = transcriber_of(model)
    # Models in one process share OpenMP's settings, so the stock call has a process of its own.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as apart:
        for language in ("en", "zh"):
            clips = sets[language]
            runs = [(timed(ours, clip), apart.submit(stock, clip).result()) for clip in clips]
            cells, medians = [], []
            for side in zip(*runs, strict=True):
                texts, seconds = zip(*side, strict=True)
                medians.append(statistics.median(seconds))
                cells.append(f"{medians[-1] * 1000:.0f} ms, errors {error_rate(clips, texts, language):.3f}")
            title = f"Transcribe {len(clips)} {language} clips, {model}"
            row(title, f"{cells[0]} ({medians[1] / medians[0]:.1f}x)", cells[1])


def noise(clips, models):
    for model in models:
        texts = list(map(transcriber_of(model), clips))
        row(f"Noise clips with words, {model}", f"{sum(map(bool, texts))} of {len(clips)}", "")


async def waking(sets, model):
    settings, events = Settings(speech_model=model), []
    transcriber = Transcriber(settings, ignore)

    async def wakes(clip):
        events.clear()
        stream = Stream(ignore)
        stream.put(read_audio(clip["path"]) + silence(1))
        stream.end()
        await HandsFree(Hearing(transcriber, None, events.append, ignore), settings, ignore).listen(stream)
        return Woke() in events

    others = [*sets["en"], *sets["zh"], *sets["noise"]]
    for settings.wake_word in sorted(sets.keys() - {"en", "zh", "noise"}):
        for label, clips in (("its own clips", sets[settings.wake_word]), ("other clips", others)):
            woken = sum([await wakes(clip) for clip in clips])
            row(f'"{settings.wake_word}" wakes on {label}', f"{woken} of {len(clips)}", "")


class Session:
    """Ears, fed as the bridge feeds them."""

    def __init__(self, model):
        self.released, self.captions = [], []
        self.ears = Ears(Settings(speech_model=model), self._note, None, ignore, self.released.append)

    def _note(self, event):
        if isinstance(event, Heard):
            self.captions.append(time.perf_counter())

    async def stream(self, pcm):
        began = time.perf_counter()
        for due, chunk in in_real_time(pcm):
            await asyncio.sleep(began + due - time.perf_counter())
            await self.ears.handle(Audio(pcm=chunk))

    async def say(self, pcm):
        """The text, the seconds from the start to the first live word, and those from release to the text."""
        self.captions.clear()
        began = time.perf_counter()
        await self.stream(pcm)
        released = time.perf_counter()
        await self.ears.handle(AudioEnd())
        text = (await self.released.pop()).text
        return text, min(self.captions, default=time.perf_counter()) - began, time.perf_counter() - released


async def requests(limit, model):
    lines = [line.split("\t") for line in (REQUESTS / "spoken.tsv").read_text(encoding="utf-8").splitlines()]
    lines = lines[:: -(-len(lines) // limit)]
    session = Session(model)
    session.ears.know(scan(REQUESTS / "tune" / "workspace"), example_sentences)
    await session.ears.load()
    sounds = [recording(text, number) for number, (text, _) in enumerate(lines)]
    texts, firsts, waits = zip(*[await session.say(sound) for sound in sounds], strict=True)
    right = sum(
        set(names.split()) == {word for word in re.findall(r"[\w/.-]*\w", text) if re.search("[._]", word)}
        for (_, names), text in zip(lines, texts, strict=True)
    )
    row(f"Spoken requests with every name right, {model}", f"{right} of {len(lines)}", "")
    row("Key release to text: median, worst", median_and_worst(waits), "")
    row("Start of speech to first live word: median, worst", median_and_worst(firsts), "")
    await session.ears.close()


def median_and_worst(times):
    return f"{statistics.median(times):.2f} s, {max(times):.2f} s"


def without_silence(pcm):
    """Long pauses would give the decoder time to catch up."""
    speech = np.flatnonzero([frame.speech for frame in Detector().feed(pcm)])
    return pcm[max(speech[0] - 2, 0) * 2 * FRAME : (speech[-1] + 2) * 2 * FRAME]


async def dictation(sets, seconds, model):
    session, clips, pcm = Session(model), [], b""
    await session.ears.load()
    for clip in sets["en"]:
        if len(pcm) < len(silence(seconds)):
            clips.append(clip)
            pcm += without_silence(read_audio(clip["path"]))
    text, _, wait = await session.say(pcm)
    errors = error_rate([{"text": " ".join(clip["text"] for clip in clips)}], [text], "en")
    row(f"Stop to text after {len(pcm) / len(silence(1)):.0f} s of speech", f"{wait:.2f} s, errors {errors:.3f}", "")
    await session.ears.close()


async def idling(model):
    session = Session(model)
    await session.ears.load()
    await session.ears.handle(Listen(on=True))
    room = np.random.default_rng(0).normal(0, 40, len(silence(5)) // 2).astype("<i2").tobytes()
    await session.stream(room[: len(silence(1))])
    began = time.process_time()
    await session.stream(room)
    row("Hands-free in a quiet room", f"{(time.process_time() - began) / 5:.1%} of a core", "")
    await session.ears.close()


def many_names():
    words = sorted(set(re.findall("[a-z]{4,}", Path(argparse.__file__).read_text(encoding="utf-8"))))
    picks = np.random.default_rng(0).choice(words, (100_000, 3))
    vocabulary = Vocabulary(Settings())
    indexing = timed(vocabulary.know(Names(files=tuple(f"{a}/{b}_{c}.py" for a, b, c in picks))))[1]
    resolving = timed(vocabulary.resolve, "Please compare censor reeder dot pie with the old parser dot pie")[1]
    row("100,000 files: index, resolve", f"{indexing:.2f} s, {resolving * 1000:.0f} ms", "")


def main():
    parts = ("transcribe", "noise", "wake", "requests", "dictation", "idle", "names")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("speech", type=Path)
    parser.add_argument("--limit", type=int, default=10, help="speech clips from each set, and spoken requests")
    parser.add_argument("--dictate", type=int, default=20, metavar="SECONDS", help="how long to dictate")
    parser.add_argument("--model", help="default: base to transcribe, and Sayso's own default for the rest")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    model = options.model or Settings().speech_model
    everything = defaultdict(list)
    for line in (options.speech / "clips.jsonl").read_text(encoding="utf-8").splitlines():
        clip = json.loads(line)
        everything[clip["set"]].append(clip | {"path": options.speech / clip["path"]})
    sets = {name: clips[: options.limit] for name, clips in everything.items()}

    heading("Measure", "Sayso", "Stock base, language given")
    runs = {
        "transcribe": lambda: transcription(sets, options.model or "base"),
        "noise": lambda: noise(everything["noise"], dict.fromkeys([options.model or "base", model])),
        "wake": lambda: asyncio.run(waking(sets, model)),
        "requests": lambda: asyncio.run(requests(options.limit, model)),
        "dictation": lambda: asyncio.run(dictation(everything, options.dictate, model)),
        "idle": lambda: asyncio.run(idling(model)),
        "names": many_names,
    }
    for part in options.only:
        runs[part]()


if __name__ == "__main__":
    main()
