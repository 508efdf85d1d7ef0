"""Which of the user's skills and tools a request is about."""

import re

from ..turn import Turn
from ..understanding.finder import written_names
from ..understanding.keywords import keywords

_CLOSE_ENOUGH = 0.5
_EACH_SHARED_WORD = 0.12
_MOST = 4


async def most_relevant(turn: Turn, descriptions: dict[str, str], *, named_only: bool) -> list[str]:
    """Those that it names, then those whose description means much the same."""
    if not descriptions:
        return []
    # What a file is called, and the material after a colon, say nothing of what is to be done.
    request = re.split(r"[:：](?!//)|\n", turn.text[:400])[0]
    for name in written_names(request):
        request = request.replace(name, "it")
    said = re.sub(r"[\W_]+", " ", request).lower()
    words = {name: re.sub(r"[\W_]+", " ", name).lower() for name in descriptions}
    scores = {name: float(bool(re.search(rf"(?<![a-z]){words[name]}(?![a-z])", said))) for name in descriptions}
    if not named_only:
        texts = [f"{words[name]}: {description[:300]}" for name, description in descriptions.items()]
        vectors = await turn.session.reader.embed([request, *texts])
        for index, (name, text) in enumerate(zip(descriptions, texts, strict=True), 1):
            likeness = 0 if vectors is None else float(vectors[index] @ vectors[0])
            scores[name] += likeness + _EACH_SHARED_WORD * len(keywords(request) & keywords(text))
    return sorted((name for name in scores if scores[name] > _CLOSE_ENOUGH), key=lambda name: -scores[name])[:_MOST]
