"""Where a model server is."""

import ipaddress
import os
from urllib.parse import urlsplit

from ...core.errors import SaysoError


def ollama_address() -> str:
    # Private, but the only way to read OLLAMA_HOST exactly as Ollama does.
    from ollama._client import _parse_host  # pyright: ignore[reportPrivateUsage]

    try:
        return _parse_host(os.environ.get("OLLAMA_HOST", "").strip())
    except ValueError as error:
        raise SaysoError(f"OLLAMA_HOST is wrong: {error}.", "It should look like 127.0.0.1:11434.") from error


def remote_host(address: str) -> str | None:
    """The host's name, unless it is this machine."""
    host = urlsplit(address).hostname or address
    try:
        number = ipaddress.ip_address(host)
    except ValueError:
        return None if host == "localhost" else host
    return None if number.is_loopback or number.is_unspecified else host
