import contextlib
import os
import re
import subprocess

import pytest
from support.sound import NO_SOUND, VirtualSound
from support.speech import synthesize
from support.terminal import SAYSO, Terminal
from support.waiting import PATIENCE, wait_until

from sayso.agents.models.library import Models
from sayso.agents.tidy import tidy
from sayso.core.errors import SaysoError
from sayso.core.settings import Settings
from sayso.voice import delivery
from sayso.voice.likeness import letters
from sayso.voice.whisper_files import install

SENTENCE = "Please bring the blue folder to the meeting."
# Every word, and no key besides. Capitals and stops are close calls for the model.
HEARD = re.compile("[,.]? ".join(SENTENCE.rstrip(".").split()) + "[.!?]*", re.IGNORECASE)
AWKWARD = "-n $(id); 你好\nsecond\tline;\n"
AS_ONE_LINE = "-n $(id); 你好 second line;"


@pytest.fixture(scope="module")
def sound():
    with VirtualSound() as sound:
        yield sound


@pytest.fixture(autouse=True)
def quick_model(sayso_home, monkeypatch):
    install("base", print)
    monkeypatch.setenv("SAYSO_SPEECH_MODEL", "base")
    for name in ("TMUX", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def keys(tmp_path):
    """A command that keeps every key that it gets, and a way to read them."""
    typed = tmp_path / "typed"
    command = ["sh", "-c", f"stty raw -echo; exec cat > {typed}"]
    return command, lambda: typed.read_text(errors="replace") if typed.exists() else None


@pytest.fixture
def pane(keys, monkeypatch):
    command, typed = keys
    with Terminal(command) as terminal:
        monkeypatch.setenv("TMUX", terminal.env["TMUX"])
        wait_until(lambda: typed() == "", "the pane to start")
        yield typed


@pytest.fixture
def window(keys, monkeypatch):
    command, typed = keys
    with contextlib.ExitStack() as stack:

        def start(*command):
            process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
            stack.callback(process.terminate)
            return process

        monkeypatch.setenv("DISPLAY", f":{start('Xvfb', '-displayfd', '1', '-noreset').stdout.readline().strip()}")
        start("env", "LC_ALL=C.UTF-8", "xterm", "-e", *command)
        wait_until(lambda: typed() == "", "xterm to start")
        subprocess.run(
            ["xdotool", "search", "--sync", "--onlyvisible", "--class", "xterm", "windowfocus", "--sync"], check=True
        )
        yield typed


def dictate(sound, *options):
    """As from a hotkey: once to start and again to stop."""
    command = [SAYSO, "dictate", *options]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=os.environ | sound.env, text=True, **pipes) as first:
        try:
            assert any("Listening" in line for line in first.stderr)
            sound.say(synthesize(SENTENCE))
            subprocess.run(command, check=True)
            printed, complaints = first.communicate(timeout=PATIENCE)
        finally:
            first.kill()
    assert first.returncode == 0, complaints
    return printed


def test_speech_reaches_a_tmux_pane(sound, pane):
    assert dictate(sound, "--to", "%0") == ""
    wait_until(lambda: HEARD.fullmatch(pane()), "the words")


def test_speech_reaches_the_focused_window(sound, window):
    dictate(sound, "--to", "window")
    wait_until(lambda: HEARD.fullmatch(window()), "the words")


def test_enter_stops_and_the_words_are_printed(sound):
    with Terminal([SAYSO, "dictate", "--to", "stdout"], env=sound.env) as terminal:
        terminal.wait_for("Listening")
        sound.say(synthesize(SENTENCE))
        terminal.press("Enter")
        assert terminal.wait_for_exit() == 0
        assert HEARD.search(terminal.screen())


def test_without_a_microphone_it_ends_at_once():
    done = subprocess.run(
        [SAYSO, "dictate"], env=os.environ | NO_SOUND, capture_output=True, text=True, timeout=PATIENCE
    )
    assert done.returncode == 1
    assert "microphone" in done.stderr


async def test_a_pane_gets_text_as_text_and_never_enter(pane):
    with pytest.raises(SaysoError, match="list-panes"):
        await delivery.deliver("lost", "%99", print)
    await delivery.deliver(AWKWARD, "%0", print)
    wait_until(lambda: pane() == AS_ONE_LINE, "the words")


async def test_a_window_gets_text_as_text_and_the_clipboard_keeps_its_lines(window):
    await delivery.to_clipboard(AWKWARD)
    assert subprocess.check_output(["xclip", "-o", "-selection", "clipboard"]).decode() == AWKWARD.strip()
    many = "".join(map(chr, range(0x4E00, 0x5000)))
    await delivery.to_window(AWKWARD + many)
    wait_until(lambda: window() == f"{AS_ONE_LINE} {many}", "the words")


async def test_a_real_model_tidies_a_question_and_does_not_answer_it(real_model):
    async with Models(Settings(), print) as models:
        tidied = await tidy("uh how many legs does a spider have", models, await models.ready(real_model))
    assert letters(tidied) == letters("How many legs does a spider have?")


async def test_one_dictation_does_not_run_into_the_last(monkeypatch):
    with Terminal(["sh", "-c", "printf '  > '; exec cat"]) as terminal:
        monkeypatch.setenv("TMUX", terminal.env["TMUX"])
        terminal.wait_for(">")
        for text in ("One.", "Two", "三。", "四"):
            await delivery.to_pane(text, "%0")
            terminal.wait_for(text)
        assert terminal.screen().rstrip() == "  > One. Two 三。四"
