"""What someone who only listens hears of the files and folders that they asked for."""

import itertools
import re
from pathlib import PurePath

from ..core.events import Event, Plan, Step, TurnStarted
from ..core.secrets import mask
from ..core.text import is_chinese
from .reads import READING_TOOLS, Read, Reads
from .speakable import Sentences, plain

# About a minute of speech, in bytes, which suits both languages.
LONGEST = 900
MOST_LINES = 25
TOO_LONG = ("It is too long to read aloud. It is on the screen.", "内容太长，就不念了，请看屏幕。")
NOT_PROSE = ("It is on the screen.", "内容在屏幕上。")
DONE = ("Done: ", "已完成：")

_PROSE_FILE = re.compile(r".+\.(?:md|markdown|txt|text|rst|org|pdf|docx)|readme|todo|notes", re.IGNORECASE)
_CODE_OR_LOG = re.compile(r"[{}]|\w ?==? ?\S|\w\(.*\)[;:]?\s*$|\d:\d\d:\d\d|\b(?:DEBUG|INFO|WARN|WARNING|ERROR)\b")
_TICKED = re.compile(r"^[ \t]*[-*+] \[[xX]\] ", re.MULTILINE)


class ReadingAloud:
    def __init__(self) -> None:
        self._reads = Reads()
        self._finished: list[Read] = []
        self._steps: list[Step] = []

    def observe(self, event: Event) -> None:
        if read := self._reads.finished_by(event):
            self._finished.append(read)
        elif isinstance(event, Plan):
            self._steps = event.steps
        elif isinstance(event, TurnStarted):
            self._finished, self._steps = [], []

    def take(self, chinese: bool) -> list[str]:
        """The sentences for a turn that has ended. A read with other work after it was only the means to that."""
        count = len(list(itertools.takewhile(_is_asked_for, reversed(self._steps))))
        reads = self._finished[-count:] if count else []
        self._finished, self._steps = [], []
        prose = [read for read in reads if _is_prose(read)]
        whole = "\n".join(read.text for read in prose)
        if len(whole.encode(errors="replace")) > LONGEST or len(_lines(whole)) > MOST_LINES:
            return [TOO_LONG[chinese]]
        if reads and not prose:
            return [NOT_PROSE[chinese]]
        said: list[str] = []
        for read in prose:
            if len(reads) > 1 and read.path:
                said.append(plain(read.path, chinese))
            said += _sentences(read.text, chinese)
        return said


def _is_asked_for(step: Step) -> bool:
    return step.tool in READING_TOOLS and step.status == "done" and not step.feeds


def _is_prose(read: Read) -> bool:
    if read.path is None:
        return True
    lines = _lines(read.text)
    odd = sum(bool(_CODE_OR_LOG.search(line[:200])) for line in lines)
    return bool(_PROSE_FILE.fullmatch(PurePath(read.path).name)) and odd <= len(lines) / 2


def _lines(text: str) -> list[str]:
    return [line for line in text.splitlines() if line.strip()]


def _sentences(text: str, chinese: bool) -> list[str]:
    sentences = Sentences()
    sentences.chinese = chinese
    # Others may be in the room. And without its tick, a finished item would sound like one still to do.
    return [*sentences.feed(_TICKED.sub(DONE[is_chinese(text)], mask(text))), *sentences.flush()]
