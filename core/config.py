"""Reading and changing config.toml."""

import difflib
import json
import os
import re
import tomllib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_settings import EnvSettingsSource, SettingsError

from . import folders
from .errors import SaysoError
from .settings import McpServer, Price, Settings

_TABLES: dict[str, type[BaseModel]] = {"mcp": McpServer, "prices": Price}


def config_file() -> Path:
    return folders.config() / "config.toml"


def load_settings(**flags: Any) -> Settings:
    """The settings in force. A flag that is None was not given."""
    return _settings(_read(), {name: value for name, value in flags.items() if value is not None})


def save_setting(name: str, value: Any) -> None:
    """Change one setting in config.toml, keeping the user's comments. A wrong value is refused unsaved."""
    import tomlkit
    from filelock import FileLock

    path = config_file()
    try:
        with FileLock(path.with_suffix(".lock")):
            text = _read() or _commented_defaults()
            _settings(text, {name: value})
            document = tomlkit.parse(text)
            document[name] = value
            target = path.resolve()
            draft = target.with_suffix(".draft")
            draft.touch(mode=0o600)
            draft.write_text(document.as_string(), encoding="utf-8")
            os.replace(draft, target)
    except OSError as error:
        raise SaysoError(f"Cannot save {path}: {error.strerror}.", "Check its permissions and its disk.") from error


def place_of(*keys: str) -> str:
    """Where these nested keys were set, for a mistake that is found after loading. Empty if that is not known."""
    if os.environ.get(variable := f"SAYSO_{keys[0].upper()}"):
        return variable
    try:
        text = _read()
        is_written = keys[0] in tomllib.loads(text)
    except (SaysoError, tomllib.TOMLDecodeError):
        return ""
    return f"{config_file()}, line {_line_of(list(keys), text)}" if is_written else ""


def _read() -> str:
    try:
        return config_file().read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return ""
    except (OSError, UnicodeDecodeError) as error:
        raise SaysoError(f"Cannot read {config_file()}: {error}.", "Save it as UTF-8 text.") from error


def _settings(text: str, flags: dict[str, Any]) -> Settings:
    try:
        stored = tomllib.loads(text)
        variables = EnvSettingsSource(Settings)()
    except tomllib.TOMLDecodeError as error:
        raise SaysoError(f"{config_file()}: {error}.", "Mend that line.") from error
    except SettingsError as error:
        raise SaysoError(f"A SAYSO_ variable is wrong: {error}.", "Lists and tables are given as JSON.") from error
    try:
        return Settings(**(stored | variables | flags))
    except ValidationError as error:
        # A misspelt key is also the reason why the right one is missing.
        mistake = min(error.errors(), key=lambda mistake: mistake["type"] != "extra_forbidden")
        keys = [str(part) for part in mistake["loc"]]
        if (name := keys[0]) in flags:
            place = name
        elif name in variables:
            place = f"SAYSO_{name.upper()}"
        else:
            written = keys[:-1] if mistake["type"] == "missing" else keys
            place = f"{config_file()}, line {_line_of(written, text)}"
        if mistake["type"] != "extra_forbidden":
            raise SaysoError(f"{place}: {'.'.join(keys)} is wrong.", f"{mistake['msg']}.") from error
        nearest = difflib.get_close_matches(keys[-1], _TABLES.get(name, Settings).model_fields, n=1, cutoff=0)[0]
        raise SaysoError(f"{place}: there is no setting {'.'.join(keys)}.", f"Did you mean {nearest}?") from error


def _line_of(keys: list[str], text: str) -> int:
    """The line of the last of these nested keys that is written out. Neither TOML library keeps positions."""
    start = 0
    for depth, key in enumerate(keys):
        before = r"[^#\n]*?(?<![\w-])" if depth else r"""[ \t\["']*"""
        if found := re.compile(rf"""^{before}{re.escape(key)}["']?[ \t]*[=.\]]""", re.MULTILINE).search(text, start):
            start = found.start()
    return text.count("\n", 0, start) + 1


def _commented_defaults() -> str:
    # The defaults are all values that JSON and TOML spell alike.
    fields = Settings.model_fields.items()
    return "".join(f"# {field.description}\n# {name} = {json.dumps(field.default)}\n\n" for name, field in fields)
