"""Turns a Hugging Face model's Jinja chat template into the Go template that Ollama needs."""

import json
import re
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from ...core.errors import SaysoError

_MARK = "SAYSOMARK"


class ChatFormat(NamedTuple):
    template: str
    stop: list[str]


def chat_format(folder: Path) -> ChatFormat:
    """The model's own markers round each message, with no default system prompt and a last reply left open."""
    try:
        return _translate(_Original(folder))
    except (OSError, LookupError, ValueError, TypeError, TemplateError) as error:
        raise SaysoError(
            "That model has no chat format that Sayso can follow.", "Choose one that is tuned for chat or instructions."
        ) from error


class _Original:
    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "tokenizer_config.json").read_bytes())
        separate = folder / "chat_template.jinja"
        source = separate.read_text(encoding="utf-8") if separate.exists() else config["chat_template"]
        end: Any = config.get("eos_token") or ""
        self._end = end if isinstance(end, str) else end["content"]
        self._template = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        ).from_string(source)

    def gaps(self, *roles: str, replying: bool = False) -> list[str]:
        """What the template writes before, between and after messages of these roles."""
        text = self._template.render(
            messages=[{"role": role, "content": _MARK} for role in roles],
            add_generation_prompt=replying,
            enable_thinking=False,
            # Ollama adds this one itself.
            bos_token="",
            eos_token=self._end,
            raise_exception=_refuse,
            strftime_now=datetime.now().strftime,
        )
        return text.split(_MARK)


def _refuse(message: str) -> NoReturn:
    raise TemplateError(message)


def _translate(original: _Original) -> ChatFormat:
    user_end = original.gaps("user")[-1]
    reply_end = original.gaps("user", "assistant")[-1]
    _, to_reply, to_user, to_new_reply = original.gaps("user", "assistant", "user", replying=True)
    user_start = to_user.removeprefix(reply_end)
    try:
        system_start, system_to_user, _ = original.gaps("system", "user")
    except (TemplateError, ValueError):
        # Some formats have no system role.
        system_start, system_to_user = user_start, "\n\n"
    ends = {"system": system_to_user.removesuffix(user_start), "user": user_end, "assistant": reply_end}
    starts = {"system": system_start, "user": user_start, "assistant": to_reply.removeprefix(user_end)}
    template = (
        '{{ $last := "" }}{{ range .Messages }}'
        + f'{{{{ if and (eq $last "system") (eq .Role "user") }}}}{_literal(system_to_user)}'
        + f"{{{{ else }}}}{_by_role('$last', ends)}{_by_role('.Role', starts)}{{{{ end }}}}"
        + "{{ .Content }}{{ $last = .Role }}{{ end }}"
        + f'{{{{ if ne $last "assistant" }}}}{_by_role("$last", ends)}'
        + f"{_literal(to_new_reply.removeprefix(user_end))}{{{{ end }}}}"
    )
    return ChatFormat(template, re.findall(r"<[^<>\s]+>", reply_end)[:1])


def _by_role(variable: str, texts: dict[str, str]) -> str:
    return "".join(f'{{{{ if eq {variable} "{role}" }}}}{_literal(text)}{{{{ end }}}}' for role, text in texts.items())


def _literal(text: str) -> str:
    return f"{{{{ {json.dumps(text, ensure_ascii=False)} }}}}"
