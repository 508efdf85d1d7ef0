"""Reading the terminal so that Esc acts at once.

Textual waits 100 ms to tell Esc from the start of another key, and looks at its clock only every 100 ms, so a lower
ESCDELAY alone changes nothing. But a terminal writes each key whole, and ssh carries it in one packet, however slow the
link. So an escape byte that comes by itself needs little patience, and any other keeps all of Textual's.
"""

import codecs
import os
import select

from textual import constants
from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver
from textual.events import Key

# A serial line does split keys, and ESCDELAY is how its user says so.
ALONE_S = constants.ESCAPE_DELAY if "ESCDELAY" in os.environ else 0.03
POLL_S = 0.1


class QuickEscapeDriver(LinuxDriver):
    def run_input_thread(self) -> None:
        parser, decoder = XTermParser(), codecs.getincrementaldecoder("utf-8")("replace")
        while not self.exit_event.is_set():
            typed = os.read(self.fileno, 4096) if self._has_input(POLL_S) else b""
            if typed == b"\x1b" and not self._has_input(ALONE_S):
                messages = [Key("escape", "\x1b")]
            elif text := decoder.decode(typed):
                messages = parser.feed(text)
            else:
                messages = parser.tick()
            for message in messages:
                self.process_message(message)

    def _has_input(self, within_s: float) -> bool:
        return bool(select.select([self.fileno], [], [], within_s)[0])
