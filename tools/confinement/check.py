"""What `sayso doctor` says about confinement."""

import sys

from ...core.checks import Check
from ...core.settings import Settings
from . import sandbox

_LINUX_FIX = (
    "Install bubblewrap (`sudo apt install bubblewrap`). If it is there but blocked, as on Ubuntu 24.04, "
    "allow it user namespaces: see docs/confinement.md."
)
_MAC_FIX = "Start Sayso from a terminal that is not itself in a sandbox."


def check(settings: Settings) -> list[Check]:
    box, faults = sandbox.choose()
    state = f"Commands run under {box.name}" if box else "Commands cannot be confined"
    if box and not box.confines:
        state += ", only partly confined"
    fix = _MAC_FIX if sys.platform == "darwin" else _LINUX_FIX
    return [Check("confinement", box is not None, "; ".join([state, *faults]), fix if faults else "")]
