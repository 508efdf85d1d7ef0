"""Opening a file or an address in the desktop's own program."""

import asyncio
import os
import re
import subprocess
import sys
from pathlib import Path

from ..core.errors import SaysoError
from .base import Action, Context, Result, Terms, tool
from .confinement.environment import without_keys
from .confinement.programs import system_program
from .paths import inside

# Some openers return at once. Others stay for as long as the program that they started.
SETTLE_SECONDS = 1.0

_ADDRESS = re.compile(r"(https?://|mailto:)\S+", re.IGNORECASE)
_SITE = re.compile(r"(www\.[\w.-]+|[\w.-]+\.(com|org|net|edu|gov|io|dev|cn))(/\S*)?", re.IGNORECASE)
_LAUNCHERS = re.compile(r"\.(desktop|app|appimage|command|terminal|tool|workflow|jar|exe|bat|(file|inet)loc)", re.I)


@tool(changes=True)
def open_item(context: Context, target: str) -> Action:
    """Open a file, a folder or a web address in the desktop's own program."""
    item = _item(context.root, target.strip())
    opener = _opener()

    async def perform(terms: Terms) -> Result:
        status = await asyncio.to_thread(_hand_over, opener, item)
        if status:
            return Result(f"Could not open {target}: {Path(opener).name} gave exit status {status}", status="failed")
        return Result(f"Asked the desktop to open {target}")

    return Action(
        title=f"Open {target}",
        preview=item,
        preview_kind="text",
        confined=False,
        perform=perform,
        notes=("Opens in the desktop's own program, which is not confined.",),
        basis=item,
        editable="target",
    )


def _item(root: Path, target: str) -> str:
    if _ADDRESS.fullmatch(target) and target.isprintable():
        return target
    if "://" in target:
        raise SaysoError(f"{target} is not a web address.", "Only http, https and mailto addresses can be opened.")
    path = inside(root, target).resolve()
    if not path.exists():
        if _SITE.fullmatch(target):
            return f"https://{target}"
        raise SaysoError(f"There is no {target} to open.")
    if _LAUNCHERS.fullmatch(path.suffix) or (not path.suffix and path.is_file() and os.access(path, os.X_OK)):
        raise SaysoError(f"Opening {target} would run it unconfined.", "Ask to run it, or to read it.")
    return str(path)


def has_desktop() -> bool:
    return sys.platform == "darwin" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def _opener() -> str:
    if not has_desktop():
        raise SaysoError("There is no desktop here to open it on.", "Ask to read it instead.")
    if not (opener := system_program("open" if sys.platform == "darwin" else "xdg-open")):
        raise SaysoError("xdg-open is not installed.", "Install xdg-utils.")
    return opener


def _hand_over(opener: str, item: str) -> int | None:
    """The program is the user's from here on, and outlives Sayso."""
    nothing = subprocess.DEVNULL
    process = subprocess.Popen(
        [opener, item],
        stdin=nothing,
        stdout=nothing,
        stderr=nothing,
        cwd="/",
        env=without_keys(),
        start_new_session=True,
    )
    try:
        return process.wait(SETTLE_SECONDS)
    except subprocess.TimeoutExpired:
        return None
