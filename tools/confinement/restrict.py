"""A script that puts itself under Landlock and seccomp, then becomes a program.

    restrict.py ABI [r:PATH | w:PATH]... -- PROGRAM [ARGUMENT]...

With no paths it only cuts off other programs' Unix sockets, which is what bubblewrap cannot do.
"""

import ctypes
import errno
import os
import signal
import struct
import sys

# The Landlock versions that first guard truncation, signals and Unix sockets with a path.
TRUNCATE_ABI, SCOPE_ABI, SOCKET_ABI = 3, 6, 9
# The audit code; socket and socketpair; then add_key, request_key and keyctl.
MACHINES = {"x86_64": (0xC000003E, 41, 53, 248, 249, 250), "aarch64": (0xC00000B7, 198, 199, 217, 218, 219)}

_IO_URING_SETUP, _CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 425, 444, 445, 446
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 1 << 1, 1 << 2, 1 << 3
_MAKE_DEVICE, _REFER, _TRUNCATE, _RESOLVE_UNIX = 1 << 6 | 1 << 11, 1 << 13, 1 << 14, 1 << 16
_FILE_RIGHTS = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
_PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 22, 38


def version() -> int:
    """The kernel's Landlock version, or 0 where this script cannot work."""
    if sys.platform != "linux" or os.uname().machine not in MACHINES:
        return 0
    return max(0, ctypes.CDLL(None).syscall(_CREATE_RULESET, None, ctypes.c_long(0), 1))


def main(arguments: list[str]) -> None:
    split = arguments.index("--")
    abi, paths, program = int(arguments[0]), arguments[1:split], arguments[split + 1 :]
    _call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    if paths:
        handled = _REFER - 1 | _REFER * (abi > 1) | _TRUNCATE * (abi >= TRUNCATE_ABI)
        rights = {"r": _EXECUTE | _READ_FILE, "w": handled & ~_MAKE_DEVICE}
        _landlock(abi, handled, [("/", _READ_DIR), *((path[2:], rights[path[0]]) for path in paths)])
        _seccomp(unix_sockets=abi >= SOCKET_ABI)
        # Root's privileges reach past both.
        _call("capset", struct.pack("Ii", 0x20080522, 0), bytes(24))
    else:
        # Any ruleset forbids moving files between folders unless it says otherwise.
        _landlock(abi, _REFER, [("/", _REFER)])
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(program[0], program)


def _landlock(abi: int, handled: int, rules: list[tuple[str, int]]) -> None:
    # No rule grants sockets, so only those that the command makes itself can be reached.
    attributes = struct.pack("3Q", handled | _RESOLVE_UNIX * (abi >= SOCKET_ABI), 0, 0b11 * (abi >= SCOPE_ABI))
    ruleset = _call("syscall", _CREATE_RULESET, attributes, len(attributes), 0)
    for path, rights in rules:
        try:
            place = os.open(path, os.O_PATH | os.O_NOFOLLOW)
        except OSError:
            continue
        fitting = rights if os.path.isdir(place) else rights & _FILE_RIGHTS
        _call("syscall", _ADD_RULE, ruleset, 1, struct.pack("=Qi", fitting, place), 0)
        os.close(place)
    _call("syscall", _RESTRICT_SELF, ruleset, 0)


def _seccomp(unix_sockets: bool) -> None:
    """Refuse the sockets that Landlock does not govern, io_uring (which can open them) and the kernel's keyring."""
    machine, socket, socketpair, *keyring = MACHINES[os.uname().machine]
    load, mask, equal, at_least, answer = 0x20, 0x54, 0x15, 0x35, 0x06
    allow, refuse = (answer, 0, 0, 0x7FFF0000), (answer, 0, 0, 0x50000 | errno.EPERM)
    local = allow if unix_sockets else refuse
    # Each line is (operation, lines to skip if true, lines to skip if false, value).
    lines = [(load, 0, 0, 4), (equal, 1, 0, machine), refuse, (load, 0, 0, 0), (at_least, 0, 1, 1 << 30), refuse]
    for call in (_IO_URING_SETUP, *keyring):
        lines += [(equal, 0, 1, call), refuse]
    lines += [(equal, 0, 4, socket), (load, 0, 0, 16), (equal, 0, 1, 1), local, refuse]
    # One of a datagram pair can send to any path. Stream (1) and packet (5) pairs cannot.
    lines += [(equal, 0, 4, socketpair), (load, 0, 0, 24), (mask, 0, 0, 0b1011), (equal, 1, 0, 1), local, allow]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *line) for line in lines))
    _call("prctl", _PR_SET_SECCOMP, 2, struct.pack("HP", len(lines), ctypes.addressof(code)), 0, 0)


def _call(function: str, *arguments: int | bytes) -> int:
    values = [ctypes.c_long(value) if isinstance(value, int) else value for value in arguments]
    if (result := ctypes.CDLL(None, use_errno=True)[function](*values)) < 0:
        sys.exit(f"Landlock: {function} {arguments[0]!r}: {os.strerror(ctypes.get_errno())}")
    return result


if __name__ == "__main__":
    main(sys.argv[1:])
