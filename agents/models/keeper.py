"""The process that runs `ollama serve` for as long as any Sayso holds the lease.

A lease is a shared lock on a file, so the system gives it back however its holder ends.
"""

import fcntl
import subprocess
import sys
import time
from pathlib import Path

# The pipe on standard input closes when the keeper ends, even by `kill -9`, and takes Ollama and its runners along.
_SERVE = 'exec 3<&0; (trap "" TERM; read _ <&3; kill -TERM 0; sleep 3; kill -KILL 0) & exec "$0" serve </dev/null'
_POLL_SECONDS = 0.25


def keep(program: str, lease_path: Path, linger: float) -> None:
    with lease_path.open("a") as lease:
        server = subprocess.Popen(["/bin/sh", "-c", _SERVE, program], stdin=subprocess.PIPE, start_new_session=True)
        last_held = time.monotonic()
        while server.poll() is None:
            time.sleep(_POLL_SECONDS)
            try:
                fcntl.flock(lease, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                last_held = time.monotonic()
                continue
            if time.monotonic() - last_held > linger:
                # The lock is kept meanwhile, so that a newcomer waits instead of using a dying server.
                server.communicate()
            fcntl.flock(lease, fcntl.LOCK_UN)


if __name__ == "__main__":
    keep(sys.argv[1], Path(sys.argv[2]), float(sys.argv[3]))
