"""Seatbelt, on macOS. Paths go in as parameters, so no name can change the profile."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from .policy import Policy, anchors

# Other services stay closed: through them a command could open programs, the keychain or the network.
_BASE = """(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read* ipc-posix-sem ipc-posix-shm user-preference-read)
(allow signal (target same-sandbox))
(allow process-info* (target same-sandbox))
(allow system-socket (socket-domain AF_UNIX))
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.opendirectoryd.membership")
  (global-name "com.apple.bsd.dirhelper"))
(allow file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
(deny file-read-data (regex #"^/dev/tty"))"""


@dataclass(frozen=True)
class Seatbelt:
    name = "Seatbelt"
    confines = True

    def gaps(self, root: Path) -> list[str]:
        return []

    def wrap(self, policy: Policy) -> list[str]:
        parameters: dict[Path, str] = {}

        def rule(action: str, paths: Iterable[Path], match: str = "subpath") -> str:
            filters = [f'({match} (param "{parameters.setdefault(path, f"P{len(parameters)}")}"))' for path in paths]
            # A rule with no filter would apply to everything.
            return f"({action} {' '.join(filters)})" if filters else ""

        # The last rule that matches decides.
        rules = [
            _BASE,
            rule("allow file-write*", policy.writable),
            rule("deny file-write*", (*policy.hidden, *policy.startup, *policy.pinned, *policy.repositories)),
            rule("deny file-write-unlink", anchors(policy), "literal"),
            rule("deny file-read-data", policy.hidden),
            rule("allow file-read-data file-write*", (policy.temporary, policy.cache)),
            rule("allow network-bind network-inbound network-outbound", [policy.temporary]),
        ]
        definitions = [f"-D{name}={path}" for path, name in parameters.items()]
        return ["/usr/bin/sandbox-exec", "-p", "\n".join(filter(None, rules)), *definitions, "--"]
