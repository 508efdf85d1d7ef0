"""Completes `@path` and `/command`."""

import heapq
import itertools
from collections.abc import Mapping

from ..core.events import Completion
from ..core.names import Names
from ..core.slash import SLASH_COMMANDS
from ..tools.extensions.skills import Skill

_MOST = 30
_MOST_RANKED = 2000


def complete(word: str, names: Names, skills: Mapping[str, Skill]) -> list[Completion]:
    typed = word[1:].lower()
    if word.startswith("/"):
        commands = {name: skill.description for name, skill in skills.items()}
        commands = commands | {command.name: command.summary for command in SLASH_COMMANDS}
        return [
            Completion(text=f"/{n}", detail=detail) for n, detail in sorted(commands.items()) if n.startswith(typed)
        ]

    def rank(path: str) -> tuple[bool, bool, int, str]:
        lowered = path.lower().rstrip("/")
        return not lowered.startswith(typed), not lowered.rpartition("/")[2].startswith(typed), lowered.count("/"), path

    pools = (names.files, (f"{folder}/" for folder in names.folders))
    found = [p for pool in pools for p in itertools.islice((p for p in pool if typed in p.lower()), _MOST_RANKED)]
    return [Completion(text=f"@{path}") for path in heapq.nsmallest(_MOST, found, key=rank)]
