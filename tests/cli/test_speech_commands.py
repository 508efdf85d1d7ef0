"""`sayso dictate` and `sayso transcribe`, short of hearing anything."""

import asyncio
import contextlib
import json
import signal
import socket

import pytest
from typer.testing import CliRunner

from sayso.cli import dictate, main, options


@pytest.fixture
def settings_of(monkeypatch):
    given = []

    async def take(settings, *_):
        given.append(settings)

    monkeypatch.setattr(options, "_start_logging", lambda _: None)
    monkeypatch.setattr(dictate, "_dictate", take)
    monkeypatch.setattr("sayso.voice.dictation_switch.toggle", lambda: contextlib.nullcontext(True))
    monkeypatch.setattr("sayso.voice.transcriber.Transcriber", lambda settings, _: given.append(settings))

    def run(line):
        CliRunner().invoke(main.build(), line)
        return given.pop()

    return run


@pytest.mark.parametrize("command", ["dictate", "transcribe absent.wav"])
def test_the_language_counts_before_the_command_and_after_it(settings_of, command):
    lines = (command, f"--language zh {command}", f"--language zh {command} --language fr")
    assert [settings_of(line).language for line in lines] == ["auto", "zh", "fr"]


@pytest.mark.parametrize("path", ["会议.wav", "a\u200b\x9b.wav"])
def test_transcribe_gives_each_path_back_exactly(settings_of, path):
    printed = CliRunner().invoke(main.build(), ["transcribe", "--json", path]).stdout
    assert json.loads(printed)["path"] == path and printed.strip().isprintable()


def test_no_tidy_overrides_the_setting(settings_of, monkeypatch):
    monkeypatch.setenv("SAYSO_TIDY_DICTATION", "1")
    assert [settings_of(line).tidy_dictation for line in ("dictate", "dictate --no-tidy")] == [True, False]


async def test_a_second_stop_leaves_other_files_alone(monkeypatch):
    loop, handlers, removed = asyncio.get_running_loop(), {}, []
    switch, other = socket.socketpair()
    with switch, other, monkeypatch.context() as patch:
        patch.setattr(dictate, "_owns_terminal", lambda: False)
        patch.setattr(loop, "add_signal_handler", handlers.__setitem__)
        stop = dictate._stop_signal(switch)
        other.send(b"x")
        await stop.wait()
        patch.setattr(loop, "remove_reader", removed.append)
        handlers[signal.SIGTERM]()
    assert removed == []
