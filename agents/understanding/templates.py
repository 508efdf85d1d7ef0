"""Plain requests that are certain, matched whole against agents/templates."""

import os
from pathlib import Path

from hassil import Intents, recognize_all

from ...core.text import is_chinese
from .intent import Intent

_FOLDER = Path(__file__).parent.parent / "templates"


class Templates:
    def __init__(self) -> None:
        self._intents = {language: Intents.from_files([_FOLDER / f"{language}.yaml"]) for language in ("en", "zh")}

    def match(self, text: str, root: Path) -> Intent | None:
        if len(text) > 120 or text.endswith(("?", "？")):
            return None
        for result in recognize_all(text, self._intents["zh" if is_chinese(text) else "en"]):
            slots = {name: str(entity.value).strip() for name, entity in result.entities.items()}
            # Matching drops punctuation, which must not turn one name into another.
            is_exact = all(path in text and os.path.exists(root / path) for path in slots.values())
            if is_exact and all((root / path).is_dir() == (result.intent.name == "list") for path in slots.values()):
                return Intent(result.intent.name, text, slots)
        return None
