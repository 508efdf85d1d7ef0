"""The ssh command line, and the script that it runs on the server."""

import json
import os
import re
import shlex
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.terminal import SAYSO

from sayso.core import folders
from sayso.voice.link.remote import LINKS, parse_destination, ssh_command


@pytest.mark.parametrize(
    ("line", "options", "command"),
    [
        ("host", "", "sayso"),
        ("-p 22 -vv -i key -J jump host", "-p 22 -vv -i key -J jump", "sayso"),
        ("-4Ap 22 -oUser=p host -l me -- tmux attach -t 0", "-4Ap 22 -oUser=p -l me", "tmux attach -t 0"),
        ("-F -- host sayso --model m", "-F --", "sayso --model m"),
        ("host -- ls -- --help", "", "ls -- --help"),
        ("-q -- host ls -l", "-q", "ls -l"),
    ],
)
def test_arguments_are_split_as_ssh_splits_them(line, options, command):
    assert parse_destination(line.split()) == (options.split(), "host", command)


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")))
def test_no_login_shell_sees_anything_special_in_any_command(command):
    line = ssh_command(parse_destination(["host", "--", command]), Path("/station"))[-1]
    assert re.fullmatch(r"exec sh -c '[^'!\n]*'", line)
    assert "\\\\" not in line


@pytest.fixture
def log_in():
    """Does what sshd does, with a folder of its own in place of /tmp."""
    with tempfile.TemporaryDirectory(dir="/tmp") as tmp:

        def log_in(command):
            *_, forward, _, _, line = ssh_command(parse_destination(["host", "--", command]), Path("/station"))
            with socket.socket(socket.AF_UNIX) as listener:
                listener.bind(forward.partition(":")[0].replace("/tmp", tmp))
            line = line.replace("=/tmp/", f"={tmp}/").replace("sleep 2", ":")
            environment = {"PATH": os.defpath, "HOME": tmp}
            return subprocess.run(line, shell=True, env=environment, capture_output=True, text=True)

        log_in.folder = Path(tmp) / folders.sockets().name
        yield log_in


def test_the_socket_moves_into_a_private_folder_that_did_not_exist(log_in):
    done = log_in(f"ls -ld {log_in.folder} {log_in.folder}/{LINKS}; exit 5")
    assert [line[:10] for line in done.stdout.splitlines()] == ["drwx------", "srw-------"]
    assert done.returncode == 5
    assert list(log_in.folder.parent.rglob("*")) == [log_in.folder]


def test_a_folder_that_others_can_enter_is_not_used(log_in):
    log_in.folder.mkdir()
    log_in.folder.chmod(0o777)
    done = log_in(f"ls {log_in.folder}")
    assert "not a private folder" in done.stderr
    assert not done.stdout
    assert list(log_in.folder.parent.rglob("*")) == [log_in.folder]


def test_options_and_status_pass_through_and_nothing_heavy_is_loaded(tmp_path):
    fake = "import json, sys; print(json.dumps(sys.argv[1:])); sys.exit(42)"
    (tmp_path / "ssh").write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, "-c", fake])} "$@"')
    (tmp_path / "ssh").chmod(0o755)
    options = ["-v", "-o", "ProxyCommand=nc %h %p", "-L8080:localhost:80", "-V"]
    done = subprocess.run(
        [SAYSO, "ssh", *options, "me@host", "--", "sayso", "--help"],
        env=os.environ | {"PATH": str(tmp_path), "PYTHONPROFILEIMPORTTIME": "1"},
        capture_output=True,
        text=True,
    )
    arguments = json.loads(done.stdout)
    assert (arguments[: len(options)], arguments[-2], done.returncode) == (options, "me@host", 42)
    assert not re.search(r"\| +(sayso.core.events|asyncio|numpy|textual)$", done.stderr, re.MULTILINE)
    assert not Path(arguments[-4].partition(":")[2]).exists()


def test_no_host_is_wrong_usage():
    assert subprocess.run([SAYSO, "ssh", "-p", "22"], capture_output=True).returncode == 2
