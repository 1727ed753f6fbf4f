"""How surprising a text is to an n-gram model of a corpus: GROVER's measure."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

Words = tuple[str, ...]

_EDGE = "\n"


class Ngrams:
    """Smoothed as by Witten and Bell, so that one new word doesn't make perplexity infinite."""

    def __init__(self, corpus: Iterable[Words], order: int, scored: Iterable[Words]) -> None:
        """It counts only the contexts in `scored`, which keeps a large corpus cheap."""
        self._order = order
        self._after: dict[Words, Counter[str]] = {
            context[at:]: Counter() for context, _ in self._grams(scored) for at in range(order)
        }
        for context, word in self._grams(corpus):
            for at in reversed(range(order)):
                if (after := self._after.get(context[at:])) is None:
                    break
                after[word] += 1
        self._totals = {context: after.total() for context, after in self._after.items()}

    def _grams(self, lines: Iterable[Words]) -> Iterator[tuple[Words, str]]:
        size = self._order - 1
        for line in lines:
            edged = (*[_EDGE] * size, *line, _EDGE)
            yield from ((edged[at - size : at], edged[at]) for at in range(size, len(edged)))

    def chance(self, context: Words, word: str) -> float:
        # One share more, for all the words that the corpus lacks.
        chance = 1 / (len(self._after[()]) + 1)
        for at in reversed(range(self._order)):
            if after := self._after[context[at:]]:
                chance = (after[word] + len(after) * chance) / (
                    self._totals[context[at:]] + len(after)
                )
        return chance

    def perplexity(self, lines: Sequence[Words]) -> float:
        return math.exp(-fmean(math.log(self.chance(*gram)) for gram in self._grams(lines)))
