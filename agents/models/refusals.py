"""What an OpenAI-compatible server or gateway means when it says no."""

import re
import sys
from pathlib import Path

from ...core.errors import SaysoError
from ...core.keys import KEYRING_SERVICE

KEY_NAME = "OPENAI_API_KEY"

_KEYRING = Path(sys.executable).with_name("keyring")
_ASK_OWNER = "Ask whoever runs it"
# Gateways disagree about status codes, so the wording is looked at first.
_KINDS = (
    (r"budget|quota|credit|^402", "says that your allowance is used up", f"{_ASK_OWNER} to raise it, or wait."),
    (r"^429", "is limiting how often you can call it", "Wait a minute, then try again."),
    (
        r"model_access|not allowed to access|^403",
        "does not let you use this model",
        f"Choose another with /model. {_ASK_OWNER} which ones you may use.",
    ),
    (
        r"^401",
        "needs a valid key",
        f"Set {KEY_NAME}, or run `{_KEYRING} set {KEYRING_SERVICE} {KEY_NAME}`, and start Sayso again.",
    ),
    (r"context.?(length|size|window)", "has less context than Sayso used", "Lower the context_tokens setting."),
    (r"^404|invalid model", "does not have this model", "Choose another with /model, or check the server setting."),
    (r"^5\d\d", "is not working just now", f"Try again. {_ASK_OWNER} if it goes on."),
)


def explain(host: str, status: int | None, kind: str, message: str) -> SaysoError:
    said = " ".join(message.split())[:300].rstrip(".")
    meaning, advice = next(
        (found[1:] for found in _KINDS if re.search(found[0], f"{status} {kind} {message}", re.IGNORECASE)),
        ("refused the request", "Try again, or run `sayso doctor`."),
    )
    return SaysoError(f"The model server at {host} {meaning} ({said}).", advice)
