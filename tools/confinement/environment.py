"""The variables that a command gets."""

import os
import re
from pathlib import Path

_SECRET_NAME = re.compile(
    r"^SAYSO_|TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|API_?KEY|(^|_)(KEYS?|PASS|PAT|DSN|COOKIE)(_|$)|_(AUTH|PWD)$",
    re.IGNORECASE,
)
_PASSWORD_IN_ADDRESS = re.compile(r"://[^/\s]+@")
# A secret can have any name, so a confined command gets only what toolchains are known to read.
_ORDINARY = re.compile(
    r"PATH|HOME|USER|LOGNAME|SHELL|LANG|LANGUAGE|TZ|CI|CC|CXX|AR|SDKROOT|DEVELOPER_DIR|VIRTUAL_ENV|NODE_ENV|EMAIL"
    r"|NODE_OPTIONS|GO(ROOT|OS|ARCH|BIN|MODCACHE|TOOLCHAIN|PATH)|(C|CPP|CXX|LD|GO|RUST|MAKE)FLAGS|(CLASS|MAN|C)PATH"
    r"|\w+_(HOME|ROOT|PREFIX)|(LD_LIBRARY|LIBRARY|PKG_CONFIG|NODE|GEM|CMAKE_PREFIX|C_INCLUDE|CPLUS_INCLUDE)_PATH"
    r"|(LC_|PYTHON|PYTEST_|PYENV_|RBENV_|NVM_|ASDF_|MISE_|CONDA_|RUSTUP_|RUST_|CGO_|GIT_AUTHOR_|GIT_COMMITTER_)\w*"
    r"|GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)"
)
# There is no terminal, so whatever would wait for a person fails at once.
_UNATTENDED = {
    "TERM": "dumb",
    "NO_COLOR": "1",
    "PAGER": "cat",
    "GIT_PAGER": "cat",
    "EDITOR": "false",
    "VISUAL": "false",
    "GIT_EDITOR": "false",
    "GIT_TERMINAL_PROMPT": "0",
    # Or git writes a Chinese name as octal escapes.
    "GIT_CONFIG_PARAMETERS": "'core.quotepath=false'",
    "PYTHONUNBUFFERED": "1",
    # Bytecode would count as a change to undo, and goes stale when a file is edited twice in a second.
    "PYTHONDONTWRITEBYTECODE": "1",
}
_CACHES = {"XDG_CACHE_HOME": "", "GOCACHE": "go-build", "npm_config_cache": "npm", "UV_CACHE_DIR": "uv"}


def without_keys() -> dict[str, str]:
    """The user's own variables, less those named like a key."""
    return {name: value for name, value in os.environ.items() if not _SECRET_NAME.search(name)}


def unconfined_environment() -> dict[str, str]:
    return without_keys() | _UNATTENDED


def confined_environment(temporary: Path, cache: Path) -> dict[str, str]:
    ordinary = {
        name: value
        for name, value in without_keys().items()
        if _ORDINARY.fullmatch(name) and not _PASSWORD_IN_ADDRESS.search(value)
    }
    caches = {name: str(cache / folder) for name, folder in _CACHES.items()}
    return ordinary | _UNATTENDED | caches | {"TMPDIR": str(temporary)}
