"""`sayso ssh`: the user's own ssh, carrying this machine's microphone and speaker."""

import os
import signal
import subprocess
import sys
from typing import Any

import typer
from typer.core import TyperCommand

from ..core.errors import SaysoError

COMMAND_NOT_FOUND = 127
MISSING = """\
sayso: {host} has no `sayso` on a login shell's PATH. Install it there, from a clone of Sayso, with
    make install && ~/.local/bin/sayso setup
or, if it is there already, name it:
    sayso ssh {host} -- /path/to/sayso"""


class Verbatim(TyperCommand):
    """Leaves the arguments as they were typed, `--` included: they are ssh's to read."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if args[:1] == ["--help"]:
            return super().parse_args(ctx, args[:1])
        ctx.args = args
        return args


def register(app: typer.Typer) -> None:
    app.command(cls=Verbatim, options_metavar="[SSH OPTIONS] HOST [-- COMMAND]")(ssh)


def ssh(context: typer.Context) -> None:
    """Open Sayso on a server, with this machine's microphone and speaker."""
    from ..voice.link.remote import parse_destination, ssh_command
    from ..voice.link.station import Station

    destination = parse_destination(context.args)
    if not destination.host:
        context.fail("Name the server, as in `sayso ssh myserver`.")
    station = Station(os.environ.get("SAYSO_MICROPHONE", ""), lent=True)
    try:
        status = _run(ssh_command(destination, station.socket))
    finally:
        station.close()
    if status == COMMAND_NOT_FOUND and destination.command.split()[:1] == ["sayso"]:
        print(MISSING.format(host=destination.host), file=sys.stderr)
    raise typer.Exit(status)


def _run(command: list[str]) -> int:
    try:
        client = subprocess.Popen(command)
    except FileNotFoundError as error:
        raise SaysoError("ssh is not installed.", "Install OpenSSH's client.") from error
    # ssh has the terminal to put back, so it is the one to act on these.
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda number, _: client.send_signal(number))
    status = client.wait()
    return status if status >= 0 else 128 - status
