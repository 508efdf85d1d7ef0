"""A role is data: a prompt, a whitelist and perhaps a model. The user's own are read beside these."""

import tomllib
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from ...core import folders
from ...core.events import Emit, Notice


class Role(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    prompt: str
    tools: frozenset[str]
    model: str = ""


def load_roles(emit: Emit) -> dict[str, Role]:
    """The roles in Tab's order. A broken file is reported and left out."""
    roles: dict[str, Role] = {}
    for folder in (Path(__file__).parent, folders.config() / "roles"):
        for path in sorted(folder.glob("*.toml")):
            try:
                fields = tomllib.loads(path.read_text(encoding="utf-8-sig"))
                roles[path.stem] = Role.model_validate(fields | {"name": path.stem})
            except ValidationError as error:
                mistake = error.errors()[0]
                reason = f"{mistake['loc'][0]}: {mistake['msg']}"
                emit(Notice(level="warning", message=f"The role in {path} was left out. {reason}."))
            except (OSError, ValueError) as error:
                emit(Notice(level="warning", message=f"The role in {path} was left out. {error}."))
    return roles
