"""Keys for outside services. Sayso reads them and never stores them."""

import logging
import os

KEYRING_SERVICE = "sayso"


def api_key(name: str) -> str | None:
    """The variable of this name, such as OPENAI_API_KEY, or else that entry in the system keyring. Blocks."""
    return os.environ.get(name, "").strip() or _from_keyring(name)


def _from_keyring(name: str) -> str | None:
    import keyring

    try:
        return keyring.get_password(KEYRING_SERVICE, name)
    except Exception as error:
        # Servers usually have no keyring, and each backend fails in its own way.
        logging.getLogger(__name__).debug("The keyring is unavailable: %s", type(error).__name__)
        return None
