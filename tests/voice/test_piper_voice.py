import sys
from unittest.mock import MagicMock

from sayso.core import folders
from sayso.voice.piper_voice import PiperVoice


def test_what_a_voice_downloads_goes_to_the_cache_and_not_the_workspace(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", MagicMock())
    monkeypatch.setitem(sys.modules, "piper", piper := MagicMock())
    for name in ("voice.onnx", "voice.onnx.json"):
        (tmp_path / name).write_text("{}")
    PiperVoice(str(tmp_path / "voice.onnx"), print)
    assert piper.PiperVoice.call_args.kwargs["download_dir"] == folders.cache()
