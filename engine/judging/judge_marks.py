"""The five things that a verse is marked for. Each is a share from 0 to 1, with its evidence.

Every share is an average over the lines, so a longer verse gains nothing by its length.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean, median
from typing import NamedTuple

from rapback.engine.hearing.bars import Bar, read_bars
from rapback.engine.hearing.families import find_families
from rapback.engine.hearing.matches import Match, Place, match
from rapback.engine.hearing.scheme import find_scheme
from rapback.engine.judging.judge_credit import ramp, syllables
from rapback.engine.judging.judge_words import is_telling, is_word, stem, telling_stems
from rapback.engine.schemas.analyses import Grade
from rapback.engine.sound.language import HEARD_AS_RHYME, Language

_GRADES: dict[Grade, float] = {"perfect": 1.0, "slant": 0.85, "assonance": 0.6, "identical": 0.0}
_COUNTED = 0.3
"""The credit from which a line's words are worth pointing at."""
_REACH = 3
"""How many lines apart an end rhyme still lands."""
_FULL_DENSITY = 0.3
"""The share of syllables in multis and inner rhymes that earns all their points."""
_BY_CHANCE = 0.04
"""How much more of a long verse than of a couplet rhymes by accident."""


class Earned(NamedTuple):
    share: float
    evidence: list[str]


@dataclass
class Performance:
    """A verse with at least one line, and how far each of its lines counts."""

    language: Language
    bars: list[Bar]
    credits: list[float]

    def __post_init__(self) -> None:
        self._scheme = find_scheme([self.bars], self.language)

    def end_rhyme(self) -> Earned:
        shares, pairs = [], []
        for at in range(len(self.bars)):
            near = range(max(0, at - _REACH), min(len(self.bars), at + _REACH + 1))
            rhymes = [(self._rhyme(at, to), to) for to in near if to != at]
            share, partner = max(rhymes, default=(0.0, at))
            shares.append(share)
            if share >= _COUNTED:
                pairs.append(
                    " / ".join(self._end(self.bars[line]) for line in sorted((at, partner)))
                )
        return Earned(fmean(shares), pairs)

    def _rhyme(self, one: int, other: int) -> float:
        if self._scheme[one] != self._scheme[other]:
            return 0.0
        bars = self.bars[one], self.bars[other]
        grade, nearness, _ = self._match(*bars)
        if grade == "identical" and self._rhymes_before_refrain(*bars):
            grade = "assonance"
        quality = min(_GRADES[grade], ramp(nearness, 0.45, 0.85))
        return quality * min(self.credits[one], self.credits[other])

    def _rhymes_before_refrain(self, one: Bar, other: Bar) -> bool:
        """The writers' standard counts `khushboo hai` and `jaadu hai`, so the judge does too."""
        ours, theirs = (bar.sounds[self._carrier(bar)] for bar in (one, other))
        return self._carrier(one) < one.last and ours.rhymes_with(theirs)

    def _carrier(self, bar: Bar) -> int:
        """Find the last word that is no refrain."""
        own = (at for at in range(bar.last, -1, -1) if bar.keys[at] not in self.language.refrains)
        return next(own, bar.last)

    def _end(self, bar: Bar) -> str:
        return bar.text[bar.words[self._carrier(bar)].start : bar.words[bar.last].end]

    def _match(self, one: Bar, other: Bar) -> Match:
        return match(Place(one, one.last), Place(other, other.last), self.language)

    def multis(self) -> Earned:
        rhymed, found = 0.0, []
        for family in find_families(self.bars, self._scheme, self.language):
            counted = [
                rhyme
                for rhyme in family.rhymes
                if rhyme.grade != "identical" and self.credits[rhyme.line] >= _COUNTED
            ]
            # The last syllable of a line has had its points as an end rhyme.
            extra = sum(
                (rhyme.depth - rhyme.at_end) * _GRADES[rhyme.grade] * self.credits[rhyme.line]
                for rhyme in counted
            )
            if extra and len(words := dict.fromkeys(rhyme.text.lower() for rhyme in counted)) > 1:
                rhymed += extra
                found.append((extra, " / ".join(list(words)[:4])))
        density = rhymed / max(16, sum(map(syllables, self.bars)))
        chance = _BY_CHANCE * max(0, 1 - 2 / len(self.bars))
        share = min(fmean(self.credits), ramp(density - chance, 0, _FULL_DENSITY))
        return Earned(share, [words for _, words in sorted(found, reverse=True)])

    def flow(self) -> Earned:
        counts = list(map(syllables, self.bars))
        usual, shares = median(counts), []
        for bar, count, credit in zip(self.bars, counts, self.credits, strict=True):
            even = ramp(abs(count - usual), 5, 1) if len(counts) > 1 else 0.0
            beats = self.language.beats(bar.keys, bar.sounds)
            swing = sum(a != b for a, b in pairwise(beats)) / max(1, count - 1)
            shares.append(credit * ramp(count, 26, 16) * (0.6 * even + 0.4 * ramp(swing, 0.3, 0.7)))
        return Earned(fmean(shares), [f"{'-'.join(map(str, counts[:8]))} syllables"])

    def answer(self, opponent: Sequence[str], topic: str) -> Earned:
        """Mark taking up the words of the opponent or the topic, and rhyming back."""
        keys = [word.key for text in (*opponent, topic) for word in self.language.words(text)]
        wanted = telling_stems(keys, self.language)
        taken: dict[str, tuple[float, str]] = {}
        for bar, credit in zip(self.bars, self.credits, strict=True):
            for word in bar.words:
                if credit >= _COUNTED and self._says(word.key) and stem(word.key) in wanted:
                    taken.setdefault(stem(word.key), (credit, bar.text[word.start : word.end]))
        # A long verse meets more of the opponent's words by chance, so it needs more.
        enough = max(min(2, len(wanted)), len(self.bars) / 2, 1)
        share = 0.7 * min(1.0, sum(credit for credit, _ in taken.values()) / enough)
        evidence = [f"takes up {', '.join(w for _, w in list(taken.values())[:4])}"] * bool(taken)
        for theirs in read_bars(opponent[-1:], self.language):
            found = self._match(self.bars[0], theirs)
            if found.nearness >= HEARD_AS_RHYME + 0.2 and self.credits[0] >= _COUNTED:
                share += 0.3 * _GRADES[found.grade]
                if found.grade != "identical":
                    evidence.append(f"rhymes back {self._end(theirs)} / {self._end(self.bars[0])}")
        return Earned(share * fmean(self.credits), evidence)

    def _says(self, key: str) -> bool:
        return is_telling(key, self.language) and is_word(key, self.language)

    def sense(self) -> Earned:
        sound = sum(credit >= 0.5 for credit in self.credits)
        return Earned(fmean(self.credits), [f"{sound} of {len(self.bars)} lines stand up"])
