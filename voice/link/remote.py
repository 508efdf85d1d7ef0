"""The ssh command line that carries a station's socket to a server, and what runs there."""

import re
import secrets
from pathlib import Path
from typing import NamedTuple

LINKS = "link-*.sock"
# Set on the server when sshd made no socket.
REFUSED_VARIABLE = "SAYSO_LINK_REFUSED"
REFUSED = "This server forbids socket forwarding, so there is no voice. Typing works."

_OPTIONS_WITH_A_VALUE = re.compile(r"-[^BbcDEeFIiJLlmOoPpQRSWw]*[BbcDEeFIiJLlmOoPpQRSWw]")

# sshd makes the socket before any command runs, when the private folder may not exist and the laptop cannot know
# its name. So the socket, which only its owner can use, starts in /tmp and is moved. The folder is the one that
# core.folders.sockets() names. Every login shell must read this alike between single quotes: it has none of those,
# no exclamation mark, no doubled backslash and no line break.
_SCRIPT = """
made=/tmp/sayso-{name}; folder=/tmp/sayso-$(id -u); link=$folder/{name};
mkdir -m 700 $folder 2>/dev/null;
if [ -z "$(find $made -prune -type s -user $(id -u) 2>/dev/null)" ]; then
  echo "sayso: {refused}" >&2; export {variable}=1; sleep 2;
elif [ -z "$(find $folder -prune -type d -user $(id -u) -perm 700)" ]; then
  echo "sayso: $folder is not a private folder of yours, so there is no voice." >&2; rm -f $made; sleep 2;
else chmod 600 $made; mv $made $link; fi;
command=$(printf -- "{command}"); shell=${{SHELL:-sh}}; trap : INT QUIT;
case $shell in
  *csh) PATH=$(echo "printenv PATH" | "$shell" -l 2>/dev/null | grep / | tail -n 1):$PATH "$shell" -c "$command";;
  *) "$shell" -l -c "$command";;
esac;
status=$?; rm -f $link 2>/dev/null; exit $status
"""


class Destination(NamedTuple):
    options: list[str]
    host: str
    # One line for the server's shell, as with ssh itself.
    command: str


def parse_destination(arguments: list[str]) -> Destination:
    """Split `[OPTIONS] HOST [OPTIONS] [--] [COMMAND]` as ssh does. The host is empty if there is none."""
    options: list[str] = []
    host = ""
    rest = list(arguments)
    while rest and rest[0] != "--":
        if rest[0].startswith("-"):
            count = 2 if _OPTIONS_WITH_A_VALUE.fullmatch(rest[0]) else 1
            options += rest[:count]
            del rest[:count]
        elif host:
            break
        else:
            host = rest.pop(0)
    if rest[:1] == ["--"]:
        del rest[0]
    if rest and not host:
        host = rest.pop(0)
    return Destination(options, host, " ".join(rest) or "sayso")


def ssh_command(destination: Destination, station: Path) -> list[str]:
    name = LINKS.replace("*", secrets.token_hex(12))
    # ssh keeps the first value that it is given for a setting, so the user's own options win.
    ours = ["-tt", "-o", "ExitOnForwardFailure=no", "-o", "RemoteCommand=none", "-R", f"/tmp/sayso-{name}:{station}"]
    script = _SCRIPT.format(name=name, refused=REFUSED, variable=REFUSED_VARIABLE, command=_octal(destination.command))
    return ["ssh", *destination.options, *ours, "--", destination.host, f"exec sh -c '{' '.join(script.split())}'"]


def _octal(text: str) -> str:
    """The text as a printf format in which no shell sees anything special."""
    raw = text.encode(errors="surrogateescape")
    return re.sub(rb"[^\w./=-]", lambda match: b"\\%03o" % match[0][0], raw).decode()
