"""The rules of one line while it is written: which words may come next, and at what cost."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from math import inf, log

import numpy as np

from rapback.engine.model.odds import Choices
from rapback.engine.sound.language import HEARD_AS_RHYME, Language, Sound
from rapback.engine.writing.form import Form
from rapback.engine.writing.goals import Goal, Heard
from rapback.engine.writing.lexicon import Lexicon, Mask

COMMA = -1
"""Stands among a line's entries for a comma."""

# Costs, in nats.
_REPEATED_WORD = 2.0
_REPEATED_PAIR = 1.5
_SAME_OPENING = 1.5
_ARTICLE_ON_BEAT = 9.0
_WEAK_ON_BEAT = 0.5
_STRONG_OFF_BEAT = 0.5
_RHYME_OFF_BEAT = 2.5
_ECHOES_A_RIVAL = 8.0
_WORN = 30
"""A word that ends more training lines than this turns up on every topic."""


@dataclass
class Echoes:
    """What a verse has said already."""

    lines: Sequence[Heard]
    words: Counter[str] = field(init=False)
    runs: set[tuple[str, ...]] = field(init=False)
    recent: tuple[str, ...] = field(init=False)

    def __post_init__(self) -> None:
        self.words = Counter(key for line in self.lines[-6:] for key in line.keys)
        self.recent = tuple(key for line in self.lines[-3:] for key in line.keys)
        self.runs = {
            line.keys[start : start + size]
            for size, lines in ((2, self.lines[-6:]), (3, self.lines))
            for line in lines
            for start in range(len(line.keys) - size + 1)
        }

    def cost(self, before: tuple[str, ...], key: str, weak: bool) -> float:
        """Charge for a word that repeats the verse or its own line."""
        if (*before[-2:], key) in self.runs and len(before) > 1:
            return inf
        repeats = 0 if weak else before.count(key) * 2 + min(self.words.get(key, 0), 2)
        cost = _REPEATED_WORD * repeats
        if not before:
            return cost + _SAME_OPENING * sum(line.keys[0] == key for line in self.lines[-3:])
        cost += _REPEATED_PAIR * ((before[-1], key) in self.runs)
        return cost + 3 * _REPEATED_WORD * (before[-1] == key)

    def line_cost(self, keys: tuple[str, ...], language: Language) -> float:
        return sum(self.cost(keys[:at], key, language.is_weak(key)) for at, key in enumerate(keys))


@dataclass(eq=False)
class Bar:
    form: Form
    lexicon: Lexicon
    allowed: Mask
    goal: Goal
    shortest: int
    longest: int
    """Syllables, up to and with the rhyme word."""
    echoes: Echoes
    rivals: Sequence[Sound]
    flair: Callable[[Sequence[str], str], float]
    freshness: float
    announced: int | None = None
    """The rhyme word, if it was chosen first."""

    def __post_init__(self) -> None:
        syllables = self.lexicon.syllables
        self._ends = self.goal.words
        if self.announced is not None:
            self._ends = self._ends & False
            self._ends[self.announced] = True
        self._reserved = int(syllables[self._ends].min(initial=self.longest))
        self._masks: dict[int, Mask] = {}
        self._openers: dict[int, Choices] = {}
        self._landings: dict[int, Choices] = {}

    def towards(self, word: int) -> "Bar":
        return replace(self, announced=word)

    def words_at(self, count: int) -> Mask:
        """The words that may follow so many syllables: they end the line, or leave room to."""
        if count not in self._masks:
            after = count + self.lexicon.syllables
            inner = self.allowed & (after <= self.longest - self._reserved)
            if pattern := self.form.meter.pattern:
                inner &= self.lexicon.scanning(pattern, count)
            landing = self._ends & (after >= self.shortest) & (after <= self.longest)
            self._masks[count] = inner | landing
        return self._masks[count]

    def openers_at(self, count: int) -> Choices:
        """The first tokens of those words."""
        if count not in self._openers:
            tokens = self.lexicon.first_tokens[self.words_at(count)]
            self._openers[count] = Choices(np.flatnonzero(np.bincount(tokens) > 0))
        return self._openers[count]

    def sequels(self, spelling: tuple[int, ...], count: int) -> Collection[int]:
        """The tokens that may go on with a word that is under way."""
        _, longer, tokens = self.lexicon.branch(spelling)
        return set(tokens[self.words_at(count)[longer]].tolist()) if len(longer) else ()

    def landings_at(self, count: int) -> Choices:
        """The tokens that are whole words, and would end the line after so many syllables."""
        if count not in self._landings:
            words = np.flatnonzero(self._ends & self.lexicon.one_token)
            after = count + self.lexicon.syllables[words]
            words = words[(after >= self.shortest) & (after <= self.longest)]
            self._landings[count] = Choices(self.lexicon.first_tokens[words])
        return self._landings[count]

    def has_room(self, count: int) -> bool:
        return count + self._reserved <= self.longest

    def ends(self, word: int, count: int) -> bool:
        """Say whether the line may stop on this word, at this many syllables."""
        return bool(self._ends[word]) and self.shortest <= count <= self.longest

    def cost(self, before: tuple[str, ...], word: int, count: int) -> float:
        """Charge for a word that repeats the verse or fights the beat; pay for its flair."""
        entry, echoes = self.lexicon.entries[word], self.echoes
        key, weak = entry.key, self.form.language.is_weak(entry.key)
        cost = echoes.cost(before, key, weak)
        if len(entry.sound.stress) == 1 and (slot := self.form.meter.pattern[count : count + 1]):
            if slot == "1" and weak:
                cost += _ARTICLE_ON_BEAT if key in ("the", "a", "an") else _WEAK_ON_BEAT
            elif slot == "0" and not weak:
                cost += _STRONG_OFF_BEAT
        return cost - self.flair(echoes.recent + before, key)

    def line_cost(self, words: Sequence[int]) -> float:
        """Charge for a whole line that was written for another place."""
        before: tuple[str, ...] = ()
        cost, count = self.end_cost(words[-1]), 0
        for word in (word for word in words if word != COMMA):
            cost += self.cost(before, word, count) if self.allowed[word] else inf
            before += (self.lexicon.entries[word].key,)
            count += len(self.lexicon.entries[word].sound.stress)
        return cost

    def end_cost(self, word: int) -> float:
        """Charge for ending on an odd or worn word, off the beat, or too near another letter."""
        entry, language = self.lexicon.entries[word], self.form.language
        cost = -min(0.0, log(entry.endings)) + self.freshness * max(0.0, log(entry.endings / _WORN))
        if self.goal.refrain:
            return cost
        if self.form.meter.pattern.endswith("0") and entry.sound.stress[-1] != "0":
            cost += _RHYME_OFF_BEAT
        cost += _RHYME_OFF_BEAT * entry.sound.stress.endswith("12")  # As in place / suitcase.
        if any(language.nearness(entry.sound, rival) >= HEARD_AS_RHYME for rival in self.rivals):
            cost += _ECHOES_A_RIVAL
        return cost
