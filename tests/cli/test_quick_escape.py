import contextlib
import fcntl
import os
import queue
import termios
import threading

import pytest
from support.waiting import wait_until
from textual import constants
from textual.events import Key

from sayso.cli import quick_escape

FOR_EVER_S = 3600


class Keys(quick_escape.QuickEscapeDriver):
    def __init__(self, fileno):
        self.fileno, self.exit_event, self.seen = fileno, threading.Event(), queue.Queue()

    def process_message(self, message):
        self.seen.put(message.key if isinstance(message, Key) else message.text)


@pytest.fixture
def press(monkeypatch):
    """Sends each piece once the last has been read, and returns the first key or paste that comes of them."""
    monkeypatch.setattr(constants, "ESCAPE_DELAY", FOR_EVER_S)
    reading, writing = os.pipe()
    keys = Keys(reading)
    thread = threading.Thread(target=keys.run_input_thread)

    def press(*pieces):
        for piece in pieces:
            os.write(writing, piece)
            wait_until(lambda: not any(fcntl.ioctl(reading, termios.FIONREAD, bytes(4))), "the keys to be read")
        return keys.seen.get(timeout=30)

    with contextlib.ExitStack() as stack:
        thread.start()
        stack.callback(os.close, reading)
        stack.callback(thread.join)
        stack.callback(os.close, writing)
        stack.callback(keys.exit_event.set)
        yield press


def test_a_lone_escape_does_not_wait_for_textual(press):
    assert press(b"\x1b") == "escape"


def test_other_keys_and_pastes_are_never_taken_for_it(press, monkeypatch):
    monkeypatch.setattr(quick_escape, "ALONE_S", 0)
    assert press(b"\x1b[A") == "up"
    assert press(b"\x1b[", b"B") == "down"
    assert press(b"\x1b[200~\xe5\xa5", b"\xbd\x1b", b"[201~") == "好"


def test_a_key_split_after_its_escape_is_joined_within_the_wait(press, monkeypatch):
    monkeypatch.setattr(quick_escape, "ALONE_S", FOR_EVER_S)
    assert press(b"\x1b", b"[A") == "up"
