"""Quatrains drawn from the Hindi patterns, which teach the model what can be swapped for what."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from math import ceil
from random import Random

from rapback.engine.sound.hindi.language import hindi
from rapback.engine.sound.hindi.refrains import REFRAINS
from rapback.engine.sound.language import Sound
from rapback.engine.training.hindi_sheets import announce
from rapback.engine.writing.hindi_header import UNKNOWN, VERSE, write_header
from rapback.engine.writing.hindi_patterns import Words, patterns, themes
from rapback.engine.writing.sheet import write_sheet

_SHOWN = 0.3
"""The share of a pattern's wordings that may be drawn. The voice may write none that was."""
_ANY_TOPIC = 5
"""How many themes' worth of quatrains the lines that suit any topic get."""


class Drills:
    def __init__(self, count: int, random: Random) -> None:
        """Draw `count` quatrains on each theme."""
        self._random = random
        self.quatrains = [
            (theme, quatrain)
            for theme in themes()
            for quatrain in self._draw(theme, count * (_ANY_TOPIC if theme == UNKNOWN else 1))
        ]
        random.shuffle(self.quatrains)
        self.lines = list(dict.fromkeys(line for _, lines in self.quatrains for line in lines))

    def sheets(self, known: Collection[str], moods: dict[str, str]) -> Iterator[str]:
        for theme, lines in self.quatrains:
            mood = moods.get(theme) if self._random.random() < 0.3 else None
            header = write_header(VERSE, None, mood, [theme])
            endings = announce(lines, known, self._random)
            yield write_sheet(header, list(map(" ".join, lines)), endings)

    def _draw(self, theme: str, count: int) -> Iterator[list[Words]]:
        random = self._random
        rhymes: dict[tuple[Words, str], dict[Words, float]] = defaultdict(dict)
        for pattern in patterns(theme):
            # Seeded by the pattern, so that themes which share it keep back the same wordings.
            shown = Random(" ".join(pattern[0])).sample(pattern, ceil(_SHOWN * len(pattern)))
            for line in shown:
                refrain = line[-1:] if line[-1] in REFRAINS else ()
                weight = (1 + (theme in line)) / len(shown) ** 0.7
                rhymes[refrain, _sound(line).rhyme][line] = weight
        groups = [lines for lines in rhymes.values() if len(set(map(_rhyme_word, lines))) > 1]
        for _ in range(count):
            one = random.choices(groups, [sum(lines.values()) for lines in groups])[0]
            others = [lines for lines in groups if _bucket(lines) != _bucket(one)]
            other = random.choices(others, [sum(lines.values()) for lines in others])[0]
            first, second = self._couplet(one), self._couplet(other)
            yield [first[0], *random.sample([first[1], second[0]], 2), second[1]]

    def _couplet(self, lines: dict[Words, float]) -> tuple[Words, Words]:
        first = self._random.choices(list(lines), list(lines.values()))[0]
        rest = [line for line in lines if _rhyme_word(line) != _rhyme_word(first)]
        odds = [lines[line] * (0.1 if line[:2] == first[:2] else 1) for line in rest]
        return first, self._random.choices(rest, odds)[0]


def _rhyme_word(line: Words) -> str:
    return line[-2] if line[-1] in REFRAINS else line[-1]


def _sound(line: Words) -> Sound:
    return hindi().sounds(_rhyme_word(line))[0]


def _bucket(lines: Collection[Words]) -> str:
    return hindi().sounds(next(iter(lines))[-1])[0].rhyme
