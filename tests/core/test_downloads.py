"""Downloads, from a hub that is a folder."""

import sys
import threading
from types import SimpleNamespace

import pytest

from sayso.core import folders
from sayso.core.downloads import fetch, fetched
from sayso.core.errors import SaysoError

NAME = "owner/model"


@pytest.fixture
def hub(tmp_path, monkeypatch):
    hub = SimpleNamespace(folder=tmp_path / "snapshot", online=True, bars=[])

    def snapshot_download(repository, allow_patterns, tqdm_class):
        hub.bars.append(tqdm_class)
        hub.folder.mkdir(exist_ok=True)
        (hub.folder / "config.json").touch()
        if not hub.online:
            raise OSError("The network is down")
        (hub.folder / "model.safetensors").touch()
        return hub.folder

    monkeypatch.setitem(sys.modules, "huggingface_hub", SimpleNamespace(snapshot_download=snapshot_download))
    monkeypatch.setattr(folders, "cache", lambda: tmp_path)
    return hub


def test_what_was_downloaded_is_used_without_the_network(hub):
    fetch(NAME, lambda _: None)
    hub.online = False
    assert fetch(NAME, lambda _: None) == hub.folder


def test_an_interrupted_download_or_a_deleted_file_does_not_count(hub):
    hub.online = False
    with pytest.raises(SaysoError, match="The network is down"):
        fetch(NAME, lambda _: None)
    assert fetched(NAME) is None
    hub.online = True
    (fetch(NAME, lambda _: None) / "model.safetensors").unlink()
    assert fetched(NAME) is None


def test_the_progress_bar_locks_with_no_helper_process(hub):
    fetch(NAME, lambda _: None)
    assert isinstance(hub.bars[0].get_lock(), type(threading.RLock()))
