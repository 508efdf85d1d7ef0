"""Chinese names of two or three characters. Each has everyday homophones, so the sentence must call for a file."""

import re

from ..core.text import HAN
from .lexicon import Lexicon, split_extension
from .likeness import letters, tones

_OPENING = "^(?:请|帮我|给我)*"
_NAME = f"(?P<name>[{HAN}]{{2,3}}?)"
# All begin where the request does, since the same words further on may be the user's own.
_PLACES = (
    re.compile(f"{_OPENING}[在从往把]?{_NAME}(?:里|的第|的?最后|的?末尾)"),
    re.compile(
        rf"{_OPENING}(?:打开|读一?读?|念|看看?|查看|显示|总结|清空)(?:一?下)?(?:我的)?{_NAME}(?:里|的第|的最后|\W*$)"
    ),
    re.compile(rf"{_OPENING}把[^，。：“]+[加写记]到{_NAME}里面?\W*$"),
)


def resolve_short_names(text: str, lexicon: Lexicon) -> tuple[str, dict[str, str]]:
    """The text, and the words that became a name with the very same syllables and tones."""
    resolved: dict[str, str] = {}
    for place in _PLACES:
        if not (found := place.match(text)):
            continue
        heard = found["name"]
        stems = {split_extension(name)[0] for name in lexicon.bare.exact(letters(heard))}
        alike = [stem for stem in stems if tones(stem) == tones(heard)]
        if len(alike) == 1 and heard not in alike:
            resolved[heard] = alike[0]
            text = text[: found.start("name")] + alike[0] + text[found.end("name") :]
    return text, resolved
