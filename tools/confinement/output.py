"""A command's output, in bounded memory however much it prints."""

import codecs
import time
from collections.abc import Callable

# The head and the tail that are kept, each.
KEPT_BYTES = 50_000
# Everything is shown up to here. After that the newest lines are, now and then, and the end.
SHOWN_BYTES = 500_000
GLIMPSE_BYTES = 4_000
GLIMPSE_SECONDS = 0.5


class Output:
    def __init__(self, show: Callable[[str], None]) -> None:
        self._show = show
        self._head = bytearray()
        self._tail = b""
        self._total = 0
        self._shown = 0
        self._shown_at = 0.0
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def add(self, chunk: bytes) -> None:
        self._total += len(chunk)
        self._head += chunk[: SHOWN_BYTES - len(self._head)]
        self._tail = (self._tail + chunk[-KEPT_BYTES:])[-KEPT_BYTES:]

    def flush(self, *, final: bool = False) -> None:
        text = self._decoder.decode(bytes(self._head[self._shown :]))
        self._shown = max(self._shown, len(self._head))
        waiting = self._total - self._shown
        if waiting and (final or time.monotonic() - self._shown_at >= GLIMPSE_SECONDS):
            newest = self._tail[-min(waiting, KEPT_BYTES if final else GLIMPSE_BYTES) :]
            if len(newest) < waiting:
                self._decoder.reset()
                text += _gap(waiting - len(newest))
            text += self._decoder.decode(newest)
            self._shown, self._shown_at = self._total, time.monotonic()
        if text := text + self._decoder.decode(b"", final):
            self._show(text)

    def text(self) -> str:
        if self._total <= 2 * KEPT_BYTES:
            return self._head.decode(errors="replace")
        head, tail = (part.decode(errors="replace") for part in (self._head[:KEPT_BYTES], self._tail))
        return head + _gap(self._total - 2 * KEPT_BYTES) + tail


def _gap(size: int) -> str:
    return f"\n[… {size:,} bytes left out …]\n"
