"""A private PulseAudio with a virtual microphone and a virtual speaker.

with VirtualSound() as sound:
    ...start Sayso with sound.env in its environment...
    sound.say(synthesize("hello"))
"""

import contextlib
import os
import subprocess
import tempfile
import threading
from pathlib import Path

import numpy as np
from support.waiting import wait_until

FORMAT = ["--raw", "--format=s16le", "--rate=16000", "--channels=1"]
TONE_HEIGHT = 9000
# For a process that must find no sound system.
NO_SOUND = {"PULSE_SERVER": "unix:/dev/null"}


def tone(seconds):
    return (TONE_HEIGHT * np.sin(0.2 * np.arange(round(seconds * 16_000)))).astype(np.int16).tobytes()


def tone_seconds(pcm):
    """How much of the tone there is, by its energy, which the gaps that a busy machine makes do not change."""
    samples = np.frombuffer(bytes(pcm), np.int16).astype(float)
    return (samples**2).sum() / (TONE_HEIGHT**2 / 2) / 16_000


def loud_seconds(pcm):
    samples = np.frombuffer(bytes(pcm), np.int16)
    hundredths = samples[: len(samples) // 160 * 160].reshape(-1, 160)
    return np.count_nonzero(hundredths.max(axis=1) > 1000) / 100


class VirtualSound:
    def __enter__(self):
        with contextlib.ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="pulse", dir="/tmp")))
            self.env = {"PULSE_SERVER": f"unix:{folder}/socket"}
            script = [
                f"load-module module-native-protocol-unix socket={folder}/socket auth-anonymous=1",
                "load-module module-null-sink sink_name=microphone rate=48000 channels=2 norewinds=1",
                "load-module module-null-sink sink_name=speaker rate=48000 channels=2 norewinds=1",
                "set-default-source microphone.monitor",
                "set-default-sink speaker",
            ]
            (folder / "script").write_text("\n".join(script))
            self._server = subprocess.Popen(
                ["pulseaudio", "-n", "-F", folder / "script", "--exit-idle-time=-1", "--use-pid-file=no"],
                env={"PATH": os.environ["PATH"], "HOME": str(folder), "XDG_RUNTIME_DIR": str(folder)},
                stderr=subprocess.DEVNULL,
            )
            stack.callback(self.unplug)
            wait_until(lambda: self._pactl("get-default-sink").strip() == "speaker", "PulseAudio to start")
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._cleanup.close()

    def unplug(self):
        self._server.terminate()
        self._server.wait()

    def say(self, pcm):
        """Speak 16 kHz mono s16le into the microphone. Returns when it has been said."""
        # With a short buffer, a busy machine would break the words up.
        command = ["pacat", "--device=microphone", "--latency-msec=5000", *FORMAT]
        subprocess.run(command, input=pcm, env=os.environ | self.env, check=True)

    def microphone_is_open(self):
        microphone = self._pactl("list", "short", "sources").split()[0]
        return any(
            line.split()[1] == microphone for line in self._pactl("list", "short", "source-outputs").splitlines()
        )

    @contextlib.contextmanager
    def listen(self):
        """A bytearray that grows with what the speaker plays, silence included, as 16 kHz mono s16le."""
        heard = bytearray()
        command = ["parec", "--device=speaker.monitor", "--latency-msec=20", *FORMAT]
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | self.env) as recorder:

            def collect():
                while chunk := recorder.stdout.read(320):
                    heard.extend(chunk)

            collector = threading.Thread(target=collect)
            collector.start()
            try:
                wait_until(lambda: heard, "the speaker's recording to start")
                yield heard
            finally:
                recorder.terminate()
                collector.join()

    def _pactl(self, *arguments):
        return subprocess.run(["pactl", *arguments], env=os.environ | self.env, capture_output=True, text=True).stdout
