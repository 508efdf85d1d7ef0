"""Where a model server is."""

import ipaddress
import os
import re
from urllib.parse import urlsplit

from ...core.errors import SaysoError


def ollama_address() -> str:
    # Private, but the only way to read OLLAMA_HOST exactly as Ollama does.
    from ollama._client import _parse_host  # pyright: ignore[reportPrivateUsage]

    try:
        return _parse_host(os.environ.get("OLLAMA_HOST", "").strip())
    except ValueError as error:
        raise SaysoError(f"OLLAMA_HOST is wrong: {error}.", "It should look like 127.0.0.1:11434.") from error


def server_address(setting: str) -> str:
    """The base address of an OpenAI-compatible server. A bare host means its /v1."""
    try:
        parts = urlsplit(setting.strip())
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            if parts.username or parts.query:
                raise SaysoError("The server setting must hold no key or query.", "Put the key in OPENAI_API_KEY.")
            return parts._replace(path=parts.path.rstrip("/") or "/v1").geturl()
    except ValueError:
        pass
    raise SaysoError("The server setting is not an address.", "It should look like http://HOST:8080/v1.")


def cloud_host(model: str) -> str | None:
    """Ollama passes calls to these models on to its own service."""
    return "ollama.com" if re.search(r"[:-]cloud$", model, re.IGNORECASE) else None


def remote_host(address: str) -> str | None:
    """The host's name, unless it is this machine."""
    host = urlsplit(address).hostname or address
    try:
        number = ipaddress.ip_address(host)
    except ValueError:
        return None if host == "localhost" else host
    return None if number.is_loopback or number.is_unspecified else host
