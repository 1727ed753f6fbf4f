"""Gather the words that rhyme, at line ends and inside lines, into families."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

from rapback.engine.hearing.bars import Bar
from rapback.engine.hearing.matches import Match, Place, foot, match, vowel_run
from rapback.engine.hearing.scheme import letter_of
from rapback.engine.schemas.analyses import Family, Rhyme
from rapback.engine.sound.language import HEARD_AS_RHYME, Language

_INSIDE = 0.9
"""The nearness that a rhyme needs to be noticed inside a line, where nobody is waiting for it."""
_DEEP_INSIDE = 0.8
"""The same, where two stressed vowels or more keep in step."""
_EARSHOT = 16
"""How many words apart a rhyme inside a line can be heard."""

Spot = tuple[int, int]
"""A line and a word."""


class _Gatherer:
    def __init__(self, bars: Sequence[Bar], scheme: Sequence[int], language: Language) -> None:
        self._bars, self._scheme, self._language = bars, scheme, language
        self._family: dict[Spot, int] = {}
        self._fresh = count(max(scheme, default=-1) + 1)
        self.rhymes: dict[int, list[Rhyme]] = defaultdict(list)

    def line_ends(self) -> None:
        lines = defaultdict(list)
        for line, number in enumerate(self._scheme):
            lines[number].append((line, self._bars[line].last))
        for number, spots in lines.items():
            for at, spot in enumerate(spots):
                partners = spots[max(0, at - 2) : at] + spots[at + 1 : at + 3]
                if partners:
                    best = max((self._match(spot, other) for other in partners), key=_worth)
                    self._add(spot, number, best, best.depths[0])

    def insides(self) -> None:
        """Work backwards, so that a rhyme of several words is found before its parts are."""
        by_vowel: dict[str, list[tuple[int, Spot]]] = defaultdict(list)
        waiting = []
        for position, spot, vowel in self._stresses():
            by_vowel[vowel].append((position, spot))
            waiting.append((position, spot, vowel, len(by_vowel[vowel]) - 1))
        waiting.sort(key=lambda each: not self._leans(each[1]))
        for position, spot, vowel, at in reversed(waiting):
            if spot in self._family or not self._is_free(spot):
                continue
            heard = [
                (found, other)
                for there, other in by_vowel[vowel][max(0, at - 4) : at + 5]
                if 0 < abs(there - position) <= _EARSHOT and (found := self._noticed(spot, other))
            ]
            if heard:
                best, other = max(
                    heard, key=lambda each: (each[1] in self._family, _worth(each[0]))
                )
                if (number := self._family.get(other)) is None:
                    number = self._new_number(spot, other)
                    self._add(other, number, best, best.depths[1])
                self._add(spot, number, best, best.depths[0])

    def _stresses(self) -> Iterator[tuple[int, Spot, str]]:
        """Give each place where a rhyme can end, and its stressed vowel, with + if more follow."""
        position = 0
        for line, bar in enumerate(self._bars):
            for word, (key, sound) in enumerate(zip(bar.keys, bar.sounds, strict=True)):
                if word == bar.last or not self._language.is_weak(key):
                    tail = foot(sound)
                    yield position + word, (line, word), sound.vowels[-tail] + "+" * (tail > 1)
                elif word and not self._language.is_weak(bar.keys[word - 1]):
                    # A weak word leans on the one before it: `get her` can rhyme with `letter`.
                    yield position + word - 1, (line, word), bar.sounds[word - 1].vowels[-1] + "+"
            position += len(bar.keys)

    def _noticed(self, spot: Spot, other: Spot) -> Match | None:
        if other not in self._family and not self._is_free(other):
            return None
        leans = [self._leans(each) for each in (spot, other)]
        one, two = (
            self._bars[line].sounds[word - leaning]
            for (line, word), leaning in zip((spot, other), leans, strict=True)
        )
        # Each branch rules out most pairs by their last words, before the phrases are compared.
        if any(leans):
            enough = 1.0
            if all(leans) or not (two.rhyme in one.rhyme or one.rhyme in two.rhyme):
                return None
        elif vowel_run(*self._places(spot, other), self._language) > foot(one):
            enough = _DEEP_INSIDE
        elif self._language.nearness(one, two) >= _INSIDE:
            enough = HEARD_AS_RHYME
        else:
            return None
        found = self._match(spot, other)
        return found if found.grade != "identical" and found.nearness >= enough else None

    def _leans(self, spot: Spot) -> bool:
        bar, word = self._bars[spot[0]], spot[1]
        return word != bar.last and self._language.is_weak(bar.keys[word])

    def _is_free(self, spot: Spot) -> bool:
        """A weak word can't rhyme alone, once the word that it leans on is taken."""
        return not (self._leans(spot) and (spot[0], spot[1] - 1) in self._family)

    def _places(self, one: Spot, other: Spot) -> tuple[Place, Place]:
        return Place(self._bars[one[0]], one[1]), Place(self._bars[other[0]], other[1])

    def _match(self, one: Spot, other: Spot) -> Match:
        return match(*self._places(one, other), self._language)

    def _new_number(self, *spots: Spot) -> int:
        ends = [self._scheme[line] for line, word in spots if word == self._bars[line].last]
        return ends[0] if ends else next(self._fresh)

    def _add(self, spot: Spot, number: int, found: Match, depth: int) -> None:
        line, last = spot
        bar, first, syllables = self._bars[line], last + 1, 0
        while syllables < depth and first and (line, first - 1) not in self._family:
            first -= 1
            syllables += len(bar.sounds[first].stress)
            self._family[line, first] = number
        if syllables:
            span = (bar.words[first].start, bar.words[last].end)
            self.rhymes[number].append(
                Rhyme(
                    line=line,
                    span=span,
                    text=bar.text[slice(*span)],
                    depth=min(depth, syllables),
                    grade=found.grade,
                    at_end=last == bar.last,
                )
            )


def _worth(found: Match) -> tuple[bool, int, float]:
    return found.grade != "identical", found.depths[0], found.nearness


def find_families(bars: Sequence[Bar], scheme: Sequence[int], language: Language) -> list[Family]:
    """List the families of two rhymes or more. No word is in two.

    One that ends a line takes the line's letter; the others take the letters after the scheme's.
    """
    gatherer = _Gatherer(bars, scheme, language)
    gatherer.line_ends()
    gatherer.insides()
    groups = {
        number: sorted(rhymes, key=lambda rhyme: (rhyme.line, rhyme.span))
        for number, rhymes in gatherer.rhymes.items()
        if len(rhymes) > 1
    }
    ends = max(scheme, default=-1) + 1
    fresh = count(ends)
    order = sorted(groups, key=lambda n: (min(n, ends), groups[n][0].line, groups[n][0].span))
    return [
        Family(letter=letter_of(number if number < ends else next(fresh)), rhymes=groups[number])
        for number in order
    ]
