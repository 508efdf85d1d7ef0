import pytest

from sayso.tui.app import SaysoApp
from sayso.tui.screens import main


@pytest.fixture(autouse=True)
def lasting_messages(monkeypatch):
    """Hints and toasts stay until a slow machine has looked at them."""
    monkeypatch.setattr(main, "_HINT_S", 600)
    monkeypatch.setattr(SaysoApp, "NOTIFICATION_TIMEOUT", 600)
