"""Skills: instructions in `skills/NAME/SKILL.md`, under YAML front matter."""

import re
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ...core import folders
from ...core.errors import SaysoError

MAX_BYTES = 200_000

_PARTS = re.compile(r"\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)(.*)", re.DOTALL)


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    body: str


class _FrontMatter(BaseModel):
    model_config = ConfigDict(defer_build=True, str_strip_whitespace=True)

    name: str = Field(pattern=r"^[\w-]{1,64}$")
    description: str = Field(min_length=1)


def skill_files() -> list[Path]:
    return sorted(folders.config().glob("skills/*/SKILL.md"))


def read_skill(path: Path) -> Skill:
    import yaml

    try:
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            raise SaysoError(f"It must be a file of at most {MAX_BYTES:,} bytes.")
        if not (parts := _PARTS.fullmatch(path.read_text(encoding="utf-8-sig"))):
            raise SaysoError("It has no front matter.", "Start it with a name and a description between --- lines.")
        front = _FrontMatter.model_validate(yaml.safe_load(parts[1]))
    except ValidationError as error:
        raise SaysoError("Its front matter needs a one-word name and a description.") from error
    except (OSError, ValueError, yaml.YAMLError) as error:
        raise SaysoError(" ".join(str(error).split())) from error
    return Skill(front.name, front.description, parts[2].strip())
