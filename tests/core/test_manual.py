"""The manual's tables say what the code does."""

import json
import re
import tomllib
from pathlib import Path

import pytest

from sayso.cli.main import COMMANDS
from sayso.core.commands import Command
from sayso.core.config import config_file, load_settings
from sayso.core.events import Event
from sayso.core.message import _members
from sayso.core.settings import Settings

ROOT = Path(__file__).parents[2]


def manual(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def rows(page, heading):
    tables = re.findall(rf"^\| {heading} \|.*\n.*\n((?:\|.*\n)+)", manual(page), re.MULTILINE)
    return [[cell.strip() for cell in row.split("|")[1:-1]] for table in tables for row in table.splitlines()]


def test_every_setting_has_its_default_and_meaning():
    fields = Settings.model_fields.items()
    expected = [[f"`{name}`", f"`{json.dumps(field.default)}`", field.description] for name, field in fields]
    assert rows("commands.md", "Setting") == expected


def test_the_example_settings_load():
    config_file().write_text(re.search(r"```toml\n(.*?)```", manual("commands.md"), re.DOTALL)[1])
    assert load_settings().prices["team-model"].reply == 0.6


def test_every_command_is_listed():
    listed = [re.match(r"`sayso ?(\w*)", row[0])[1] or "app" for row in rows("commands.md", "Command")]
    assert sorted(listed) == sorted(COMMANDS)


@pytest.mark.parametrize("family", [Command, Event])
def test_every_bridge_message_is_listed_with_its_fields(family):
    listed = {
        name.strip("`"): set(re.findall(r"\w+", fields)) for name, fields, _ in rows("bridge.md", family.__name__)
    }
    fields = [member.model_fields for member in _members(family)]
    assert listed == {field["type"].default: field.keys() - {"type"} for field in fields}


def test_the_laptop_install_asks_for_the_same_versions():
    whole, laptop = (
        set(tomllib.loads((ROOT / folder / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"])
        for folder in (".", "laptop")
    )
    assert laptop <= whole
