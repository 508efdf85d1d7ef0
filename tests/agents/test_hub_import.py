import json
from unittest.mock import AsyncMock

import httpx
import ollama
import pytest
from huggingface_hub import constants

from sayso.agents.models import hub_import
from sayso.core import folders

COMMIT = "a" * 40
FORMAT = "{% for m in messages %}<{{ m.role }}>{{ m.content }}</s>{% endfor %}"


@pytest.fixture
def snapshot(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(folders, "cache", lambda: tmp_path)
    monkeypatch.setattr(hub_import, "fetch", lambda *_: download(snapshot))
    snapshot = tmp_path / "hub" / "models--a--b" / "snapshots" / COMMIT
    return snapshot


def download(snapshot):
    snapshot.mkdir(parents=True, exist_ok=True)
    (snapshot.parents[1] / "refs").mkdir(exist_ok=True)
    (snapshot.parents[1] / "refs" / "main").write_text(COMMIT)
    for name in ("config.json", "tokenizer_config.json", "model.safetensors"):
        (snapshot / name).write_text(json.dumps({"chat_template": FORMAT}))
    return snapshot


async def import_with(*create_results):
    shown = ollama.ShowResponse(modelfile="FROM /elsewhere/blob", model_info={"tokenizer.ggml.pre": "default"})
    client = AsyncMock(**{"create.side_effect": create_results, "show.return_value": shown})
    transport = httpx.MockTransport(lambda request: httpx.Response(200))
    async with httpx.AsyncClient(base_url="http://127.0.0.1", transport=transport) as http:
        await hub_import.import_model("hub:a/b", client, http, print)


async def test_weights_that_the_user_had_are_kept(snapshot):
    download(snapshot)
    await import_with(None, None)
    assert (snapshot / "model.safetensors").exists()


async def test_our_own_download_is_kept_until_an_import_succeeds(snapshot):
    with pytest.raises(ollama.ResponseError):
        await import_with(None, ollama.ResponseError("no space left on device"))
    assert (snapshot / "model.safetensors").exists()
    await import_with(None, None)
    assert not snapshot.exists()


async def test_word_splitting_that_cannot_be_restored_is_reported(snapshot, capsys):
    steps = [{"type": "Digits"}, {"type": "ByteLevel"}]
    (download(snapshot) / "tokenizer.json").write_text(json.dumps({"pre_tokenizer": {"pretokenizers": steps}}))
    await import_with(None, None)
    assert "stray spaces" in capsys.readouterr().out
