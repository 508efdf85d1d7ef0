"""These tests use real models and system programs. One that cannot run has failed."""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

import pytest

from sayso.agents.models.catalog import COMPACT
from sayso.agents.models.installer import OLLAMA, install, ollama_prefix
from sayso.agents.models.library import Models
from sayso.agents.models.service import find_program
from sayso.core import folders
from sayso.core.settings import Settings


def _fail_if_skipped(report):
    if report.skipped:
        report.outcome = "failed"
        report.longrepr = f"A real test may not be skipped: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_if_skipped((yield))


@pytest.fixture(scope="session")
def ollama_program():
    if not find_program():
        asyncio.run(install(OLLAMA, ollama_prefix(), print))
    return find_program()


@pytest.fixture(scope="session")
def llama_server_program():
    prefix = folders.cache() / "llama.cpp"
    asyncio.run(install("llama.cpp * cpu*", prefix, print))
    return prefix / "bin" / "llama-server"


@pytest.fixture(scope="session")
def real_model(tmp_path_factory):
    """The compact model's name, after a real `sayso setup`. Ollama serves it until the session ends."""
    home = tmp_path_factory.mktemp("setup")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("SAYSO_")}
    subprocess.run(
        [Path(sys.executable).with_name("sayso"), "setup", "--yes", "--model", COMPACT.name],
        env=environment | {"SAYSO_HOME": str(home)},
        cwd=home,
        check=True,
        timeout=1800,
    )
    # A loop of its own, which is never the current one, so that async tests are not disturbed.
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        models = Models(Settings(server=""), print)
        runner.run(models.ready(COMPACT.name))
        yield COMPACT.name
        runner.run(models.close())
