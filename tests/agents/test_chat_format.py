"""What Ollama makes of these templates is checked in tests/real/test_model_servers.py."""

import json

import pytest

from sayso.agents.models.chat_format import chat_format
from sayso.core.errors import SaysoError

WITH_DEFAULT = (
    "{% if messages[0].role != 'system' %}<system>You are Bot.{{ eos_token }}{% endif %}"
    "{% for m in messages %}<{{ m.role }}>{{ m.content }}{{ eos_token }}{% endfor %}"
)


def test_the_markers_are_the_models_own_and_its_default_prompt_is_left_out(tmp_path):
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"eos_token": {"content": "</s>"}}))
    (tmp_path / "chat_template.jinja").write_text(WITH_DEFAULT)
    template, stop = chat_format(tmp_path)
    assert '"<user>"' in template
    assert "Bot" not in template
    assert stop == ["</s>"]


@pytest.mark.parametrize("config", [{}, {"chat_template": "{% broken"}, {"chat_template": "no messages"}])
def test_a_model_that_cannot_chat_is_refused(tmp_path, config):
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(config))
    with pytest.raises(SaysoError, match="no chat format"):
        chat_format(tmp_path)
