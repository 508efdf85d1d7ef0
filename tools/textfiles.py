"""Text files as people have them. A change keeps the encoding, the byte order mark and each line's end."""

import codecs
import math
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from ..core.errors import SaysoError
from .diffs import LineMatcher, lines_of
from .disk import MEGABYTE, read_bytes, require_file

MAX_TEXT_BYTES = 20 * MEGABYTE
SNIFF_BYTES = 8192
UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# In order of preference, since a few bytes can be valid in two of them.
_ENCODINGS = ["utf_8", "utf_16", "gb18030"]


@dataclass(frozen=True)
class TextFile:
    # With the line ends that the file has.
    raw: str = ""
    codec: str = "utf_8"
    mark: str = ""
    # The commonest line end.
    newline: str = "\n"

    @property
    def text(self) -> str:
        """The text with every line end as a line feed."""
        return self.raw.replace("\r" if self.newline == "\r" else "\r\n", "\n")

    def encode(self) -> bytes:
        return (self.mark + self.raw).encode(self.codec)

    def overwritten(self, content: str) -> Self:
        return replace(self, raw=self._with_ends(self._ending_alike(content), like=self.raw))

    def appended(self, content: str) -> Self:
        gap = "\n" if self._is_unterminated and not content.startswith(("\n", "\r\n")) else ""
        return replace(self, raw=self.raw + self._with_ends(gap + self._ending_alike(content), like=""))

    def edited(self, old: str, new: str) -> Self:
        """With the one occurrence of `old` replaced."""
        line_end = "\r" if self.newline == "\r" else r"(?:\r\n|(?<!\r)\n)"
        pattern = re.compile(line_end.join(map(re.escape, re.split(r"\r?\n", old))))
        found = pattern.search(self.raw)
        if not found:
            raise SaysoError("The text to replace is not in the file.", "Read the file and quote it exactly.")
        if self.raw and pattern.search(self.raw, found.start() + 1):
            raise SaysoError("The text to replace occurs more than once.", "Quote more of what is around it.")
        middle = self._with_ends(new, like=found[0])
        return replace(self, raw=self.raw[: found.start()] + middle + self.raw[found.end() :])

    @property
    def _is_unterminated(self) -> bool:
        return bool(self.raw) and not self.raw.endswith(("\n", self.newline))

    def _ending_alike(self, content: str) -> str:
        """The content with a final newline exactly if the file has one."""
        if self._is_unterminated:
            return re.sub(r"\r?\n\Z", "", content)
        return f"{content}\n" if self.raw and content and not content.endswith("\n") else content

    def _with_ends(self, content: str, like: str) -> str:
        """Each line takes the end of the line of `like` that it stands for, or else the commonest."""
        newline, old, new = self.newline, lines_of(like), lines_of(content.replace("\r\n", "\n"))
        ends = [newline] * len(new)
        if like.count("\r\n") != (like.count("\n") if newline == "\r\n" else 0):
            matcher = LineMatcher([line.replace("\r\n", "\n") for line in old], new)
            for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
                for line, index in zip(old[old_start:old_end], range(new_start, new_end), strict=False):
                    if line.endswith("\n"):
                        ends[index] = "\r\n" if line.endswith("\r\n") else "\n"
        return "".join(line.replace("\n", end) for line, end in zip(new, ends, strict=True))


def is_binary(data: bytes) -> bool:
    return not data.startswith(UTF16_MARKS) and b"\0" in data[:SNIFF_BYTES]


def decode(data: bytes) -> TextFile | None:
    """None if the bytes are not text in an encoding that Sayso reads."""
    from charset_normalizer import from_bytes

    if is_binary(data):
        return None
    # With no threshold, text is not turned away for looking untidy, as code and short notes do.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None:
        return None
    order = "_le" if data.startswith(codecs.BOM_UTF16_LE) else "_be"
    codec = match.encoding + (order if match.encoding == "utf_16" else "")
    raw = str(match)
    return TextFile(raw, codec, "\ufeff" if match.bom else "", _commonest_end(raw))


def _commonest_end(raw: str) -> str:
    if "\r" in raw and "\n" not in raw:
        return "\r"
    return "\r\n" if raw.count("\r\n") * 2 > raw.count("\n") else "\n"


def require_text(path: Path) -> None:
    """Refuse, quickly, what plainly cannot be read as text."""
    require_file(path, MAX_TEXT_BYTES)
    if is_binary(read_bytes(path, SNIFF_BYTES)):
        raise SaysoError(f"{path.name} is a binary file, not text.", "Open it in a program made for it.")


def load(path: Path) -> TextFile:
    require_text(path)
    file = decode(read_bytes(path, MAX_TEXT_BYTES))
    if file is None:
        raise SaysoError(f"{path.name} is not text in UTF-8, UTF-16 or GB18030.", "Save it as UTF-8.")
    return file


def read_text(path: Path) -> str:
    """The file's text, with every line end as a line feed."""
    return load(path.resolve()).text
