"""Put a verse's stresses on a grid of sixteenth notes, bending its speech as little as may be.

Each line comes as its spans: the seconds that speech takes before its first stress, between
stresses, and after the last, which is the rhyme. Viterbi search places the whole verse at once,
since one line's end and the next one's pickup share the gap between them.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from rapback.engine.schemas.performances import SLOWEST

STEPS = 16
"""In a bar of four beats."""
INTRO = 1
"""In bars."""

Spans = Sequence[float]

_STEP_COSTS = np.array([0, 0.3, 0.04, 0.3] * 4)
_RHYME_COSTS = {12: 0.0, 8: 0.35, 0: 0.7}
"""By step of the line's last bar: the snare on four, or for a short line beat three or one."""
_LATE_START = 0.03
"""For each step before a line's first stress."""
_HURRY, _DRAG = 2.0, 1.0
_FULLEST = 1.3
"""The bars of plain speech that one bar can hold."""
_EXTRA_BAR = 1.2
_TEMPOS = range(SLOWEST, 113, 2)
_USUAL_TEMPO = 90


@dataclass(frozen=True)
class Placed:
    """A line in its bars."""

    bar: int
    bars: int
    steps: list[int]
    """Where its stresses fall, counted from the start of the intro."""
    spans: list[float]
    """The seconds that each of its spans now takes."""


@dataclass(frozen=True)
class Flow:
    tempo: int
    lines: list[Placed]
    cost: float

    @property
    def step(self) -> float:
        return step_seconds(self.tempo)

    @property
    def bars(self) -> int:
        return self.lines[-1].bar + self.lines[-1].bars


def step_seconds(tempo: int) -> float:
    return 60 / tempo / 4


def find_flow(lines: Sequence[Spans], tempo: int | None = None) -> Flow:
    """Place the lines at this tempo, or at the one that suits them best."""
    flows = (_flow_at(lines, each) for each in ([tempo] if tempo else _TEMPOS))
    return min(flows, key=lambda f: f.cost + len(lines) * math.log(f.tempo / _USUAL_TEMPO) ** 2)


def _flow_at(lines: Sequence[Spans], tempo: int) -> Flow:
    step = step_seconds(tempo)
    sizes = [_bars_for(spans, step) for spans in lines]
    firsts = list(accumulate(sizes, initial=INTRO))
    # The search starts from a silent stress at the top of the intro.
    places, costs, tail = np.zeros(1, int), np.zeros(1), 0.0
    trail = []
    for spans, first, size in zip(lines, firsts, sizes, strict=False):
        steps = first * STEPS + np.arange(size * STEPS)
        for at, span in enumerate(spans[:-1]):
            gaps = (steps[:, None] - places) * step  # [here, the stress before]
            moves = costs + (_strain(gaps, span) if at else _strain(gaps, tail + span, drag=0))
            trail.append((places, moves.argmin(1)))
            places, costs = steps, moves.min(1) + _place_costs(size, at, len(spans) - 2)
        tail = spans[-1]
    choice, path = int(costs.argmin()), []
    for earlier, best in reversed(trail):
        path.append(int(places[choice]))
        places, choice = earlier, best[choice]
    rows = [[path.pop() for _ in spans[:-1]] for spans in lines]
    placed = map(Placed, firsts, sizes, rows, _new_spans(lines, rows, step))
    return Flow(tempo, list(placed), costs.min() + _EXTRA_BAR * (sum(sizes) - len(sizes)))


def _bars_for(spans: Spans, step: float) -> int:
    by_time = sum(spans) / (STEPS * step * _FULLEST)
    # No stress may follow the rhyme, which leaves 13 steps of a bar.
    return math.ceil(max(by_time, (len(spans) - 1) / 13))


def _strain(gaps: np.ndarray, natural: float, drag: float = _DRAG) -> np.ndarray:
    bend = np.log(np.maximum(gaps, 1e-9) / natural)
    return np.where(gaps > 0, np.where(bend < 0, _HURRY, drag) * bend**2, np.inf)


def _place_costs(bars: int, stress: int, last: int) -> np.ndarray:
    costs = np.tile(_STEP_COSTS, bars)
    if stress == last:
        costs[:] = np.inf
        for step, cost in _RHYME_COSTS.items():
            costs[step - STEPS] = cost
    return costs + _LATE_START * np.arange(len(costs)) * (stress == 0)


def _new_spans(lines: Sequence[Spans], rows: list[list[int]], step: float) -> list[list[float]]:
    spans = [
        [old[0], *((b - a) * step for a, b in pairwise(row)), old[-1]]
        for old, row in zip(lines, rows, strict=True)
    ]
    # An ending and the next pickup hurry alike if they must, and otherwise leave a rest.
    for (before, ends), (after, starts) in pairwise([([0.0], [0]), *zip(spans, rows, strict=True)]):
        share = min(1, (starts[0] - ends[-1]) * step / (before[-1] + after[0]))
        before[-1] *= share
        after[0] *= share
    return spans
