"""A web page as plain text."""

import math
import re
from html.parser import HTMLParser

from charset_normalizer import CharsetMatch, from_bytes

from ...core.errors import SaysoError

_UNREAD = {"script", "style", "noscript", "template", "svg", "nav"}
_BLOCK = re.compile(r"p|div|br|li|tr|d[dt]|h[1-6]|title|pre|blockquote|section|article|header|footer|table|[ou]l")


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.skipping = 0
        self.verbatim = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._mark(tag, 1)

    def handle_endtag(self, tag: str) -> None:
        self._mark(tag, -1)

    def handle_data(self, data: str) -> None:
        if not self.skipping:
            text = data if self.verbatim else re.sub(r"\s+", " ", data)
            self.parts.append(text.lstrip() if self.parts[-1:] == ["\n"] and not self.verbatim else text)

    def _mark(self, tag: str, step: int) -> None:
        if tag in _UNREAD:
            self.skipping = max(0, self.skipping + step)
        if tag == "pre":
            self.verbatim = step > 0
        if _BLOCK.fullmatch(tag):
            self.parts.append("\n")
        elif tag in ("td", "th") and step < 0:
            self.parts.append("\t")


def as_text(body: bytes, kind: str) -> str:
    decoded = _decode(body, kind) if re.search("^$|text/|json|xml", kind) else None
    if decoded is None:
        raise SaysoError(f"That address holds {kind or 'something'}, not text.")
    if "html" not in kind:
        return str(decoded)
    reader = _Reader()
    reader.feed(str(decoded))
    reader.close()
    return "\n".join(line.rstrip() for line in "".join(reader.parts).splitlines() if line.strip())


def _decode(body: bytes, kind: str) -> CharsetMatch | None:
    """In the encoding that the server names, if the bytes fit it. A guess is often wrong on a short page."""
    named = re.findall(r'charset="?([\w-]+)', kind)
    declared = from_bytes(body, cp_isolation=named, threshold=math.inf).best() if named else None
    return declared or from_bytes(body).best()
