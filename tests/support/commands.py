"""Running real commands through the shell tools."""

import os
import subprocess

import psutil

from sayso.core.settings import Settings
from sayso.tools.base import Context, Terms
from sayso.tools.shell import run_command


def prepare(root, command):
    return run_command.prepare(Context(root, Settings()), {"command": command})


async def perform(action, show=lambda _: None, deadline_s=60, unconfined=False):
    return await action.perform(Terms(show, deadline_s, unconfined))


async def sh(root, command, **terms):
    return await perform(prepare(root, command), **terms)


def move_home(monkeypatch, folder):
    folder.mkdir(exist_ok=True)
    monkeypatch.setenv("HOME", str(folder))
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    return folder.resolve()


def git(folder, *arguments):
    return subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


def unique_sleep():
    """A command that can be told from every other process."""
    return f"sleep 200.{int.from_bytes(os.urandom(4))}"


def running(command):
    return [process for process in psutil.process_iter(["cmdline"]) if process.info["cmdline"] == command.split()]
