"""Starting a sound station: the process that holds this machine's microphone and speaker.

Sayso reaches it through a private Unix socket, directly or through ssh. It is a process of its own because ALSA
writes to the descriptor that the screen draws on, and because loading a model here would starve the capture.
"""

import secrets
import socket
import subprocess
import sys

from ...core import folders


class Station:
    """Accepts connections at once, and ends when it is closed or this process dies."""

    def __init__(self, microphone: str, *, lent: bool) -> None:
        self.microphone = microphone
        self.socket = folders.sockets() / f"station-{secrets.token_hex(8)}.sock"
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(str(self.socket))
            self.socket.chmod(0o600)
            listener.listen()
            arguments = [str(listener.fileno()), microphone, "lent" if lent else "local"]
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.serving", *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[listener.fileno()],
                cwd="/",
                # Ctrl+C is for the command that started it.
                start_new_session=True,
            )

    def close(self) -> None:
        with self._process:
            self._process.kill()
        self.socket.unlink(missing_ok=True)
