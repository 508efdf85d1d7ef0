"""The main job where there is no network, with every address that any of its processes tries written down."""

import base64
import os
import re
import shlex
import time
from pathlib import Path

from support.processes import Bridge
from support.speech import silence, synthesize
from support.terminal import SAYSO

from sayso.core import events as e
from sayso.core import folders

OLLAMA_PORT, DNS_PORT = 11434, 53
# Libraries report some seconds after they load. Waiting can only show more, so it cannot fail the test by chance.
WATCH_S = 15
# Where programs, libraries and models are.
PASSED_ON = re.compile(r"HOME|PATH|LD_LIBRARY_PATH|OLLAMA_MODELS|(SAYSO|XDG)_\w+|\w+_CACHE(_DIR)?|HF_HOME")
ADDRESS = re.compile(r'sin6?_port=htons\((\d+)\)[^"]*"([^"]+)"')


def cut_off(folder, trace):
    """A `sayso` with a loopback of its own and nothing else, where it starts its own Ollama and memory helper."""
    resolver = folder / "resolv.conf"
    resolver.write_text("nameserver 127.0.0.1\n")
    command = [
        # A user's variables: libraries keep quiet where they see a build machine's, or this process's own switches.
        *["env", "-i", "OLLAMA_NOPRUNE=1"],
        *[f"{name}={value}" for name, value in os.environ.items() if PASSED_ON.fullmatch(name)],
        *["bwrap", "--unshare-net", "--unshare-pid", "--die-with-parent", "--dev-bind", "/", "/", "--proc", "/proc"],
        # A system resolver's socket would carry a look-up out unseen.
        *["--tmpfs", "/run", "--ro-bind", resolver, Path("/etc/resolv.conf").resolve()],
        *["--perms", "0700", "--tmpfs", folders.sockets()],
        *["strace", "-D", "-f", "--seccomp-bpf", "-qq", "-s", "80", "-o", trace],
        *["-e", "trace=connect,sendto,sendmsg,sendmmsg", "-e", "signal=none", SAYSO],
    ]
    program = folder / "sayso"
    program.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
    program.chmod(0o755)
    return program


def test_the_main_job_tries_no_address_but_its_own(real_model, workspace, tmp_path):
    trace = tmp_path / "trace"
    request = silence(0.2) + synthesize("Create hello dot pie that prints hello world, and run it.") + silence(0.2)
    with Bridge("--model", real_model, cwd=workspace, env={}, program=cut_off(tmp_path, trace)) as bridge:
        assert not bridge.until(e.Ready).notices
        loaded = time.monotonic()
        bridge.send("switch_role", role="coder")
        bridge.send("audio", pcm=base64.b64encode(request).decode())
        bridge.send("audio_end")
        assert bridge.finish().steps == [("create_file", "done"), ("run_command", "done")]
        time.sleep(max(0, loaded + WATCH_S - time.monotonic()))
        bridge.end()
        assert bridge.status() == 0

    tried = {(host, int(port)) for port, host in ADDRESS.findall(trace.read_text())}
    assert ("127.0.0.1", OLLAMA_PORT) in tried, "The trace missed what is known to happen"
    assert not {(host, port) for host, port in tried if host not in ("127.0.0.1", "::1") or port == DNS_PORT}
