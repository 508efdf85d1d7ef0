"""How requests are usually put: a model of each word, given the two before it."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator

from ..core.text import HAN
from .likeness import digits

_CONTEXT = 2
# Taken from each count and given to the words that were never seen there.
_DISCOUNT = 0.8
# A word that was never seen is one of this many.
_POSSIBLE_WORDS = 20_000
# Minus the log odds of a typical word.
_TYPICAL_SURPRISE = 4
_TOPICAL_ODDS = 0.02
_WORD = re.compile(rf"[{HAN}]|[A-Z]?[a-z']+|[A-Z][A-Z']*(?![a-z])|\d+(?:[.,]\d+)*")
_EDGE, _NUMBER = "<edge>", "<number>"


class Phrasing:
    def __init__(self, sentences: Iterable[str]) -> None:
        self._next: defaultdict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
        for sentence in sentences:
            for context, word in _steps(sentence):
                # As in Kneser-Ney smoothing, a short context counts only the different longer ones that end with it.
                for start in range(_CONTEXT + 1):
                    self._next[context[start:]][word] += 1
                    if self._next[context[start:]][word] > 1:
                        break
        self._totals = {context: words.total() for context, words in self._next.items()}

    def fluency(self, sentence: str, topical: Container[str] = ()) -> float:
        """Its log odds, less those of a typical sentence of that length. `topical` words are never a surprise."""
        return sum(
            math.log(max(self._odds(context, word), _TOPICAL_ODDS * (word in topical))) + _TYPICAL_SURPRISE
            for context, word in _steps(sentence)
        )

    def has_seen(self, sentence: str) -> bool:
        """Whether each of its words has been seen in the same company."""
        return all(word in self._next.get(context, ()) for context, word in _steps(sentence))

    def _odds(self, context: tuple[str, ...], word: str) -> float:
        odds = self._odds(context[1:], word) if context else 1 / _POSSIBLE_WORDS
        if words := self._next.get(context):
            return (max(words[word] - _DISCOUNT, 0) + _DISCOUNT * len(words) * odds) / self._totals[context]
        return odds


def _steps(sentence: str) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each word with its context. A name counts as the words in it, or else running words together would pay."""
    said = _WORD.findall(digits(sentence))
    words = [*[_EDGE] * _CONTEXT, *(_NUMBER if word[0].isdigit() else word.lower() for word in said), _EDGE]
    return ((tuple(words[at - _CONTEXT : at]), words[at]) for at in range(_CONTEXT, len(words)))
