"""Which words may end a line, given the lines that are known."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rapback.engine.sound.language import Sound
from rapback.engine.writing.form import Form
from rapback.engine.writing.lexicon import Ids, Lexicon, Mask, last_sound

_PLENTY = 0.3
"""A rhyme with this share of the richest one's answers has enough, or all would open on "day"."""
_NEAREST = 24
"""How many of the nearest words are tried when nothing rhymes."""


class Heard(NamedTuple):
    """A known line."""

    text: str
    keys: tuple[str, ...]
    sounds: tuple[Sound, ...]


def hear(form: Form, text: str, end: Sound | None = None) -> Heard:
    keys = form.keys(text)
    *sounds, last = form.language.reading(keys)
    return Heard(text, tuple(keys), (*sounds, end or last))


@dataclass(frozen=True, eq=False)
class Goal:
    words: Mask
    partner: Sound | None = None
    """The sound to rhyme with; none if this line opens its rhyme."""
    refrain: tuple[int, ...] = ()
    """Entries that follow the rhyme word."""
    near: bool = False
    """Nothing rhymes perfectly, and these are the nearest."""
    promise: NDArray[np.float64] | None = None
    """For an opening line: by entry, how short it is of natural answers, as a log up to 0."""


class Goals:
    def __init__(self, form: Form, lexicon: Lexicon, allowed: Mask) -> None:
        self._form, self._lexicon = form, lexicon
        self._challenge = hear(form, form.challenge) if form.challenge else None
        self._allowed = allowed
        self._nearness: dict[Sound, NDArray[np.float64]] = {}
        self._enders: dict[int, Mask] = {}

    def partners(self, at: int, known: Mapping[int, Heard]) -> list[Heard]:
        """The known lines that a line must rhyme with, the user's own first."""
        form = self._form
        lines = sorted(known, key=lambda line: line not in form.given)
        found = [known[line] for line in lines if form.rhyme(line) == form.rhyme(at)]
        if self._challenge and form.rhyme(at) == form.rhyme(0):
            return [self._challenge, *found]
        return found

    def rivals(self, at: int, known: Mapping[int, Heard]) -> list[Sound]:
        """The ends of the stanza's other rhymes."""
        form = self._form
        others = [line for line in form.stanza(at) if form.rhyme(line) != form.rhyme(at)]
        return [known[line].sounds[-1] for line in others if line in known]

    def at(self, at: int, known: Mapping[int, Heard]) -> list[Goal]:
        lexicon, partners = self._lexicon, self.partners(at, known)
        spent = lexicon.having_keys([line.keys[-1] for line in [*known.values(), *partners]])
        apart = ~lexicon.having_rhymes(self.rivals(at, known))
        free = self._ending(0) & ~spent & apart
        if not partners:
            return [self._opening(free, self._form.scheme.count(self._form.rhyme(at)[1]))]
        goals, ends = [], {line.keys[-1] for line in partners}
        if len(ends) == 1 and (refrain := self._refrain(partners[0])) is not None:
            before = self._ending(lexicon.syllables[refrain]) & ~spent
            before &= ~lexicon.having_keys([line.keys[-2] for line in partners])
            sounds = [line.sounds[-2] for line in partners]
            goals.append(Goal(self._rhyming(before, sounds), sounds[0], (refrain,)))
        if len(ends) == len(partners):
            sounds = [line.sounds[-1] for line in partners]
            goals.append(Goal(self._rhyming(free, sounds), sounds[0]))
        if perfect := [goal for goal in goals if goal.words.any()]:
            return perfect
        sounds = [line.sounds[-1] for line in partners]
        return [Goal(self._nearest(free, sounds[0]), sounds[0], near=True)]

    def loose(self, known: Mapping[int, Heard]) -> Goal:
        """A loose bar may end on any word that has a rhyme, and has ended no line yet."""
        spent = self._lexicon.having_keys([line.keys[-1] for line in known.values()])
        return Goal(self._opening(self._ending(0), 2).words & ~spent)

    def _ending(self, after: int) -> Mask:
        """The words that may carry a rhyme, with so many syllables left to follow."""
        if after not in self._enders:
            mask = self._allowed & (self._lexicon.endings > 0)
            if pattern := self._form.meter.pattern:
                mask &= self._lexicon.scanning(pattern[: max(0, len(pattern) - after)])
            self._enders[after] = mask
        return self._enders[after]

    def _refrain(self, partner: Heard) -> int | None:
        if len(partner.keys) > 1 and partner.keys[-1] in self._form.language.refrains:
            refrain = self._lexicon.by_key.get(partner.keys[-1])
            return refrain if refrain is not None and self._allowed[refrain] else None
        return None

    def _opening(self, free: Mask, lines: int) -> Goal:
        """Open only a rhyme that has enough natural partners left to close it."""
        if lines == 1:
            return Goal(free)
        lexicon = self._lexicon
        rhymes, endings = lexicon.rhymes, lexicon.endings * free
        pair, rhyme_of_pair = self._pairs
        by_pair = np.bincount(pair, endings)
        choices = np.bincount(rhyme_of_pair, by_pair > 0)[rhymes] * free
        # Some to spare where a rhyme must last, so that its last line still has a choice.
        wanted = min(lines if lines == 2 else lines + 3, choices.max())
        answers = np.bincount(rhymes, endings)[rhymes] - by_pair[pair]
        promise = np.log((answers.clip(1e-3) / max(_PLENTY * answers.max(), 1e-3)).clip(max=1))
        return Goal(free & (choices >= wanted), promise=promise)

    @cached_property
    def _pairs(self) -> tuple[Ids, Ids]:
        """Number the pairs of a rhyme and an onset. Give each entry's pair, each pair's rhyme."""
        rhymes, onsets = self._lexicon.rhymes, self._lexicon.onsets
        stride = onsets.max() + 1
        pairs, pair = np.unique(rhymes * stride + onsets, return_inverse=True)
        return pair, pairs // stride

    def _rhyming(self, free: Mask, partners: list[Sound]) -> Mask:
        lexicon = self._lexicon
        same = free & lexicon.having_rhymes(partners[:1])
        if (strong := same & ~lexicon.having_onsets(partners)).any():
            return strong
        for at in np.flatnonzero(same):
            same[at] = all(map(lexicon.entries[at].sound.rhymes_with, partners))
        return same

    def _nearest(self, free: Mask, partner: Sound) -> Mask:
        if partner not in self._nearness:
            self._nearness[partner] = self._grade(partner)
        grades = self._nearness[partner] * free
        chosen = np.zeros_like(free)
        chosen[np.argsort(-grades)[:_NEAREST]] = True
        return chosen & (grades > 0.8 * grades.max())

    def _grade(self, partner: Sound) -> NDArray[np.float64]:
        lexicon = self._lexicon
        grades = np.zeros(len(lexicon.entries))
        for at in np.flatnonzero(lexicon.endings > 0.1):
            sound = lexicon.entries[at].sound
            if sound.rhyme != partner.rhyme or last_sound(sound) != last_sound(partner):
                grades[at] = self._form.language.nearness(sound, partner)
        # Among equals, the usual endings first.
        return grades * (1 + 0.01 * np.log1p(lexicon.endings))
