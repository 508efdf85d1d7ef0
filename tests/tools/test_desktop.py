import sys

import pytest
from support.commands import perform

from sayso.core.errors import SaysoError
from sayso.core.settings import Settings
from sayso.tools import desktop
from sayso.tools.base import Context


@pytest.fixture(autouse=True)
def opener(tmp_path, monkeypatch):
    """Notes what it is asked to open, and opens nothing."""
    program = tmp_path / "opener"
    program.write_text('#!/bin/sh\nprintf %s "$1" > "$0.asked"\n')
    program.chmod(0o755)
    monkeypatch.setattr(desktop, "system_program", lambda _: str(program))
    monkeypatch.setattr(desktop, "SETTLE_SECONDS", 30)
    monkeypatch.setenv("DISPLAY", ":0")
    return program


def prepare(root, target):
    return desktop.open_item.prepare(Context(root, Settings()), {"target": target})


async def test_what_is_shown_is_opened(workspace, opener):
    (workspace / "-a $b.md").touch()
    expected = {"-a $b.md": f"{workspace}/-a $b.md", "example.com": "https://example.com"}
    for target, item in (expected | {"http://localhost/?a&b": "http://localhost/?a&b"}).items():
        action = prepare(workspace, target)
        assert (action.preview, action.confined) == (item, False)
        assert (await perform(action)).status == "done"
        assert opener.with_suffix(".asked").read_text() == item


async def test_a_failure_is_not_called_success(workspace, opener):
    opener.write_text("#!/bin/sh\nexit 4\n")
    assert (await perform(prepare(workspace, "."))).status == "failed"


@pytest.mark.parametrize("target", ["missing.md", "file:///etc", "../opener", "go.desktop", "program"])
def test_refusals(workspace, target):
    (workspace / "go.desktop").touch()
    (workspace / "program").touch(0o755)
    with pytest.raises(SaysoError):
        prepare(workspace, target)


def test_without_a_desktop(workspace, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.delenv("DISPLAY")
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    with pytest.raises(SaysoError, match="no desktop"):
        prepare(workspace, ".")
