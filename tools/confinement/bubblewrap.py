"""Bubblewrap, on Linux: the whole disk read-only, with other mounts laid over it."""

import os
from dataclasses import dataclass
from pathlib import Path

from .policy import Policy, anchors, is_within
from .programs import script
from .restrict import SOCKET_ABI

_TMP, _RUN = Path("/tmp"), Path("/run")
_ISOLATION = ("--unshare-all", "--die-with-parent", "--cap-drop", "ALL")


@dataclass(frozen=True)
class Bubblewrap:
    program: str
    # The kernel's Landlock version, or 0.
    abi: int
    name = "bubblewrap"
    confines = True

    def gaps(self, root: Path) -> list[str]:
        return []

    def wrap(self, policy: Policy) -> list[str]:
        # For each place, how it is mounted. Later lines win.
        mounts = {Path("/"): ("--ro-bind", "/"), _RUN: ("--tmpfs",)}
        mounts |= {path: ("--ro-bind-try", str(path)) for path in policy.needed if is_within(path, [_RUN])}
        if not is_within(_TMP, policy.writable):
            mounts[_TMP] = ("--bind", str(policy.temporary))
            mounts |= {path: ("--ro-bind", str(path)) for path in _kept_in_tmp(policy)}
        writable = (*policy.writable, *anchors(policy), policy.temporary, policy.cache)
        mounts |= {path: ("--bind", str(path)) for path in writable}
        mounts |= {Path("/dev"): ("--dev",), Path("/proc"): ("--proc",), Path("/sys"): ("--ro-bind-try", "/sys")}

        hidden = [path for path in policy.hidden if _is_reachable(path)]
        for path in filter(_is_reachable, (*policy.startup, *policy.pinned, *policy.repositories)):
            if not is_within(path, hidden):
                mounts[path] = ("--ro-bind", str(path))
        # A read-only mount does not stop connect(). Newer kernels can; on others each socket is covered.
        guarded = self.abi >= SOCKET_ABI
        covered: list[Path] = hidden if guarded else hidden + _sockets()
        # Build tools accept an empty settings file, but not one that cannot be opened.
        empty = policy.cache.with_name("empty")
        empty.touch()
        for path in sorted(covered):
            nearest = next(place for place in (path, *path.parents) if place in mounts)
            if mounts[nearest][-1] == str(nearest):
                mounts[path] = ("--tmpfs",) if path.is_dir() else ("--ro-bind", str(empty))

        words = [word for path in sorted(mounts) for word in (*mounts[path], str(path))]
        words += [word for path, how in mounts.items() if how == ("--tmpfs",) for word in ("--remount-ro", str(path))]
        inner = [*script("restrict.py"), str(self.abi), "--"] if guarded else []
        return [self.program, *_ISOLATION, *words, "--", *inner]


def _is_reachable(path: Path) -> bool:
    """Root has no privileges in the sandbox, so another user's private folder is closed to it there."""
    try:
        folders = [parent.stat() for parent in path.parents] if os.geteuid() == 0 else []
    except OSError:
        return False
    return os.path.exists(path) and all(
        found.st_uid == 0 or found.st_mode & (0o010 if found.st_gid in (os.getegid(), *os.getgroups()) else 0o001)
        for found in folders
    )


def _kept_in_tmp(policy: Policy) -> set[Path]:
    """The folders of the real /tmp that show through the private one, such as the one that holds the workspace."""
    needed = (*policy.needed, policy.temporary, policy.cache)
    kept = {Path(*path.parts[:3]) for path in needed if _TMP in path.parents and os.path.isdir(path)}
    for path in kept:
        # An earlier command may have left a link where bubblewrap is about to mount.
        if (mount_point := policy.temporary / path.name).is_symlink() or mount_point.is_file():
            mount_point.unlink()
    return kept


def _sockets() -> list[Path]:
    rows = [line.split(maxsplit=7) for line in Path("/proc/net/unix").read_bytes().splitlines()]
    named = {os.fsdecode(row[7]) for row in rows if len(row) == 8 and row[7].startswith(b"/")}
    return [path for name in named if _is_reachable(Path(name)) and (path := Path(name).resolve()).is_socket()]
