"""Writing lines for one place in a verse, to whatever rhyme it needs."""

from itertools import chain, zip_longest
from math import ceil

import numpy as np

from rapback.engine.writing.bar import Bar
from rapback.engine.writing.beam import Hypothesis, Spread
from rapback.engine.writing.desk import Desk, varied
from rapback.engine.writing.draft import Draft


def force(desk: Desk, bars: dict[Bar, Draft]) -> list[Hypothesis]:
    """Give a shortlist of next lines. The bars of announced endings are added to `bars`."""
    craft, breadth = desk.craft, desk.breadth
    held = [draft.node for draft in bars.values()]
    closes = next(iter(bars)).goal.partner is not None
    starts = []
    if not closes or craft.unannounced:
        starts = [Hypothesis(bar, draft.node, draft.score) for bar, draft in bars.items()]
    if closes and craft.announced:
        announced = _announce(desk, bars)
        starts += announced
        bars |= {start.bar: draft for start, draft in announced.items()}
    if not starts:
        return []
    # The first choice decides the verse, so that is where two seeds must part.
    first = all(at in desk.form.given for at in range(desk.at))
    noise = craft.first_noise if first else craft.noise
    # Lines go wrong mostly where they close a rhyme, so that is where width is spent.
    share = 1.0 if closes else 0.5 if first else 0.7
    lines = desk.beam.lines(starts, Spread(ceil(share * breadth.width), noise), held)
    lines = [line for line in lines if not craft.is_copy(desk.heard(line).keys)]
    return _shortlist(desk, lines, ceil(share * breadth.shortlist))


def _announce(desk: Desk, bars: dict[Bar, Draft]) -> dict[Hypothesis, Draft]:
    """Let the model choose rhyme words before their lines. The best starts level with the rest."""
    lexicon, most = desk.lexicon, desk.breadth.endings
    opened = desk.decoder.feed([(draft.node, [lexicon.open]) for draft in bars.values()])
    options = []
    for (bar, draft), (node,) in zip(bars.items(), opened, strict=True):
        words = np.flatnonzero(bar.goal.words & (lexicon.syllables <= bar.longest))
        guesses = node.following[lexicon.first_tokens[words]]
        rank = guesses + np.log(lexicon.endings[words].clip(max=1))
        for at in np.argsort(-rank)[: 4 * most]:
            word = int(words[at])
            luck = desk.craft.noise * desk.chance.gumbel()
            rules = desk.reward(bar.goal, word) - bar.end_cost(word)
            base = draft.score + rules + luck - bar.cost((), word, bar.longest + 1)
            options.append((base + guesses[at], base, bar, node, word))
    options = sorted(options, key=lambda option: -option[0])[: most + most // 2]
    branches = [
        (node, [*lexicon.tokens_of([word, *bar.goal.refrain]), lexicon.close])
        for _, _, bar, node, word in options
    ]
    grown = desk.decoder.feed(branches) if branches else []
    starts = {}
    for (_, base, bar, _, word), nodes in zip(options, grown, strict=True):
        score = base + sum(node.logprob for node in nodes)
        starts[Hypothesis(bar.towards(word), nodes[-1], score)] = bars[bar]
    best = sorted(starts, key=lambda start: -start.score)[:most]
    level = max(draft.score for draft in bars.values())
    return {one._replace(score=one.score - best[0].score + level): starts[one] for one in best}


def _shortlist(desk: Desk, lines: list[Hypothesis], most: int) -> list[Hypothesis]:
    """Take announced and unannounced lines by turns, since their scores don't compare."""

    def prospect(line: Hypothesis) -> float:
        reward = desk.reward(line.bar.goal, line.words[-1]) if line.bar.announced is None else 0
        return line.merit + reward + desk.craft.ending_weight * line.last

    ways = [
        varied(sorted(way, key=prospect, reverse=True), most, lambda line: line.words[-1], 3)
        for way in (
            [line for line in lines if line.bar.announced is not None],
            [line for line in lines if line.bar.announced is None],
        )
    ]
    by_turns = filter(None, chain.from_iterable(zip_longest(*ways)))
    distinct = {(line.bar.goal, line.words): line for line in by_turns}
    return list(distinct.values())[:most]
