"""The beam search that writes one line, token by token, for several drafts at once."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from math import ceil, inf
from typing import NamedTuple

import numpy as np

from rapback.engine.model.decoder import Decoder, Node
from rapback.engine.writing.bar import COMMA, Bar
from rapback.engine.writing.lexicon import Ids, Lexicon

_BRANCHES = 5
"""How many next tokens each hypothesis offers."""
_UNREAD = 1.0
"""A guess at the cost of a line break that the model has not been asked about."""
_PER_WORD = 0.9
"""Given back for each word when lines of different lengths are compared."""


class Spread(NamedTuple):
    """How far a beam ranges."""

    width: int
    noise: float
    window: float = 8.0
    """Hypotheses this many nats behind the best are dropped, which makes steps cheaper."""
    alike: tuple[tuple[int, float], ...] = ((2, 0.2),)
    """For so many first words, the share of the beam that may have them in common."""


class Hypothesis(NamedTuple):
    bar: Bar
    node: Node
    """Its last token; until a step is fed, the one before."""
    score: float
    words: tuple[int, ...] = ()
    keys: tuple[str, ...] = ()
    syllables: int = 0
    """Syllables in the finished words."""
    spelling: tuple[int, ...] = ()
    """The tokens of the word under way, which may be whole already."""
    cost: float = 0.0
    """The part of the score that the rules took away."""
    last: float = 0.0
    """The log-probability of its last word's first token."""
    logprobs: tuple[float, ...] = ()
    """Of the tokens that were fed."""
    stem: Node = None  # type: ignore[assignment]
    """The token before its last word."""

    @property
    def merit(self) -> float:
        return self.score + _PER_WORD * (len(self.words) + bool(self.spelling))


class Beam:
    def __init__(
        self,
        decoder: Decoder,
        lexicon: Lexicon,
        chance: np.random.Generator,
        on_step: Callable[[], None],
    ) -> None:
        self._decoder, self._lexicon = decoder, lexicon
        self._chance, self._on_step = chance, on_step
        self._branches: dict[tuple[int, ...], tuple[int | None, Ids, Ids]] = {}
        self._openers: dict[tuple[Bar, int], Ids] = {}

    def lines(
        self,
        starts: Sequence[Hypothesis],
        spread: Spread,
        held: Sequence[Node],
        taps: Sequence[int] = (),
        keep_stems: bool = False,
    ) -> list[Hypothesis]:
        """Give every finished line that the beam passed. `held` nodes stay in the cache."""
        self._openers.clear()
        # No one start may take the whole beam: its rhyme may only turn out badly at the end.
        share = max(2, ceil(1.5 * spread.width / len(starts)))
        beam: Sequence[Hypothesis] = starts
        finished: list[Hypothesis] = []
        while True:
            self._on_step()
            offers = [offer for one in beam for offer in self._offers(one, spread.noise, finished)]
            floor = max((line.merit for line in finished), default=-inf) - spread.window
            offers = [offer for offer in offers if offer[0].merit > floor]
            if not (chosen := self._choose(offers, spread, share)):
                return list({(line.bar, line.words): line for line in finished}.values())
            stems = [line.stem for line in finished if keep_stems]
            self._decoder.keep([*held, *stems, *(offer.node for offer, _ in chosen)])
            grown = self._decoder.feed([(offer.node, [token]) for offer, token in chosen], taps)
            beam = [
                offer._replace(node=node, logprobs=(*offer.logprobs, node.logprob))
                for (offer, _), (node,) in zip(chosen, grown, strict=True)
            ]

    def _offers(
        self, one: Hypothesis, noise: float, finished: list[Hypothesis]
    ) -> Iterator[tuple[Hypothesis, int]]:
        """Offer the likeliest ways to go on with this word, start another, or pause."""
        bar, following = one.bar, one.node.following
        if one.spelling:
            _, longer, tokens = self._branch(one.spelling)
            if len(longer):
                tokens = np.unique(tokens[bar.words_at(one.syllables)[longer]])
                yield from self._best(one, tokens, noise, 2)
            if not (whole := self._whole(one)):
                return
            one = whole
            if bar.ends(one.words[-1], one.syllables):
                cost = bar.end_cost(one.words[-1])
                then = [*self._lexicon.tokens_of(bar.goal.refrain), self._lexicon.newline]
                score = one.score + following[then[0]] - cost
                finished.append(one._replace(score=score, cost=one.cost + cost))
            if not bar.has_room(one.syllables):
                return
            if one.words.count(COMMA) < 2:
                comma = self._lexicon.comma
                score = one.score + following[comma]
                yield one._replace(words=(*one.words, COMMA), score=score), comma
        if bar.goal.partner and bar.announced is None:
            finished += self._landings(one)
        yield from self._best(one, self._first_tokens(bar, one.syllables), noise, _BRANCHES)

    def _landings(self, one: Hypothesis) -> Iterator[Hypothesis]:
        """Try the likeliest rhyme here at no cost in steps: the line is read again anyway."""
        words = one.bar.landings_at(one.syllables)
        if len(words):
            logprobs = one.node.following[self._lexicon.first_tokens[words]]
            word = int(words[logprobs.argmax()])
            spelling = self._lexicon.entries[word].tokens
            if whole := self._whole(one._replace(spelling=spelling)):
                cost = one.bar.end_cost(word)
                score = whole.score + logprobs.max() - cost - _UNREAD
                yield whole._replace(score=score, cost=whole.cost + cost, last=logprobs.max())

    def _best(
        self, one: Hypothesis, tokens: Ids, noise: float, most: int
    ) -> Iterator[tuple[Hypothesis, int]]:
        logprobs = one.node.following[tokens]
        if len(tokens) > 4 * most:
            top = np.argpartition(logprobs, -4 * most)[-4 * most :]
            tokens, logprobs = tokens[top], logprobs[top]
        shaken = logprobs + noise * (self._chance.gumbel(size=len(tokens)) - np.euler_gamma)
        for at in np.argsort(-shaken)[:most]:
            token = int(tokens[at])
            last, stem = (one.last, one.stem) if one.spelling else (logprobs[at], one.node)
            spelling, score = (*one.spelling, token), one.score + shaken[at]
            yield one._replace(spelling=spelling, score=score, last=last, stem=stem), token

    def _whole(self, one: Hypothesis) -> Hypothesis | None:
        """Take the word under way as finished, if it is a word that may stand here."""
        word = self._branch(one.spelling)[0]
        if word is None or not one.bar.words_at(one.syllables)[word]:
            return None
        if (cost := one.bar.cost(one.keys, word, one.syllables)) == inf:
            return None
        entry = self._lexicon.entries[word]
        return one._replace(
            words=(*one.words, word),
            keys=(*one.keys, entry.key),
            syllables=one.syllables + len(entry.sound.stress),
            spelling=(),
            score=one.score - cost,
            cost=one.cost + cost,
        )

    def _choose(
        self, offers: list[tuple[Hypothesis, int]], spread: Spread, share: int
    ) -> list[tuple[Hypothesis, int]]:
        ranked = sorted(((self._outlook(offer[0]), offer) for offer in offers), key=lambda r: -r[0])
        taken: Counter[Hashable] = Counter()
        chosen: list[tuple[Hypothesis, int]] = []
        limits = {words: max(2, int(part * spread.width)) for words, part in spread.alike}
        for outlook, offer in ranked:
            if outlook == -inf or outlook < ranked[0][0] - spread.window:
                break
            # Nor may one turn of phrase, which may suit none of the rhymes.
            bar, keys = offer[0].bar, offer[0].keys
            kinds: dict[Hashable, int] = {bar: share}
            kinds |= {keys[:size]: most for size, most in reversed(limits.items()) if keys}
            if all(taken[kind] < most for kind, most in kinds.items()):
                taken.update(kinds.keys())
                chosen.append(offer)
            if len(chosen) == spread.width:
                break
        return chosen

    def _outlook(self, offer: Hypothesis) -> float:
        """Charge now for the word that a token spells, so that no step is spent on a bad one."""
        word = self._branch(offer.spelling)[0] if offer.spelling else None
        if word is None or not offer.bar.words_at(offer.syllables)[word]:
            return offer.score
        return offer.score - offer.bar.cost(offer.keys, word, offer.syllables)

    def _first_tokens(self, bar: Bar, count: int) -> Ids:
        if (bar, count) not in self._openers:
            tokens = self._lexicon.first_tokens[bar.words_at(count)]
            self._openers[bar, count] = np.flatnonzero(np.bincount(tokens) > 0)
        return self._openers[bar, count]

    def _branch(self, spelling: tuple[int, ...]) -> tuple[int | None, Ids, Ids]:
        """Give the word that these tokens spell, the longer words, and each one's next token."""
        if spelling not in self._branches:
            entries, depth = self._lexicon.entries, len(spelling)
            if depth == 1:
                ids = np.flatnonzero(self._lexicon.first_tokens == spelling[0])
            else:
                _, longer, tokens = self._branch(spelling[:-1])
                ids = longer[tokens == spelling[-1]]
            whole = next((at for at in ids.tolist() if len(entries[at].tokens) == depth), None)
            longer = ids[ids != whole]
            tokens = np.array([entries[at].tokens[depth] for at in longer], np.intp)
            self._branches[spelling] = whole, longer, tokens
        return self._branches[spelling]
