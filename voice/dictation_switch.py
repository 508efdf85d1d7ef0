"""Run once to start, again to stop. It imports little, so that stopping is quick."""

import contextlib
import fcntl
import socket
from collections.abc import Generator

from ..core import folders


@contextlib.contextmanager
def toggle() -> Generator[socket.socket | None]:
    """A socket that becomes readable when it is time to stop; or None, after stopping the dictation under way."""
    path = folders.sockets() / "dictate.sock"
    with socket.socket(socket.AF_UNIX) as switch:
        with path.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            with socket.socket(socket.AF_UNIX) as other:
                stopped_another = other.connect_ex(str(path)) == 0
            if not stopped_another:
                path.unlink(missing_ok=True)
                switch.bind(str(path))
                switch.listen()
        yield None if stopped_another else switch
