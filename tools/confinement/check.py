"""What `sayso doctor` says about confinement."""

import sys

from ...core.checks import Check
from ...core.settings import Settings
from .sandbox import choose

_LINUX_FIX = (
    "Install bubblewrap (`sudo apt install bubblewrap`). If it is there but blocked, as on Ubuntu 24.04, "
    "allow it user namespaces: see docs/confinement.md."
)
_MAC_FIX = "Start Sayso from a terminal that is not itself in a sandbox."


def check(settings: Settings) -> list[Check]:
    sandbox, faults = choose()
    state = f"Commands run under {sandbox.name}" if sandbox else "Commands cannot be confined"
    fix = _MAC_FIX if sys.platform == "darwin" else _LINUX_FIX
    return [
        Check("confinement", bool(sandbox and sandbox.confines), "; ".join([state, *faults]), fix if faults else "")
    ]
