"""Writing a verse: find or force each line, read it in its place, and keep the best drafts."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import compress
from math import ceil, inf

from rapback.engine.model.memory import release_free_pages
from rapback.engine.schemas.forms import letter
from rapback.engine.writing.bar import Bar
from rapback.engine.writing.beam import Hypothesis
from rapback.engine.writing.desk import Desk, varied
from rapback.engine.writing.draft import Draft, Reading
from rapback.engine.writing.forcing import force
from rapback.engine.writing.gathering import Gathering
from rapback.engine.writing.goals import Heard, hear
from rapback.engine.writing.sheet import BLOCK, LINE_TOKENS, continuing, write_sheet
from rapback.engine.writing.stock import Stock, Stocked

IsFit = Callable[[Draft, range, bool], bool]
"""Whether a draft's block may be posted, given whether this is a retry."""
_ATTEMPTS = 3
_LEADS = 2
"""How many drafts the loose bars are written after."""
_OPENERS = 0.35
"""The width for first lines, as a share of the stock's."""
_PUNCH = 0.5
"""How much more a block's last line counts, so that the best bar is kept for it."""


class Search:
    def __init__(self, desk: Desk) -> None:
        self._desk, form = desk, desk.form
        self._given = {at: hear(form, text, form.ends.get(at)) for at, text in form.given.items()}
        self._lines = range(0)
        """The block being written."""
        self._stock: Stock | None = None

    def run(self, is_fit: IsFit) -> Iterator[Draft]:
        """Give finished drafts, best first. Each block must be fit before the next is begun."""
        form = self._desk.form
        *early, last = _blocks(len(form.scheme), form.size)
        draft = None
        for block in early:
            if not (draft := next(self._block(block, draft, is_fit), None)):
                return
        yield from self._block(last, draft, is_fit)

    def _block(self, block: range, before: Draft | None, is_fit: IsFit) -> Iterator[Draft]:
        for attempt in range(_ATTEMPTS):
            self._lines, self._stock = block, None
            release_free_pages()
            drafts = [self._prompt(before)]
            for self._desk.at in block:
                step = self._hold if self._desk.at in self._given else self._write
                if not (drafts := step(drafts)):
                    break
            yield from (draft for draft in drafts if is_fit(draft, block, attempt > 0))

    def _prompt(self, before: Draft | None) -> Draft:
        """Start the model afresh, with the lines just before as context."""
        desk, block = self._desk, self._lines
        lines, near = (before.lines, before.near) if before else (self._given, frozenset())
        start = max(0, block.start - BLOCK)
        scheme = letter(map(desk.form.rhyme, range(start, block.stop)))
        header = desk.craft.header(desk.brief, scheme, desk.length, desk.form.meter.pattern)
        tokens = desk.lexicon.tokenizer.encode(write_sheet(header, [])).ids
        for at in range(start, block.start):
            tokens += self._tokens(lines[at].text)
        desk.decoder.keep([])
        return Draft(lines, desk.decoder.feed([(None, tokens)])[0][-1], near=near)

    def _hold(self, drafts: list[Draft]) -> list[Draft]:
        """Read one of the user's lines, and favour the drafts that lead into it."""
        tokens = self._tokens(self._given[self._desk.at].text)
        grown = self._desk.decoder.feed([(draft.node, tokens) for draft in drafts])
        held = [
            replace(draft, node=nodes[-1], score=draft.score + sum(node.logprob for node in nodes))
            for draft, nodes in zip(drafts, grown, strict=True)
        ]
        return sorted(held, key=lambda draft: -draft.score)

    def _write(self, drafts: list[Draft]) -> list[Draft]:
        desk, last = self._desk, self._lines[-1]
        desk.decoder.keep(draft.node for draft in drafts)
        bars = {bar: draft for draft in drafts for bar in desk.bars(draft)}
        found = self._find(self._choices(drafts, bars), bars)
        lines = [*found, *([] if found and self._suffices(drafts[0]) else force(desk, bars))]
        desk.decoder.keep(draft.node for draft in drafts)
        scored = self._score(lines, bars, found)
        scored.sort(key=lambda draft: -draft.score - self._outlook(draft.lines))
        if desk.at == last:
            return scored

        def gamble(draft: Draft) -> str:
            """The last line is the hardest to rhyme, so drafts should leave it different rhymes."""
            partners = desk.goals.partners(last, draft.lines)
            return partners[0].sounds[-1].rhyme if partners else draft.lines[desk.at].keys[-1]

        most = desk.breadth.drafts
        return list(dict.fromkeys([*varied(scored, most, gamble, 2), *scored]))[:most]

    def _choices(self, drafts: list[Draft], bars: dict[Bar, Draft]) -> list[Stocked]:
        """Give the stocked lines that could come next, gathering them first if it is time."""
        if self._stock:
            return self._stock.lines
        desk, known = self._desk, drafts[0].lines
        free = [at for at in self._lines if at not in known and not desk.goals.partners(at, known)]
        # Loose bars need a first line to follow, so one that must rhyme is forced before them.
        if not (desk.craft.stocks(desk.brief) and free) or (desk.at == 0 and free[0]):
            return []
        # Lines that must be forced take their share of the time.
        unforced = len(free) + sum(at in self._given for at in self._lines)
        width = ceil(desk.breadth.stock * min(1.0, (unforced + 1) / (BLOCK + 1)))
        gathering, openers, leads = Gathering(desk, [draft.node for draft in drafts]), [], drafts
        if desk.at == 0:
            openers = gathering.openers(bars, ceil(_OPENERS * desk.breadth.stock))
            # Any opener may end up with any bar, so all must speak as the best one does.
            speakers = [desk.craft.strangers([one.heard.keys]) for one in openers]
            openers = list(compress(openers, (speaker == speakers[0] for speaker in speakers)))
            unlike = varied(openers, _LEADS, lambda one: one.heard.keys[:3], 1)
            if not (leads := self._score([one.line for one in unlike], bars, {})):
                return []
        loose = gathering.bars(leads[:_LEADS], width)
        waiting = [known[at] for at in self._lines if at in known]
        openers, loose = gathering.vary(openers, loose, waiting, width)
        self._stock = Stock(loose, desk.form, self._lines, desk.craft.forced)
        return openers or loose

    def _find(self, choices: list[Stocked], bars: dict[Bar, Draft]) -> dict[Hypothesis, float]:
        """Shortlist stocked lines for this place, each with its taste when it was gathered."""
        at, most = self._desk.at, ceil(self._desk.breadth.shortlist / 2)
        offers = [
            (draft.score + one.score + self._outlook({**draft.lines, at: one.heard}), bar, one)
            for bar, draft in bars.items()
            for one in choices
            if bar.ends(one.line.words[-1], one.line.syllables) and not bar.goal.refrain
        ]
        charged = []
        for prospect, bar, one in sorted(offers, key=lambda offer: -offer[0])[: 8 * most]:
            if (cost := bar.line_cost(one.line.words)) < inf:
                line = one.line._replace(bar=bar, cost=cost)
                charged.append((prospect + one.line.cost - cost, line, one.taste))
        charged.sort(key=lambda offer: -offer[0])
        best = varied(charged, most, lambda offer: offer[1].words[-1], 3)
        return {line: taste for _, line, taste in best}

    def _suffices(self, best: Draft) -> bool:
        """Say whether the stock has a line for the best draft that forcing is unlikely to beat."""
        goals, at, stock = self._desk.goals, self._desk.at, self._stock
        # The stock seldom has much on the one rhyme that a user happens to set.
        if not stock or goals.partners(at, self._given):
            return False
        partners = tuple(goals.partners(at, best.lines))
        return not partners or stock.answers(partners, 1) > stock.forced

    def _outlook(self, known: Mapping[int, Heard]) -> float:
        return self._stock.outlook(known) if self._stock else 0.0

    def _score(
        self, lines: list[Hypothesis], bars: dict[Bar, Draft], tasted: Mapping[Hypothesis, float]
    ) -> list[Draft]:
        """Read lines in their place, and cold: a model that was told the ending accepts any."""
        if not lines:
            return []
        desk, at, taste = self._desk, self._desk.at, self._desk.craft.taste
        branches = [(bars[line.bar].node, desk.tokens(line)) for line in lines]
        grown, heard = desk.decoder.feed(branches, taste.taps), list(map(desk.heard, lines))
        readings = [
            Reading(
                [*bars[line.bar].text[:at], said.text],
                [node.logprob for node in nodes],
                desk.ending(line),
                nodes[-2].state,
            )
            for line, said, nodes in zip(lines, heard, grown, strict=True)
        ]
        weight = 1 + _PUNCH * (at == self._lines[-1] and self._stock is not None)
        drafts = []
        for line, said, nodes, here in zip(lines, heard, grown, taste(readings), strict=True):
            draft, goal = bars[line.bar], line.bar.goal
            score = draft.score + weight * (here + tasted.get(line, here)) / 2 - line.cost
            # With a stock, the outlook knows better than the promise what will answer a rhyme.
            if goal.partner or not self._stock:
                score += desk.reward(goal, line.words[-1])
            near = draft.near | {desk.form.rhyme(at)} if goal.near else draft.near
            drafts.append(Draft({**draft.lines, at: said}, nodes[-1], score, near))
        return drafts

    def _tokens(self, text: str) -> list[int]:
        lexicon = self._desk.lexicon
        return [*lexicon.encode(f" {continuing(text)}")[-LINE_TOKENS:], lexicon.newline]


def _blocks(stanza: int, lines: int) -> Iterator[range]:
    """Cut stanzas into fours; a remainder of one or two joins the block before it."""
    cuts = [*range(0, max(1, stanza - 2), BLOCK), stanza]
    for first in range(0, lines, stanza):
        for at in range(len(cuts) - 1):
            yield range(first + cuts[at], first + cuts[at + 1])
