"""Work out which lines rhyme with which.

Perfect rhymes always pair. Whether a near one does depends on the lines around it, as it would for
a listener: a small network weighs its nearness against the pattern that it would complete.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from os.path import commonprefix
from string import ascii_uppercase

import numpy as np
from safetensors.numpy import load_file

from rapback.checkpoints import CHECKPOINTS
from rapback.engine.hearing.bars import Bar
from rapback.engine.sound.language import HEARD_AS_RHYME, Language

MODEL = CHECKPOINTS / "pronunciation" / "scheme.safetensors"
EARSHOT = 6
"""How many lines apart a near rhyme can still be heard."""
_PASSES = 6

Link = tuple[int, int]


class Groups:
    """Lines that rhyme, each known by its first."""

    def __init__(self, count: int) -> None:
        self._parents = list(range(count))

    def of(self, line: int) -> int:
        parents = self._parents
        while parents[line] != line:
            parents[line] = parents[parents[line]]
            line = parents[line]
        return line

    def join(self, one: int, other: int) -> None:
        first, second = sorted((self.of(one), self.of(other)))
        self._parents[second] = first

    def all(self) -> list[int]:
        return [self.of(line) for line in range(len(self._parents))]


class Stanza:
    """A stanza's line ends, grouped at first by perfect rhyme alone."""

    def __init__(self, bars: Sequence[Bar], language: Language) -> None:
        _settle_end_words(bars, language)
        self._keys = [bar.keys[bar.last] for bar in bars]
        self._ends = [bar.ending(language, bar.last) for bar in bars]
        self.groups = Groups(len(bars))
        self._near: dict[Link, float] = {}
        firsts: dict[str, int] = {}
        for line, end in enumerate(self._ends):
            self.groups.join(firsts.setdefault(end.rhyme, line), line)
            for earlier in range(max(0, line - EARSHOT), line):
                near = language.nearness(self._ends[earlier], end)
                if HEARD_AS_RHYME <= near < 1 and _clash(bars[earlier], bars[line], language):
                    near = 0
                self._near[earlier, line] = near
                if near == 1:
                    self.groups.join(earlier, line)
        self._exactness = sum(n for n in Counter(self.groups.all()).values() if n > 1) / len(bars)

    def open_links(self) -> tuple[list[Link], list[list[float]]]:
        """List the near rhymes that would join two groups, with the traits of each."""
        group = self.groups.all()
        between = defaultdict(list)
        links, best = [], [0.0] * len(group)
        for (one, other), near in self._near.items():
            if group[one] != group[other]:
                between[frozenset((group[one], group[other]))].append(near)
                if near >= HEARD_AS_RHYME:
                    links.append((one, other))
                    best[one], best[other] = max(best[one], near), max(best[other], near)
        sizes = Counter(group)
        traits = []
        for one, other in links:
            near, across = self._near[one, other], between[frozenset((group[one], group[other]))]
            lone = [sizes[group[line]] == 1 for line in (one, other)]
            traits.append(
                [
                    *(
                        _sharpened(each)
                        for each in (near, min(across), max(best[one], best[other]))
                    ),
                    *lone,
                    all(lone),
                    *self._likeness(one, other),
                    *self._setting(one, other, group, sizes),
                ]
            )
        return links, traits

    def _likeness(self, one: int, other: int) -> Iterator[float]:
        # The eye forgives love and move.
        letters = len(commonprefix([self._keys[line][::-1] for line in (one, other)]))  # noqa: RUF071
        yield from (letters >= 2, letters >= 3)
        a, b = self._ends[one], self._ends[other]
        yield a.rhyme.split()[:1] == b.rhyme.split()[:1]
        yield a.rhyme.split()[1:] == b.rhyme.split()[1:]

    def _setting(self, one: int, other: int, group: list[int], sizes: Counter) -> Iterator[float]:
        count = len(group)
        yield from (other - one == gap for gap in (1, 2, 3))
        yield from (one == 0, other == count - 1, one % 2, count == 2, count <= 4, count > 8)
        yield self._exactness
        for before, after in ((-1, -1), (1, 1), (1, -1), (-1, 1), (-2, -2), (2, 2)):
            yield _sharpened(self._near.get((one + before, other + after), 0))
        for line in (one - 1, one + 1, other - 1, other + 1):
            yield 0 <= line < count and sizes[group[line]] == 1

    def join_near_rhymes(self) -> None:
        """Join the surest links first, and weigh the rest again with those in place."""
        weights = _weights()
        for _ in range(_PASSES):
            links, traits = self.open_links()
            if not links:
                return
            hidden = np.maximum(np.array(traits) @ weights["0.weight"].T + weights["0.bias"], 0)
            scores = hidden @ weights["2.weight"][0] + weights["2.bias"]
            group, joined = self.groups.all(), set[int]()
            for at in np.argsort(-scores)[: (scores > 0).sum()]:
                pair = {group[line] for line in links[at]}
                if joined.isdisjoint(pair):
                    self.groups.join(*pair)
                    joined |= pair
            if not joined:
                return


def _clash(one: Bar, other: Bar, language: Language) -> bool:
    """Say whether two full end words are unlike, which nothing before them can mend."""
    if any(language.is_weak(bar.keys[bar.last]) for bar in (one, other)):
        return False
    return language.nearness(one.sounds[one.last], other.sounds[other.last]) < HEARD_AS_RHYME


def _sharpened(nearness: float) -> float:
    """Spread out the top of the scale, where the decisions are."""
    return 2 * nearness**4


def _settle_end_words(bars: Sequence[Bar], language: Language) -> None:
    """Let rhyme choose how an end word is said: wind after find, but not after sinned."""
    keys = [bar.keys[bar.last] for bar in bars]
    ways = [
        [sound for sound in language.sounds(key) if sound.stress.strip("0")]
        if len({sound.rhyme for sound in language.sounds(key)}) > 1
        else []
        for key in keys
    ]
    for line, bar in enumerate(bars):
        if not ways[line]:
            continue
        around = range(max(0, line - EARSHOT), min(len(bars), line + EARSHOT + 1))
        others = [other for other in around if keys[other] != keys[line]]
        taken = Counter(bars[other].sounds[bars[other].last].rhyme for other in others)
        usual = bar.sounds[bar.last]
        support = {usual: 0.3}
        for sound in dict.fromkeys([usual, *ways[line]]):
            # A line that has no other partner pulls hardest.
            pulls = [
                1 / max(1, taken[sound.rhyme]) - 0.02 * abs(other - line)
                for other in others
                for heard in (other > line and ways[other])
                or [bars[other].sounds[bars[other].last]]
                if heard.rhyme == sound.rhyme
            ]
            support[sound] = support.get(sound, 0) + max(pulls, default=0)
        bar.sounds[bar.last] = max(support, key=support.__getitem__)


def find_scheme(stanzas: Sequence[Sequence[Bar]], language: Language) -> list[int]:
    """Number each line's rhyme, from 0, in order of first appearance.

    End words with several sounds are left with the one that rhymes.
    """
    groups = Groups(sum(map(len, stanzas)))
    firsts: dict[str, int] = {}
    start = 0
    for bars in stanzas:
        stanza = Stanza(bars, language)
        stanza.join_near_rhymes()
        for line, (bar, first) in enumerate(zip(bars, stanza.groups.all(), strict=True), start):
            groups.join(start + first, line)
            groups.join(firsts.setdefault(bar.sounds[bar.last].rhyme, line), line)
        start += len(bars)
    numbers: dict[int, int] = {}
    return [numbers.setdefault(group, len(numbers)) for group in groups.all()]


def letter_of(number: int) -> str:
    """Name a rhyme: A to Z, then A2 to Z2, and so on."""
    lap, letter = divmod(number, len(ascii_uppercase))
    return ascii_uppercase[letter] + (str(lap + 1) if lap else "")


@cache
def _weights() -> dict[str, np.ndarray]:
    return load_file(MODEL)
