"""What the parts of one search share: the model, the rules, and how a line is laid out."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from typing import TypeVar

import numpy as np

from rapback.engine.model.decoder import Decoder
from rapback.engine.model.transformer import Transformer
from rapback.engine.sound.language import Sound
from rapback.engine.writing.bar import COMMA, Bar, Echoes
from rapback.engine.writing.beam import Beam, Hypothesis
from rapback.engine.writing.brief import Brief
from rapback.engine.writing.craft import Breadth, Craft
from rapback.engine.writing.draft import Draft
from rapback.engine.writing.form import FLOW_SPREAD, Form
from rapback.engine.writing.goals import Goal, Goals, Heard, hear
from rapback.engine.writing.lexicon import Lexicon, Mask
from rapback.engine.writing.verifier import syllables

T = TypeVar("T")


class Desk:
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
        self.lexicon, self._allowed, self.craft = lexicon, allowed, craft
        self.form, self.brief, self.breadth = form, brief, breadth
        self.decoder = Decoder(model)
        self.goals = Goals(form, lexicon, allowed)
        self.chance = np.random.default_rng(brief.seed)
        self.at = 0
        """The line being written."""
        self.length = len(form.meter.pattern) or form.length or craft.length
        self._said = [hear(form, line) for line in brief.said if form.keys(line)]

    @property
    def beam(self) -> Beam:
        """Not kept, since a cycle would hold the model's cache until the collector ran."""
        report = partial(self.brief.report, self.at, self.form.size)
        return Beam(self.decoder, self.lexicon, self.chance, report)

    def bars(self, draft: Draft) -> Iterator[Bar]:
        """The rules for a draft's next line: a bar for each way that it may end."""
        rivals = self.goals.rivals(self.at, draft.lines)
        return (self.bar(draft, goal, rivals) for goal in self.goals.at(self.at, draft.lines))

    def bar(self, draft: Draft, goal: Goal, rivals: Sequence[Sound] = ()) -> Bar:
        form = self.form
        give = 0 if form.meter.pattern else 1
        shortest, longest = self.length - give, self.length + give
        written = [at for at in form.stanza(self.at) if at in draft.lines and at not in form.given]
        # Stocked bars must suit each other, whichever are chosen, so their range stays put.
        if give and written and not form.length and not self.craft.stocks(self.brief):
            counts = [syllables(draft.lines[at].sounds) for at in written]
            shortest, longest = max(counts) - FLOW_SPREAD, min(counts) + FLOW_SPREAD
        refrain = int(self.lexicon.syllables[list(goal.refrain)].sum())
        span = shortest - refrain, longest - refrain
        echoes = Echoes([*self._said, *draft.lines.values()])
        flair = partial(self.craft.flair, self.brief.style)
        allowed = self._allowed
        said = [draft.lines[at].keys for at in sorted(draft.lines)]
        if said and (strangers := self.craft.strangers(said)):
            allowed = allowed & ~self.lexicon.having_keys(strangers)
        return Bar(
            form, self.lexicon, allowed, goal, *span, echoes, rivals, flair, self.craft.freshness
        )

    def reward(self, goal: Goal, word: int) -> float:
        """Pay for opening a rhyme that has answers, or for closing one well."""
        craft, sound = self.craft, self.lexicon.entries[word].sound
        if goal.partner is None:
            return 0.0 if goal.promise is None else craft.promise_weight * goal.promise[word]
        nearness = self.form.language.nearness(sound, goal.partner)
        depth = max(1, _depth(sound, goal.partner))
        return craft.nearness_weight * (nearness - 1) + craft.depth_weight * (depth - 1)

    def heard(self, line: Hypothesis) -> Heard:
        words, entries = (*line.words, *line.bar.goal.refrain), self.lexicon.entries
        text = "".join("," if at == COMMA else f" {entries[at].spelling}" for at in words)[1:]
        said = [entries[at] for at in words if at != COMMA]
        keys, sounds = tuple(entry.key for entry in said), tuple(entry.sound for entry in said)
        return Heard(text[0].upper() + text[1:], keys, sounds)

    def tokens(self, line: Hypothesis) -> list[int]:
        lexicon = self.lexicon
        spelt = [
            token
            for at in (*line.words, *line.bar.goal.refrain)
            for token in ([lexicon.comma] if at == COMMA else lexicon.entries[at].tokens)
        ]
        return [*spelt, lexicon.newline]

    def ending(self, line: Hypothesis) -> int:
        """Count the tokens from the rhyme word on."""
        return len(self.lexicon.tokens_of([line.words[-1], *line.bar.goal.refrain])) + 1


def _depth(one: Sound, other: Sound) -> int:
    pairs = zip(reversed(one.vowels), reversed(other.vowels), strict=False)
    alike = [mine == theirs for mine, theirs in pairs]
    return [*alike, False].index(False)


def varied(ranked: Iterable[T], most: int, kind: Callable[[T], Hashable], each: int) -> list[T]:
    """Take the best, but no more than so many of a kind."""
    taken: Counter[Hashable] = Counter()
    chosen = []
    for item in ranked:
        taken[kind(item)] += 1
        if taken[kind(item)] <= each:
            chosen.append(item)
    return chosen[:most]
