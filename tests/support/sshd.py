"""A real sshd on a loopback port, with keys and settings of its own, and a slow link to put in front of it."""

import contextlib
import getpass
import os
import queue
import random
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from support.sound import NO_SOUND
from support.waiting import wait_until

HOST = "server"


@contextlib.contextmanager
def sshd(*settings, env=None):
    """Yields an Sshd. The server has no sound system, and only its login shells have `sayso` on their PATH."""
    with tempfile.TemporaryDirectory(prefix="sshd", dir="/tmp") as name:
        server = Sshd(Path(name), settings, env or {})
        with subprocess.Popen(server.command, stderr=subprocess.DEVNULL) as process:
            try:
                wait_until(server.accepts, "sshd to start")
                yield server
            finally:
                process.terminate()


class Sshd:
    def __init__(self, folder, settings, env):
        self.folder = folder
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        for key in ("host_key", "user_key"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
        if os.getuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)
        # The login shell starts in a home of its own, and its profile then leads back to the downloaded models.
        self.profile = folder / ".profile"
        self.profile.write_text(f"export HOME='{Path.home()}' PATH='{Path(sys.executable).parent}':$PATH\n")
        variables = {"HOME": folder, "SHELL": "/bin/sh", "LANG": "C.UTF-8"} | NO_SOUND | env
        server = [
            f"ListenAddress 127.0.0.1:{self.port}",
            f"HostKey {folder}/host_key",
            f"AuthorizedKeysFile {folder}/user_key.pub",
            "StrictModes no",
            "PidFile none",
            "PasswordAuthentication no",
            "SetEnv " + " ".join(f'"{name}={value}"' for name, value in variables.items()),
            *settings,
        ]
        (folder / "sshd_config").write_text("\n".join(server))
        client = [
            f"HostName 127.0.0.1\nPort {self.port}\nUser {getpass.getuser()}\nHostKeyAlias {HOST}\nBatchMode yes",
            f"IdentityFile {folder}/user_key\nIdentitiesOnly yes\nUserKnownHostsFile {folder}/known_hosts",
        ]
        (folder / "ssh_config").write_text("\n".join(client))
        (folder / "known_hosts").write_text(f"{HOST} {(folder / 'host_key.pub').read_text()}")
        self.command = [shutil.which("sshd", path="/usr/sbin:/usr/bin"), "-D", "-f", folder / "sshd_config"]
        # What ssh needs to reach HOST.
        self.options = ["-F", str(folder / "ssh_config")]

    def accepts(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class SlowLink:
    """A proxy to a loopback port with delay, jitter and a limit on bandwidth in each direction."""

    def __init__(self, port, *, round_trip_s=0.1, jitter_s=0.02, bits_a_second=1e6):
        self._target = port
        self._shape = round_trip_s / 2, jitter_s / 2, bits_a_second
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._ends = []
        self.options = ["-p", str(self._listener.getsockname()[1])]

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._ends.append(self._listener)
        self.drop()

    def drop(self):
        """Cut every connection."""
        while self._ends:
            with contextlib.suppress(OSError), self._ends.pop() as end:
                end.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                ends = self._listener.accept()[0], socket.create_connection(("127.0.0.1", self._target))
                self._ends += ends
                for source, sink in (ends, ends[::-1]):
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    in_flight = queue.Queue()
                    threading.Thread(target=self._take, args=(source, in_flight), daemon=True).start()
                    threading.Thread(target=self._give, args=(sink, in_flight), daemon=True).start()

    def _take(self, source, in_flight):
        delay, jitter, bandwidth = self._shape
        chance, sent = random.Random(0), 0
        with contextlib.suppress(OSError):
            while packet := source.recv(1460):
                sent = max(sent, time.monotonic()) + 8 * len(packet) / bandwidth
                in_flight.put((sent + delay + chance.uniform(-jitter, jitter), packet))
        in_flight.put(None)

    def _give(self, sink, in_flight):
        with contextlib.suppress(OSError):
            for due, packet in iter(in_flight.get, None):
                time.sleep(max(0, due - time.monotonic()))
                sink.sendall(packet)
            sink.shutdown(socket.SHUT_WR)
