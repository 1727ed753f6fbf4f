"""A stock of loose bars, from which rhymes are found instead of forced.

A small model writes a sensible line more often than not when its end is free, and about one time
in ten when it must rhyme. Among some hundreds of free lines, good ones rhyme by chance.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from rapback.engine.writing.bar import Echoes
from rapback.engine.writing.beam import Hypothesis
from rapback.engine.writing.form import Form
from rapback.engine.writing.goals import Heard
from rapback.engine.writing.lexicon import last_sound


class Stocked(NamedTuple):
    line: Hypothesis
    heard: Heard
    taste: float
    score: float
    """Its taste, less what the rules charge."""


class Stock:
    def __init__(self, lines: list[Stocked], form: Form, block: range, forced: float) -> None:
        """`forced` is what a line scores, as a rule, if it has to be written to its rhyme."""
        self.lines, self.forced = lines, forced
        self._form, self._block = form, block
        self._families: defaultdict[str, list[Stocked]] = defaultdict(list)
        for line in lines:
            self._families[line.heard.sounds[-1].rhyme].append(line)
        self._answered: dict[tuple[tuple[Heard, ...], int], float] = {}
        self._sets: dict[int, list[tuple[float, str]]] = {}

    def outlook(self, known: Mapping[int, Heard]) -> float:
        """Guess what the block's unwritten lines will score, if the stock supplies them."""
        form, total = self._form, 0.0
        spent = {line.sounds[-1].rhyme for line in known.values()}
        for rhyme, count in Counter(
            form.rhyme(at) for at in self._block if at not in known
        ).items():
            if partners := tuple(line for at, line in known.items() if form.rhyme(at) == rhyme):
                total += self.answers(partners, count)
                continue
            fresh = (best for best in self._best_sets(count) if best[1] not in spent)
            score, sound = next(fresh, (count * self.forced, ""))
            total += score
            spent.add(sound)
        return total

    def answers(self, partners: tuple[Heard, ...], count: int) -> float:
        """Score the best so many lines that rhyme with these and with each other."""
        if count and (partners, count) not in self._answered:
            echoes, ends = Echoes(partners), [line.sounds[-1] for line in partners]
            onsets = set(map(last_sound, ends))
            options = [
                (line.score - echoes.line_cost(line.heard.keys, self._form.language), line.heard)
                for line in self._families.get(ends[0].rhyme, [])
                if last_sound(line.heard.sounds[-1]) not in onsets
            ]
            score, answer = max(options, key=lambda option: option[0], default=(self.forced, None))
            self._answered[partners, count] = (
                score + self.answers((*partners, answer), count - 1)
                if answer and score > self.forced
                else count * self.forced
            )
        return self._answered[partners, count] if count else 0.0

    def _best_sets(self, count: int) -> list[tuple[float, str]]:
        """For each rhyme, best first, what so many lines on it would score."""
        if count not in self._sets:
            scores = (
                (max(line.score + self.answers((line.heard,), count - 1) for line in lines), rhyme)
                for rhyme, lines in self._families.items()
            )
            self._sets[count] = sorted(scores, reverse=True)
        return self._sets[count]
