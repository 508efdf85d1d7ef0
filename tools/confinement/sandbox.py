"""Choosing the sandbox. One counts only after it has been seen to work on this machine."""

import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple, Protocol

from . import restrict
from .bubblewrap import Bubblewrap
from .landlock import Landlock
from .policy import INSTALLATION, Policy
from .programs import system_program
from .seatbelt import Seatbelt


class Sandbox(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def confines(self) -> bool:
        """Whether it stops the network and every change outside the workspace."""
        ...

    def gaps(self, root: Path) -> list[str]:
        """Where it differs from the usual promise, for the card."""
        ...

    def wrap(self, policy: Policy) -> list[str]:
        """The words that go before a program to confine it."""
        ...


class Choice(NamedTuple):
    sandbox: Sandbox | None
    # Why each better one is not in use.
    faults: tuple[str, ...] = ()


@cache
def choose() -> Choice:
    faults: list[str] = []
    candidates: list[Sandbox] = []
    if sys.platform == "darwin":
        candidates.append(Seatbelt())
    else:
        abi = restrict.version()
        if program := system_program("bwrap"):
            candidates.append(Bubblewrap(program, abi))
        else:
            faults.append("bubblewrap is not installed")
        if abi:
            candidates.append(Landlock(abi))
    for candidate in candidates:
        if not (fault := probe(candidate)):
            return Choice(candidate, tuple(faults))
        faults.append(f"{candidate.name} does not work here ({fault})")
    return Choice(None, tuple(faults))


def probe(sandbox: Sandbox) -> str:
    """What went wrong when it was asked to allow one write, and to stop another and a read. Empty if nothing."""
    try:
        with tempfile.TemporaryDirectory() as name:
            top = Path(name).resolve()
            work, temporary, private, secret = (top / part for part in ("work", "tmp", "cache", "secret"))
            for folder in (work, temporary, private):
                folder.mkdir()
            secret.write_text("secret\n")
            policy = Policy((work,), temporary, private, hidden=(secret,), needed=(top, *INSTALLATION))
            trial = 'cd "$0" && echo > work/in; echo > out; read line < secret; echo "$line"'
            words = [*sandbox.wrap(policy), "/bin/sh", "-c", trial, str(top)]
            run = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, cwd="/", env={}, timeout=20)
            if not (work / "in").exists():
                return run.stderr.decode(errors="replace").strip().partition("\n")[0] or "it did not start"
            return "it let a trial command out" if (top / "out").exists() or b"secret" in run.stdout else ""
    except (OSError, subprocess.TimeoutExpired) as error:
        return getattr(error, "strerror", None) or "it did not answer"
