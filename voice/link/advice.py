"""What to tell a user who came in over SSH and has no link."""

import getpass
import os

from ...core.errors import SaysoError
from .remote import REFUSED, REFUSED_VARIABLE


def missing_link() -> SaysoError | None:
    """How to get a link. None for a user who is at this machine."""
    if REFUSED_VARIABLE in os.environ:
        return SaysoError(REFUSED, "Its administrator can set AllowStreamLocalForwarding and AllowTcpForwarding.")
    if command := _command_for_this_server():
        return SaysoError("There is no microphone here.", f"To talk, connect from your laptop with: {command}")
    return None


def _command_for_this_server() -> str | None:
    match os.environ.get("SSH_CONNECTION", "").split():
        case [_, _, address, port]:
            options = "" if port == "22" else f"-p {port} "
        case _ if "SSH_TTY" in os.environ:
            options, address = "", os.uname().nodename
        case _:
            return None
    return f"sayso ssh {options}{getpass.getuser()}@{address}" + (" -- tmux attach" if "TMUX" in os.environ else "")
