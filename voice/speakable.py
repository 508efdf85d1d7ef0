"""From a Markdown reply, as it streams, to the sentences worth saying aloud."""

import re

from ..core.text import HAN, TITLES, is_chinese

MENTIONS = {
    "code": ("There is code on the screen.", "代码在屏幕上。"),
    "diff": ("There is a diff on the screen.", "改动在屏幕上。"),
    "table": ("There is a table on the screen.", "表格在屏幕上。"),
    "snippet": ("some code", "一段代码"),
    "link": ("a link", "一个链接"),
    "path": ("a path", "一个路径"),
}
MAX_SENTENCE = 300
# A line shorter than this might yet turn out to open a block.
_TELLING_LENGTH = 2

_FENCE = re.compile(r"\s*(`{3,}|~{3,})\s*([^`\s]*)[^`]*$")
_BLOCKS = {
    "diff": re.compile(r"diff --git |--- \S|\+\+\+ \S|@@ "),
    "table": re.compile(r"\s*\|"),
    "code": re.compile(r"(?: {4}|\t)\s*+(?![-*+] |\d+[.)] )\S"),
}
_DIFF_LINE = re.compile(r"[-+ @\\]|index |diff ")
_MAY_OPEN_BLOCK = re.compile(r"[\s|]|```|~~~|diff |--|\+\+|@@")
_SENTENCE_END = re.compile(
    rf"`[^`]*(?:`|$)|\b(?:e\.g|i\.e|vs|{TITLES})\.|^\s*\d+\."
    r"|(?P<end>[。！？；]+[”’」）]*|[.!?]+[\"'”’)*_]*(?=\s))"
)
_MARKER = re.compile(r"^\s*(?:(?:#+|>|[-*+])\s+)*(?:\[[ x]\]\s)?")
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)")
_URL = re.compile(r"\bhttps?://[!-~]*[\w/]", re.ASCII)
_PATH = re.compile(r"(?<![\w.~:/\\-])(?:[A-Z]:)?[\w.~-]*(?:[/\\][\w.-]*\w)+/?", re.ASCII)
_PAUSE = re.compile(r"[，、：]|[,;:](?=\s)|(?= (?:and|but|or|that|which|because|so|when|with|in|on|for|to|of) )")


class Sentences:
    def __init__(self) -> None:
        self._pending = ""
        self._mid_line = False
        self._fence = ""
        self._block = ""
        self.chinese = False

    def feed(self, delta: str) -> list[str]:
        *lines, self._pending = (self._pending + delta).split("\n")
        said = [sentence for line in lines for sentence in self._end_line(line)]
        if self._is_prose():
            finished, self._pending = _split(self._pending)
            self._mid_line |= bool(finished)
            said += self._spoken(finished)
        return said

    def settle(self) -> list[str]:
        """The stream has paused: a full stop at its end is taken for the end of a sentence."""
        return self.feed(" ") if self._is_prose() and re.search(r"[^\d\s][.!?]$", self._pending) else []

    def flush(self) -> list[str]:
        return self.feed("\n")

    def _is_prose(self) -> bool:
        if self._mid_line:
            return True
        line = self._pending
        return not (self._fence or self._block) and len(line) >= _TELLING_LENGTH and not _MAY_OPEN_BLOCK.match(line)

    def _end_line(self, line: str) -> list[str]:
        mid_line, self._mid_line = self._mid_line, False
        if not mid_line and (mentions := self._as_block(line)) is not None:
            return mentions
        finished, rest = _split(line)
        return self._spoken([*finished, rest])

    def _as_block(self, line: str) -> list[str] | None:
        """What to say instead of a line of code, a diff or a table. None for prose."""
        fence = _FENCE.match(line)
        if self._fence:
            if fence and fence[1].startswith(self._fence) and not fence[2]:
                self._fence = ""
            return []
        if fence:
            self._fence = fence[1]
            return [self._mention("diff" if fence[2] in ("diff", "patch") else "code")]
        if (self._block == "diff" and _DIFF_LINE.match(line)) or (self._block == "code" and not line.strip()):
            return []
        before, self._block = self._block, next((kind for kind, start in _BLOCKS.items() if start.match(line)), "")
        if not self._block:
            return None
        return [] if self._block == before else [self._mention(self._block)]

    def _spoken(self, sentences: list[str]) -> list[str]:
        said: list[str] = []
        for sentence in sentences:
            self.chinese = speaks_chinese(sentence, otherwise=self.chinese)
            said.append(plain(sentence, self.chinese))
        return [sentence for sentence in said if re.search(r"[^\W_]", sentence)]

    def _mention(self, kind: str) -> str:
        return MENTIONS[kind][self.chinese]


def speaks_chinese(text: str, *, otherwise: bool) -> bool:
    """Which voice suits the text. A bare number suits either."""
    if re.search(f"[{HAN}]", text):
        return is_chinese(text) or bool(re.search("[。，！？]", text))
    return otherwise and not re.search("[A-Za-z]", text)


def plain(sentence: str, chinese: bool) -> str:
    """One sentence without its markup, and with whatever is tedious to hear only mentioned."""

    def code(match: re.Match[str]) -> str:
        sayable = _PATH.fullmatch(match[1]) or re.fullmatch(r"[\w .+-]{1,30}(\(\))?", match[1])
        return match[1] if sayable else MENTIONS["snippet"][chinese]

    def path(match: re.Match[str]) -> str:
        parts = re.split(r"[/\\]", match[0].rstrip("/"))
        if len(match[0]) <= 20 and (len(parts) <= 2 or not re.search(r"^[/~]|\.", match[0])):
            return match[0]
        return parts[-1] if len(parts[-1]) <= 30 else MENTIONS["path"][chinese]

    text = _LINK.sub(r"\1", _MARKER.sub("", sentence))
    text = re.sub(r"`+([^`]+)`+", code, _URL.sub(MENTIONS["link"][chinese], text))
    text = re.sub(r"[*`~]", "", _PATH.sub(path, text))
    # Piper would read [[this]] as phonemes, and spell out the names of pictures.
    return " ".join(
        re.sub("[][_#\x00-\x1f\x7f-\x9f\u2600-\u27bf\ud800-\udfff\ufe0f\U0001f000-\U0001faff]", " ", text).split()
    )


def opening_first(sentence: str) -> list[str]:
    """A long sentence in two, so that its start is heard while the rest is being made."""
    shortest, longest = (2, 12) if is_chinese(sentence) else (10, 40)
    if len(sentence) <= longest * 1.25:
        return [sentence]
    pauses = [pause for pause in _PAUSE.finditer(sentence, shortest) if pause.end() <= longest]
    marked = [pause for pause in pauses if pause[0]] or pauses
    cut = marked[-1].end() if marked else sentence.rfind(" ", 0, longest) + 1 or longest
    return [sentence[:cut].strip(), sentence[cut:].strip()]


def _split(text: str) -> tuple[list[str], str]:
    """The finished sentences, and what is left. Text that runs on and on is cut all the same."""
    finished: list[str] = []
    start = 0
    for end in [*(match.end() for match in _SENTENCE_END.finditer(text) if match["end"]), None]:
        while (end or len(text)) - start > MAX_SENTENCE:
            cut = max(text.rfind(mark, start, start + MAX_SENTENCE) for mark in " ，") + 1 or start + MAX_SENTENCE
            finished.append(text[start:cut])
            start = cut
        if end:
            finished.append(text[start:end])
            start = end
    return finished, text[start:]
