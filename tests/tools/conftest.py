import pytest

from sayso.tools import index
from sayso.tools.confinement import git
from sayso.tools.undo import snapshot


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    """These searches settle for less when time is short, which must not be down to a busy machine."""
    monkeypatch.setattr(index, "WALK_SECONDS", 120)
    monkeypatch.setattr(index, "SYMBOL_SECONDS", 120)
    monkeypatch.setattr(snapshot, "WALK_SECONDS", 120)
    monkeypatch.setattr(git, "SEARCH_SECONDS", 5)
