"""The beam search that writes one line, token by token, for several drafts at once."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from math import ceil, inf
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from rapback.engine.model.decoder import Decoder
from rapback.engine.model.odds import Node, Ranking, logprobs_of, rank_few, rank_many
from rapback.engine.writing.bar import COMMA, Bar
from rapback.engine.writing.lexicon import Lexicon

_BRANCHES = 5
_SEQUELS = 2
"""How many tokens each hypothesis offers: to start a word, and to go on with one."""
_LUCKY = 4
"""So many times as many tokens get a chance to be shaken to the top."""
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
    pause: float = 0.0
    """In a finished line that was fed whole, the log-probability of what ends it."""

    @property
    def merit(self) -> float:
        return self.score + _PER_WORD * (len(self.words) + bool(self.spelling))


Offer = tuple[float, float, Hypothesis, int, float, bool]
"""Its outlook and its score; whom it extends; the token, its log-probability; is it a comma."""


class Beam:
    """A step asks the model about all hypotheses together, and builds only those that it keeps."""

    def __init__(
        self,
        decoder: Decoder,
        lexicon: Lexicon,
        chance: np.random.Generator,
        on_step: Callable[[], None],
    ) -> None:
        self._decoder, self._lexicon = decoder, lexicon
        self._chance, self._on_step = chance, on_step

    def lines(
        self,
        starts: Sequence[Hypothesis],
        spread: Spread,
        held: Sequence[Node],
        taps: Sequence[int] = (),
        keep_stems: bool = False,
    ) -> list[Hypothesis]:
        """Give every finished line that the beam passed. `held` nodes stay in the cache."""
        # No one start may take the whole beam: its rhyme may only turn out badly at the end.
        share = max(2, ceil(1.5 * spread.width / len(starts)))
        beam: Sequence[Hypothesis] = starts
        finished: list[Hypothesis] = []
        while True:
            self._on_step()
            offers = self._offers(beam, spread, finished)
            if not (chosen := _choose(offers, spread, share)):
                return list({(line.bar, line.words): line for line in finished}.values())
            branches = [(one.node, [token]) for _, _, one, token, _, _ in chosen]
            stems = [line.stem for line in finished if keep_stems]
            self._decoder.keep([*held, *stems, *(node for node, _ in branches)])
            grown = self._decoder.feed(branches, taps)
            beam = [_extended(offer, node) for offer, (node,) in zip(chosen, grown, strict=True)]

    def _offers(
        self, beam: Sequence[Hypothesis], spread: Spread, finished: list[Hypothesis]
    ) -> list[Offer]:
        """Offer the likeliest ways to go on with a word, start another, or pause."""
        spelling = [one for one in beam if one.spelling]
        whole = [done for one in spelling if (done := self._whole(one))]
        roomy = [one for one in whole if one.bar.has_room(one.syllables)]
        between = [one for one in beam if not one.spelling] + roomy
        ending = [one for one in whole if one.bar.ends(one.words[-1], one.syllables)]
        pausing = [one for one in roomy if one.words.count(COMMA) < 2]
        comma = self._lexicon.comma
        marks = [(self._stop(one.bar),) for one in ending] + [(comma,)] * len(pausing)
        pauses = logprobs_of(_nodes(ending + pausing), marks).tolist()
        for one, pause in zip(ending, pauses, strict=False):
            cost = one.bar.end_cost(one.words[-1])
            score = one.score + pause - cost
            finished.append(one._replace(score=score, cost=one.cost + cost, pause=pause))
        finished += self._landings(between)

        floor = max((line.merit for line in finished), default=-inf) - spread.window
        offers: list[Offer] = [
            (one.score + pause, one.score + pause, one, comma, pause, True)
            for one, pause in zip(pausing, pauses[len(ending) :], strict=True)
            if one.merit + pause + _PER_WORD > floor
        ]
        sequels = [one.bar.sequels(one.spelling, one.syllables) for one in spelling]
        ranking = rank_few(_nodes(spelling), sequels, _LUCKY * _SEQUELS)
        offers += self._best(spelling, ranking, spread.noise, floor)
        openers = [one.bar.openers_at(one.syllables) for one in between]
        ranking = rank_many(_nodes(between), openers, _LUCKY * _BRANCHES)
        return offers + list(self._best(between, ranking, spread.noise, floor))

    def _stop(self, bar: Bar) -> int:
        """The token that follows a line's rhyme word."""
        lexicon, refrain = self._lexicon, bar.goal.refrain
        return lexicon.entries[refrain[0]].tokens[0] if refrain else lexicon.newline

    def _landings(self, beam: list[Hypothesis]) -> Iterator[Hypothesis]:
        """Try the likeliest rhyme here at no cost in steps: the line is read again anyway."""
        beam = [
            one
            for one in beam
            if one.bar.goal.partner and one.bar.announced is None
            if len(one.bar.landings_at(one.syllables).tokens)
        ]
        rhymes = [one.bar.landings_at(one.syllables).tokens for one in beam]
        tokens, logprobs = (table[:, 0].tolist() for table in rank_few(_nodes(beam), rhymes, 1))
        for one, token, logprob in zip(beam, tokens, logprobs, strict=True):
            if whole := self._whole(one._replace(spelling=(token,))):
                cost = one.bar.end_cost(whole.words[-1])
                score = whole.score + logprob - cost - _UNREAD
                yield whole._replace(score=score, cost=whole.cost + cost, last=logprob)

    def _best(
        self, beam: list[Hypothesis], ranking: Ranking, noise: float, floor: float
    ) -> Iterator[Offer]:
        """Charge now for the word that a token spells, so that no step is spent on a bad one."""
        _, logprobs = ranking
        shaken = logprobs + noise * (self._chance.gumbel(size=logprobs.shape) - np.euler_gamma)
        top = np.argsort(-shaken)[:, : logprobs.shape[1] // _LUCKY]
        rows = (np.take_along_axis(table, top, 1).tolist() for table in (*ranking, shaken))
        for one, *row in zip(beam, *rows, strict=True):
            bar, spelt, count = one.bar, one.spelling, one.syllables
            least, allowed = floor - _PER_WORD * (len(one.words) + 1), bar.words_at(count)
            for token, logprob, gain in zip(*row, strict=True):
                if (score := one.score + gain) <= least:
                    break
                word = self._lexicon.branch((*spelt, token)).word
                cost = 0.0 if word is None or not allowed[word] else bar.cost(one.keys, word, count)
                yield score - cost, score, one, token, logprob, False

    def _whole(self, one: Hypothesis) -> Hypothesis | None:
        """Take the word under way as finished, if it is a word that may stand here."""
        word = self._lexicon.branch(one.spelling).word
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


def _nodes(beam: Sequence[Hypothesis]) -> list[Node]:
    return [one.node for one in beam]


def _extended(offer: Offer, node: Node) -> Hypothesis:
    _, score, one, token, logprob, is_comma = offer
    logprobs = (*one.logprobs, logprob)
    if is_comma:
        return one._replace(node=node, score=score, logprobs=logprobs, words=(*one.words, COMMA))
    last, stem = (one.last, one.stem) if one.spelling else (logprob, one.node)
    spelling = (*one.spelling, token)
    return one._replace(
        node=node, score=score, logprobs=logprobs, spelling=spelling, last=last, stem=stem
    )


def _choose(offers: list[Offer], spread: Spread, share: int) -> list[Offer]:
    offers.sort(key=itemgetter(0), reverse=True)
    limits = [(words, max(2, int(part * spread.width))) for words, part in reversed(spread.alike)]
    taken: dict[Hashable, int] = {}
    chosen: list[Offer] = []
    for offer in offers:
        outlook, _, one, _, _, _ = offer
        if outlook == -inf or outlook < offers[0][0] - spread.window:
            break
        # Nor may one turn of phrase, which may suit none of the rhymes.
        kinds: dict[Hashable, int] = {one.bar: share}
        for size, most in limits if one.keys else ():
            kinds[one.keys[:size]] = most
        if all(taken.get(kind, 0) < most for kind, most in kinds.items()):
            for kind in kinds:
                taken[kind] = taken.get(kind, 0) + 1
            chosen.append(offer)
            if len(chosen) == spread.width:
                break
    return chosen
