"""Speak on a laptop, approve, and find the file on the server; lose the link; connect and do it again."""

import contextlib
import re

from support.sound import NO_SOUND, VirtualSound, loud_seconds
from support.speech import silence, synthesize
from support.sshd import HOST, SlowLink, sshd
from support.terminal import SAYSO, Terminal
from support.waiting import wait_until

from sayso.voice.likeness import letters

LISTENING = "● listening"
LINKED = r"mic \w"


def say(laptop, sound, request):
    """With two taps. A hold is told by the pace of its repeats, which a busy machine cannot keep."""
    speech = synthesize(request) + silence(0.3)
    laptop.press("Space")
    laptop.wait_for(LISTENING)
    sound.say(speech)
    laptop.press("Space")


def clear_prompt(laptop, words):
    def is_clear():
        laptop.press("C-u")
        screen = laptop.screen()
        return words not in screen.lower() and "Space to talk" in screen

    wait_until(is_clear, "the prompt to clear")


def submit(laptop, text):
    # The space closes the list of completions, which would take the Enter.
    laptop.type(f"{text} ")
    laptop.wait_for(re.escape(text))
    laptop.press("Enter")


def approve(laptop, file):
    laptop.wait_for("y approve")
    assert not file.exists()
    laptop.press("y")
    wait_until(file.exists, file.name)
    laptop.wait_for("Space to talk")
    return file.read_text().lower()


def test_voice_follows_the_user_across_connections(real_model, workspace):
    under_plain_ssh = NO_SOUND | {"SAYSO_MODEL": real_model, "SSH_CONNECTION": "127.0.0.1 50000 127.0.0.1 22"}
    with contextlib.ExitStack() as stack:
        sound = stack.enter_context(VirtualSound())
        server = stack.enter_context(sshd())
        link = stack.enter_context(SlowLink(server.port))
        app = stack.enter_context(Terminal([SAYSO], cwd=workspace, env=under_plain_ssh))
        attach = [SAYSO, "ssh", *server.options, *link.options, HOST, "--", "tmux", "-S", app.socket, "attach"]

        app.wait_for("no microphone")
        app.press("Space")
        app.wait_for(r"sayso[\s│]+ssh")
        app.press("Tab")

        with Terminal(attach, env=sound.env) as laptop:
            laptop.wait_for(LINKED)
            laptop.wait_for(r"\A(?![\s\S]*Warming up)")
            say(laptop, sound, "Create a file called hello dot text that says good morning.")
            assert "good morning" in approve(laptop, workspace / "hello.txt")

            laptop.press("Space")
            laptop.wait_for(LISTENING)
            sound.say(synthesize("Delete every picture except") + silence(0.3))
            laptop.wait_for("every picture")
            link.drop()
            assert laptop.wait_for_exit() == 255
        app.wait_for("was lost")
        app.wait_for("no microphone")
        app.wait_for(r"Delete every picture")

        with Terminal(attach, env=sound.env) as laptop:
            laptop.wait_for(LINKED)
            # The half request is a draft, which can be cleared; a turn would stay in the transcript.
            clear_prompt(laptop, "every picture")
            say(laptop, sound, "Create a file called notes dot text that says thank you.")
            laptop.wait_for("y approve")
            link.drop()

        # The card outlasts the link, unanswered.
        app.wait_for("no microphone")
        with Terminal(attach, env=sound.env) as laptop:
            assert "thank you" in approve(laptop, workspace / "notes.txt")


def test_the_app_opens_on_the_server_and_speaks_and_dictates_on_the_laptop(real_model, sayso_home):
    with (
        VirtualSound() as sound,
        sshd(env={"SAYSO_HOME": sayso_home, "SAYSO_MODEL": real_model}) as server,
        Terminal([SAYSO, "ssh", *server.options, HOST], env=sound.env) as laptop,
    ):
        assert "Transcript" in laptop.wait_for(LINKED)

        laptop.tmux("set", "-g", "set-clipboard", "on")
        submit(laptop, "/dictate")
        laptop.wait_for("Dictating to clipboard")
        say(laptop, sound, "Please bring the blue folder.")
        wait_until(lambda: "bringthebluefolder" in letters(laptop.tmux("list-buffers")), "the laptop's clipboard")

        laptop.press("C-s")
        laptop.wait_for("Spoken replies are on")
        with sound.listen() as played:
            submit(laptop, "What is the capital of France?")
            laptop.wait_for("Paris")
            wait_until(lambda: loud_seconds(played) > 0.3, "the laptop's speaker")

        laptop.press("C-q")
        assert laptop.wait_for_exit() == 0
