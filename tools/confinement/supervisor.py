"""A script that runs a program and lets none of its processes outlive it, or outlive Sayso.

    supervisor.py GRACE_SECONDS [WATCHED PATH]... -- PROGRAM [ARGUMENT]...

Sayso holds the other end of standard input. Closing it, or dying, stops the program.
"""

import ctypes
import os
import select
import signal
import sys
import time

_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36
_LINUX = sys.platform == "linux"


def main(grace: float, arguments: list[str]) -> int:
    split = arguments.index("--")
    links = {path: _link(path) for path in arguments[:split]}
    program = arguments[split + 1 :]
    woken, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda _number, _frame: None)
    # Orphans become our children, so leaving the process group hides nothing.
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)
    child = _start(program)

    while (status := _reap(child)) is None:
        ready = select.select([0, woken], [], [])[0]
        if 0 in ready or set(os.read(woken, 4096)) != {signal.SIGCHLD}:
            _ask_to_end(child, grace, bubblewrap=program[0].endswith("/bwrap"))
            status = 128 + signal.SIGTERM
            break
    _kill_all(child)
    mended = [path for path, link in links.items() if _mend(path, link)]
    if mended:
        os.write(1, os.fsencode(f"\nProtected, so what was put there now ends in .blocked: {', '.join(mended)}\n"))
    return status or int(bool(mended))


def _start(program: list[str]) -> int:
    if child := os.fork():
        return child
    try:
        os.setpgid(0, 0)
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
        os.execv(program[0], program)
    except OSError as error:
        os.write(2, os.fsencode(f"{program[0]}: {error.strerror}\n"))
    os._exit(127)


def _reap(child: int) -> int | None:
    """Collect whatever has ended. The child's exit status, as a shell gives it, if it is among them."""
    while (ended := os.waitpid(-1, os.WNOHANG))[0]:
        if ended[0] == child:
            code = os.waitstatus_to_exitcode(ended[1])
            return code if code >= 0 else 128 - code
    return None


def _ask_to_end(child: int, grace: float, bubblewrap: bool) -> None:
    if bubblewrap:
        # Were it to end now, it would kill the command before that could remove its lock files.
        _signal(child, signal.SIGSTOP)
        os.waitid(os.P_PID, child, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
    _signal(-child, signal.SIGTERM)
    time.sleep(grace)


def _kill_all(child: int) -> None:
    _signal(-child, signal.SIGKILL)
    # What runs as another user, through sudo, cannot be killed.
    deadline = time.monotonic() + 5
    while time.monotonic() < deadline:
        try:
            if os.waitpid(-1, os.WNOHANG)[0]:
                continue
        except ChildProcessError:
            return
        for process in _descendants() if _LINUX else [-child]:
            _signal(process, signal.SIGKILL)
        time.sleep(0.001)


def _descendants() -> list[int]:
    children: dict[int, list[int]] = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{name}/stat", "rb") as file:
                parent = int(file.read().rpartition(b")")[2].split()[1])
        except (OSError, IndexError):
            continue
        children.setdefault(parent, []).append(int(name))
    found = [os.getpid()]
    for process in found:
        found.extend(children.get(process, ()))
    return found[1:]


def _mend(path: str, link: str | None) -> bool:
    """Set aside what appeared under a protected name, and put back the link that was there."""
    if _link(path) == link and (link or not os.path.lexists(path)):
        return False
    # A new link higher up is the thing to move: what it leads to may not be the command's.
    intruder = path
    while os.path.realpath(parent := os.path.dirname(intruder)) != parent:
        intruder = parent
    try:
        if os.path.lexists(intruder):
            os.rename(intruder, f"{intruder}.{os.urandom(3).hex()}.blocked")
        if link:
            os.symlink(link, path)
    except OSError as error:
        os.write(1, os.fsencode(f"\nThe protected {path} was changed, and could not be mended: {error.strerror}\n"))
        return False
    return True


def _link(path: str) -> str | None:
    return os.readlink(path) if os.path.islink(path) else None


def _signal(process: int, number: int) -> None:
    try:  # noqa: SIM105 (importing contextlib would slow every command)
        os.kill(process, number)
    except OSError:
        pass


def _prctl(option: int, value: int) -> None:
    if _LINUX:
        ctypes.CDLL(None).prctl(option, ctypes.c_ulong(value), 0, 0, 0)


if __name__ == "__main__":
    os._exit(main(float(sys.argv[1]), sys.argv[2:]))
