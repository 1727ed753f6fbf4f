"""Writing a verse line by line: choose endings, write towards them, keep the best drafts."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, zip_longest
from math import ceil
from typing import TypeVar

import numpy as np

from rapback.engine.model.decoder import Decoder
from rapback.engine.model.memory import release_free_pages
from rapback.engine.model.transformer import Transformer
from rapback.engine.schemas.forms import letter
from rapback.engine.sound.language import Sound
from rapback.engine.writing.bar import COMMA, Bar, Echoes
from rapback.engine.writing.beam import Beam, Hypothesis
from rapback.engine.writing.brief import Brief
from rapback.engine.writing.craft import Breadth, Craft
from rapback.engine.writing.draft import Draft, Reading
from rapback.engine.writing.form import Form
from rapback.engine.writing.goals import Goal, Goals, Heard, hear
from rapback.engine.writing.lexicon import Lexicon, Mask
from rapback.engine.writing.sheet import continuing, write_sheet
from rapback.engine.writing.verifier import syllables

T = TypeVar("T")
IsFit = Callable[[Draft, range, bool], bool]
"""Whether a draft's block may be posted, given whether this is a retry."""
_ATTEMPTS = 3
_LINE_TOKENS = 48
"""The most that the model reads of a user's line."""
_BLOCK = 4
"""Lines are written in blocks of the size that models were trained on."""


class Search:
    def __init__(
        self,
        model: Transformer,
        lexicon: Lexicon,
        allowed: Mask,
        craft: Craft,
        form: Form,
        brief: Brief,
        breadth: Breadth,
    ) -> None:
        self._lexicon, self._allowed, self._craft = lexicon, allowed, craft
        self._form, self._brief, self._breadth = form, brief, breadth
        self._decoder = Decoder(model)
        self._goals = Goals(form, lexicon, allowed)
        self._chance = np.random.default_rng(brief.seed)
        self._beam = Beam(self._decoder, lexicon, self._chance, self._report)
        self._said = [hear(form, line) for line in brief.said if form.keys(line)]
        self._length = len(form.meter.pattern) or form.length or craft.length
        self._at = 0

    def run(self, is_fit: IsFit) -> Iterator[Draft]:
        """Give finished drafts, best first. Each block must be fit before the next is begun."""
        *early, last = _blocks(self._form)
        draft = None
        for block in early:
            if not (draft := next(self._block(block, draft, is_fit), None)):
                return
        yield from self._block(last, draft, is_fit)

    def _block(self, block: range, before: Draft | None, is_fit: IsFit) -> Iterator[Draft]:
        for attempt in range(_ATTEMPTS):
            release_free_pages()
            drafts = [self._prompt(block, before)]
            for self._at in block:
                given, last = self._at in self._form.given, block[-1]
                if not (drafts := self._hold(drafts) if given else self._write(drafts, last)):
                    break
            yield from (draft for draft in drafts if is_fit(draft, block, attempt > 0))

    def _report(self) -> None:
        self._brief.report(self._at, self._form.size)

    def _prompt(self, block: range, before: Draft | None) -> Draft:
        """Start the model afresh, with the lines just before as context."""
        form = self._form
        given = {at: hear(form, text, form.ends.get(at)) for at, text in form.given.items()}
        lines, near = (before.lines, before.near) if before else (given, frozenset())
        start = max(0, block.start - _BLOCK)
        scheme = letter(map(form.rhyme, range(start, block.stop)))
        header = self._craft.header(self._brief, scheme, self._length, form.meter.pattern)
        tokens = self._lexicon.tokenizer.encode(write_sheet(header, [])).ids
        for at in range(start, block.start):
            tokens += self._tokens(lines[at].text)
        self._decoder.keep([])
        return Draft(lines, self._decoder.feed([(None, tokens)])[0][-1], near=near)

    def _hold(self, drafts: list[Draft]) -> list[Draft]:
        """Read one of the user's lines, and favour the drafts that lead into it."""
        tokens = self._tokens(self._form.given[self._at])
        grown = self._decoder.feed([(draft.node, tokens) for draft in drafts])
        held = [
            replace(draft, node=nodes[-1], score=draft.score + sum(node.logprob for node in nodes))
            for draft, nodes in zip(drafts, grown, strict=True)
        ]
        return sorted(held, key=lambda draft: -draft.score)

    def _write(self, drafts: list[Draft], last: int) -> list[Draft]:
        craft, breadth = self._craft, self._breadth
        held = [draft.node for draft in drafts]
        self._decoder.keep(held)
        bars = {bar: draft for draft in drafts for bar in self._bars(draft)}
        closes = next(iter(bars)).goal.partner is not None
        starts = []
        if not closes or craft.unannounced:
            starts = [Hypothesis(bar, draft.node, draft.score) for bar, draft in bars.items()]
        if closes and craft.announced:
            announced = self._announce(bars, max(draft.score for draft in drafts))
            starts += announced
            bars |= {start.bar: draft for start, draft in announced.items()}
        if not starts:
            return []
        # The first choice decides the verse, so that is where two seeds must part.
        first = all(at in self._form.given for at in range(self._at))
        noise = craft.first_noise if first else craft.noise
        # Lines go wrong mostly where they close a rhyme, so that is where width is spent.
        share = 1.0 if closes else 0.5 if first else 0.7
        lines = self._beam.lines(starts, ceil(share * breadth.width), noise, held)
        lines = [line for line in lines if not craft.is_copy(self._heard(line).keys)]
        shortlist = self._shortlist(lines, ceil(share * breadth.shortlist))
        self._decoder.keep(held)
        scored = self._score(shortlist, bars) if shortlist else []
        scored.sort(key=lambda draft: -draft.score)
        if self._at == last:
            return scored

        def gamble(draft: Draft) -> str:
            """The last line is the hardest to rhyme, so drafts should leave it different rhymes."""
            partners = self._goals.partners(last, draft.lines)
            return partners[0].sounds[-1].rhyme if partners else draft.lines[self._at].keys[-1]

        return list(dict.fromkeys([*_varied(scored, breadth.drafts, gamble, 2), *scored]))[
            : breadth.drafts
        ]

    def _bars(self, draft: Draft) -> Iterator[Bar]:
        form, at = self._form, self._at
        give = 0 if form.meter.pattern else 1
        shortest, longest = self._length - give, self._length + give
        written = [line for line in form.stanza(at) if line < at and line not in form.given]
        if give and written and not form.length:
            counts = [syllables(draft.lines[line].sounds) for line in written]
            shortest, longest = max(counts) - 2, min(counts) + 2
        echoes = Echoes([*self._said, *draft.lines.values()])
        flair = partial(self._craft.flair, self._brief.style)
        rivals = self._goals.rivals(at, draft.lines)
        for goal in self._goals.at(at, draft.lines):
            refrain = int(self._lexicon.syllables[list(goal.refrain)].sum())
            span = shortest - refrain, longest - refrain
            yield Bar(form, self._lexicon, self._allowed, goal, *span, echoes, rivals, flair)

    def _announce(self, bars: dict[Bar, Draft], level: float) -> dict[Hypothesis, Draft]:
        """Let the model choose rhyme words before their lines. The best starts at `level`."""
        lexicon, most = self._lexicon, self._breadth.endings
        opened = self._decoder.feed([(draft.node, [lexicon.open]) for draft in bars.values()])
        options = []
        for (bar, draft), (node,) in zip(bars.items(), opened, strict=True):
            words = np.flatnonzero(bar.goal.words & (lexicon.syllables <= bar.longest))
            guesses = node.following[lexicon.first_tokens[words]]
            rank = guesses + np.log(lexicon.endings[words].clip(max=1))
            for at in np.argsort(-rank)[: 4 * most]:
                word = int(words[at])
                luck = self._craft.noise * self._chance.gumbel()
                rules = self._reward(bar.goal, word) - bar.end_cost(word)
                base = draft.score + rules + luck - bar.cost((), word, bar.longest + 1)
                options.append((base + guesses[at], base, bar, node, word))
        options = sorted(options, key=lambda option: -option[0])[: most + most // 2]
        branches = [
            (node, [*lexicon.tokens_of([word, *bar.goal.refrain]), lexicon.close])
            for _, _, bar, node, word in options
        ]
        grown = self._decoder.feed(branches) if branches else []
        starts = {}
        for (_, base, bar, _, word), nodes in zip(options, grown, strict=True):
            score = base + sum(node.logprob for node in nodes)
            starts[Hypothesis(bar.towards(word), nodes[-1], score)] = bars[bar]
        best = sorted(starts, key=lambda start: -start.score)[:most]
        return {one._replace(score=one.score - best[0].score + level): starts[one] for one in best}

    def _shortlist(self, lines: list[Hypothesis], most: int) -> list[Hypothesis]:
        """Take announced and unannounced lines by turns, since their scores don't compare."""
        ways = [
            _varied(sorted(way, key=self._prospect, reverse=True), most, _rhyme_word, 3)
            for way in (
                [line for line in lines if line.bar.announced is not None],
                [line for line in lines if line.bar.announced is None],
            )
        ]
        by_turns = filter(None, chain.from_iterable(zip_longest(*ways)))
        distinct = {(line.bar.goal, line.words): line for line in by_turns}
        return list(distinct.values())[:most]

    def _reward(self, goal: Goal, word: int) -> float:
        craft, sound = self._craft, self._lexicon.entries[word].sound
        if goal.partner is None:
            return 0.0 if goal.promise is None else craft.promise_weight * goal.promise[word]
        nearness = self._form.language.nearness(sound, goal.partner)
        depth = max(1, _depth(sound, goal.partner))
        return craft.nearness_weight * (nearness - 1) + craft.depth_weight * (depth - 1)

    def _prospect(self, line: Hypothesis) -> float:
        """Rank finished lines before they are read again."""
        reward = self._reward(line.bar.goal, line.words[-1]) if line.bar.announced is None else 0
        return line.merit + reward + self._craft.ending_weight * line.last

    def _score(self, lines: list[Hypothesis], bars: dict[Bar, Draft]) -> list[Draft]:
        """Read lines cold, since a model that was told the ending accepts any word."""
        lexicon, taste = self._lexicon, self._craft.taste
        branches = [(bars[line.bar].node, self._line_tokens(line)) for line in lines]
        grown = self._decoder.feed(branches, taste.taps)
        readings = [
            Reading(
                [*bars[line.bar].text[: self._at], self._heard(line).text],
                nodes,
                len(lexicon.tokens_of([line.words[-1], *line.bar.goal.refrain])) + 1,
            )
            for line, nodes in zip(lines, grown, strict=True)
        ]
        drafts = []
        for line, reading, score in zip(lines, readings, taste(readings), strict=True):
            draft, goal = bars[line.bar], line.bar.goal
            drafts.append(
                Draft(
                    {**draft.lines, self._at: self._heard(line)},
                    reading.nodes[-1],
                    draft.score + score + self._reward(goal, line.words[-1]) - line.cost,
                    draft.near | {self._form.rhyme(self._at)} if goal.near else draft.near,
                )
            )
        return drafts

    def _heard(self, line: Hypothesis) -> Heard:
        words, entries = (*line.words, *line.bar.goal.refrain), self._lexicon.entries
        text = "".join("," if at == COMMA else f" {entries[at].spelling}" for at in words)[1:]
        said = [entries[at] for at in words if at != COMMA]
        keys, sounds = tuple(entry.key for entry in said), tuple(entry.sound for entry in said)
        return Heard(text[0].upper() + text[1:], keys, sounds)

    def _line_tokens(self, line: Hypothesis) -> list[int]:
        lexicon = self._lexicon
        spelt = [
            token
            for at in (*line.words, *line.bar.goal.refrain)
            for token in ([lexicon.comma] if at == COMMA else lexicon.entries[at].tokens)
        ]
        return [*spelt, lexicon.newline]

    def _tokens(self, text: str) -> list[int]:
        tokens = self._lexicon.encode(f" {continuing(text)}")
        return [*tokens[-_LINE_TOKENS:], self._lexicon.newline]


def _blocks(form: Form) -> Iterator[range]:
    """Cut stanzas into fours; a remainder of one or two joins the block before it."""
    size = len(form.scheme)
    cuts = [*range(0, max(1, size - 2), _BLOCK), size]
    for first in range(0, form.size, size):
        for at in range(len(cuts) - 1):
            yield range(first + cuts[at], first + cuts[at + 1])


def _rhyme_word(line: Hypothesis) -> int:
    return line.words[-1]


def _depth(one: Sound, other: Sound) -> int:
    pairs = zip(reversed(one.vowels), reversed(other.vowels), strict=False)
    alike = [mine == theirs for mine, theirs in pairs]
    return [*alike, False].index(False)


def _varied(ranked: list[T], most: int, kind: Callable[[T], Hashable], each: int) -> list[T]:
    """Take the best, but no more than so many of a kind."""
    taken: Counter[Hashable] = Counter()
    chosen = []
    for item in ranked:
        taken[kind(item)] += 1
        if taken[kind(item)] <= each:
            chosen.append(item)
    return chosen[:most]
