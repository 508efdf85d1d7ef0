"""Finding Ollama, and starting it when it is not running."""

import asyncio
import fcntl
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from typing import IO
from urllib.parse import urlsplit

import httpx

from ...core import folders
from ...core.errors import SaysoError
from .addresses import remote_host
from .base import ANSWER_SECONDS, NotInstalledError
from .installer import ollama_prefix

# Long enough that one `sayso run` after another finds the model still loaded.
LINGER_SECONDS = 60.0
START_SECONDS = 60
_GRAPHICS_CARDS = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")
_MACOS_APP = "/Applications/Ollama.app/Contents/Resources"


def find_program() -> str | None:
    return shutil.which("ollama", path=os.pathsep.join([*os.get_exec_path(), _MACOS_APP, str(ollama_prefix() / "bin")]))


class Service:
    def __init__(self, address: str, http: httpx.AsyncClient) -> None:
        self._address = address
        self._http = http
        self._lease: IO[str] | None = None
        self._starting = asyncio.Lock()

    async def version(self) -> str | None:
        """None if nothing listens at the address."""
        try:
            reply = await self._http.get("/api/version", timeout=ANSWER_SECONDS)
            return str(reply.raise_for_status().json()["version"])
        except (httpx.ConnectError, httpx.ReadError, httpx.RemoteProtocolError):
            return None
        except httpx.TimeoutException as error:
            raise SaysoError(f"Ollama at {self._address} does not answer.", "Restart it, then try again.") from error
        except (httpx.HTTPError, ValueError, LookupError, TypeError) as error:
            raise SaysoError(f"What answers at {self._address} is not Ollama.", "Check OLLAMA_HOST.") from error

    async def ensure(self) -> None:
        """Returns once Ollama answers. One that any Sayso started then stays until `release`."""
        parts = urlsplit(self._address)
        startable = not remote_host(self._address) and parts.scheme == "http" and not parts.path
        async with self._starting:
            if startable and not self._lease:
                self._lease = await asyncio.to_thread(_take_lease, folders.sockets() / f"ollama-{parts.port}.lease")
            if await self.version():
                return
            if not self._lease:
                raise SaysoError(f"Cannot reach Ollama at {self._address}.", "Start it there, or change OLLAMA_HOST.")
            await self._start(Path(self._lease.name))

    def release(self) -> None:
        if self._lease:
            self._lease.close()
            self._lease = None

    async def _start(self, lease: Path) -> None:
        program = find_program()
        if not program:
            raise NotInstalledError
        log = lease.with_suffix(".log")
        keeper = await asyncio.to_thread(self._spawn, program, lease, log)
        clock = asyncio.get_running_loop().time
        give_up = clock() + START_SECONDS
        while not await self.version():
            if clock() > give_up:
                last_words = log.read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2]
                raise SaysoError(f"Ollama did not start: {last_words[:300]}", f"Its log is {log}.")
            if keeper.returncode is not None:
                # Another Sayso may have won the port a moment ago.
                give_up = min(give_up, clock() + 1)
            await asyncio.sleep(0.05)

    def _spawn(self, program: str, lease: Path, log: Path) -> subprocess.Popen[bytes]:
        # OLLAMA_HOST=0.0.0.0 is honoured as an address to call, but what we start listens on this machine only.
        host = self._address.replace("//0.0.0.0", "//127.0.0.1").replace("//[::]", "//[::1]")
        with log.open("wb") as output:
            keeper = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.keeper", program, lease, str(LINGER_SECONDS)],
                env=_tuning() | os.environ | {"OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1"},
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        threading.Thread(target=keeper.wait, daemon=True).start()
        return keeper


def _tuning() -> dict[str, str]:
    """Flash attention helps a graphics card, and slows a processor's writing."""
    processor_only = sys.platform == "linux" and not any(map(os.path.exists, _GRAPHICS_CARDS))
    return {"OLLAMA_FLASH_ATTENTION": "0"} if processor_only else {}


def _take_lease(path: Path) -> IO[str]:
    path.touch()
    lease = path.open("a")
    fcntl.flock(lease, fcntl.LOCK_SH)
    return lease
