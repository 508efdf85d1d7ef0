"""Which of the user's skills and tools a request is about."""

import re

from ..turn import Turn

_CLOSE_ENOUGH = 0.45
_MOST = 4


async def most_relevant(turn: Turn, descriptions: dict[str, str]) -> list[str]:
    """Those that it names, then those whose description means much the same."""
    if not descriptions:
        return []
    words = {name: re.sub(r"[\W_]+", " ", name).lower() for name in descriptions}
    request = re.sub(r"[\W_]+", " ", turn.text).lower()
    scores = {name: float(bool(re.search(rf"(?<![a-z]){said}(?![a-z])", request))) for name, said in words.items()}
    texts = [f"{words[name]}: {description[:300]}" for name, description in descriptions.items()]
    if (vectors := await turn.session.memory.embed([turn.text[:400], *texts])) is not None:
        for name, vector in zip(descriptions, vectors[1:], strict=True):
            scores[name] += float(vector @ vectors[0])
    return sorted((name for name in scores if scores[name] > _CLOSE_ENOUGH), key=lambda name: -scores[name])[:_MOST]
