"""Read a line aloud: choose how each word is said, and which syllables take the beat.

A small network scores each syllable's beat together with the beats before it, from the words
nearby and the line's pull towards twos or threes. Viterbi search finds the best whole line.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import combinations, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import safe_open

from rapback.checkpoints import CHECKPOINTS
from rapback.engine.sound.english.grammar import WEAK

MODEL = CHECKPOINTS / "pronunciation" / "scansion.safetensors"
GRIDS = ("01", "10", "001", "010", "100")
"""The strict rhythms. A line that keeps to one throughout earns a bonus."""
HISTORIES = 16
"""The last four beats, as bits."""
PHRASE = 32
"""A longer line is scanned this many words at a time."""
DIRECT = 3
"""Scales the traits that skip the hidden layers, so that rare ones learn fast enough."""
_MAX_READINGS = 8
_OTHER_WAYS = ("shorter", "longer", "slurred")


class Said(NamedTuple):
    """One way to say a word, as far as rhythm cares."""

    key: str
    stress: str
    way: str
    """`usual`, or one of `_OTHER_WAYS`."""


class Habit(NamedTuple):
    """How poets treat a word of one syllable."""

    number: int
    """Its row of the embedding; 0 for all but the commonest."""
    lean: float
    """From -1, never on the beat, to 1, always."""


def readings(choices: Sequence[Sequence[Said]]) -> Iterator[list[int]]:
    """Pick a way for each word: the usual ones, then with one or two words changed."""
    swaps = [(at, way) for at, ways in enumerate(choices) for way in range(1, len(ways))]
    changes = (dict(some) for size in range(3) for some in combinations(swaps, size))
    for change in islice(changes, _MAX_READINGS):
        yield [change.get(at, 0) for at in range(len(choices))]


def word_traits(word: Said, habits: Mapping[str, Habit]) -> np.ndarray:
    """Describe each syllable in a row, which starts with its word's number and its lean."""
    count, stress = len(word.stress), word.stress
    weak = word.key in WEAK
    habit = habits.get(word.key, Habit(0, -0.4 if weak else 0.75))
    ways = [word.way == way for way in _OTHER_WAYS]
    if count == 1:
        return np.array([[*habit, 1, weak, 0, 0, 0, 1, 1, 0, 0, 0, *ways]])
    rows = []
    for at, mark in enumerate(stress):
        after, before = stress[at + 1 : at + 2] == "1", at > 0 and stress[at - 1] == "1"
        lean = 1 if mark == "1" else (-0.9 if after or before else 0) + 0.4 * (mark == "2")
        place = [at == 0, at == count - 1, after, before, count > 2]
        number = habit.number if mark == "1" else 0
        rows.append([number, lean, 0, 0, *(mark == each for each in "012"), *place, *ways])
        ways = [False] * len(ways)
    return np.array(rows)


def line_traits(words: Sequence[np.ndarray]) -> np.ndarray:
    """Add to each syllable its place in the line and the rhythm's pull on it."""
    rows = np.concatenate(words)
    pulls, places = _geometry(len(rows))
    return np.concatenate([rows, (pulls @ rows[:, 1]).T, places], axis=1, dtype=np.float32)


@lru_cache(maxsize=64)
def _geometry(count: int) -> tuple[np.ndarray, np.ndarray]:
    at = np.arange(count)
    gap = at[None, :] - at[:, None]
    fading = 0.75 ** abs(gap) * 0.5
    pulls = [
        np.cos(2 * np.pi * gap / period) * reach
        for period in (2, 3)
        for reach in (1.5 / count, fading * (gap < 0), fading * (gap > 0))
    ]
    left = count - 1 - at
    places = [at >= 0, at == 0, left == 0, at % 2, left % 2, left % 3 == 0]
    places += [(at % 2 - 0.5) * 2 * (count == usual) for usual in (7, 8, 10)]
    places += [(at == 0) * (count == usual) for usual in (6, 7, 8, 9, 10, 11)]
    return np.stack(pulls), np.stack(places, axis=1)


def grid(rhythm: str, count: int) -> str:
    return (rhythm * count)[:count]


def steps(beats: str) -> list[int]:
    """Give each beat with the four before it, as bits."""
    return [int(beats[max(0, at - 4) : at + 1], 2) for at in range(len(beats))]


@lru_cache(maxsize=64)
def _grid_steps(count: int) -> np.ndarray:
    return np.array([steps(grid(rhythm, count)) for rhythm in GRIDS])


class Scanner:
    """The network of `training.ear.scansion`, in numpy."""

    def __init__(self, path: Path) -> None:
        with safe_open(path, "numpy") as file:
            habits = json.loads(file.metadata()["habits"])
            names = file.keys()
            self._weights = {name: file.get_tensor(name).astype(np.float32) for name in names}
        self._habits = {key: Habit(*habit) for key, habit in habits.items()}
        self._traits = lru_cache(20_000)(lambda word: word_traits(word, self._habits))
        self.scan = lru_cache(256)(self._scan)

    def choose(self, choices: Sequence[Sequence[Said]]) -> list[int]:
        """Pick the way to say each word that scans best."""
        picks = list(readings(choices))
        if len(picks) == 1:
            return picks[0]
        return max(
            picks,
            key=lambda pick: self.scan(tuple(w[n] for w, n in zip(choices, pick, strict=True)))[0],
        )

    def _scan(self, words: tuple[Said, ...]) -> tuple[float, str]:
        weights = self._weights
        rows = line_traits([self._traits(word) for word in words])
        hidden = np.hstack([rows[:, 1:], weights["words.weight"][rows[:, 0].astype(int)]])
        for layer in ("near", "far"):
            hidden = np.maximum(self._convolve(hidden, layer), 0)
        trigrams = self._convolve(np.hstack([hidden, DIRECT * rows[:, 1:]]), "beats")
        scores = np.tile(trigrams, 4) + weights["runs"]  # [syllable, step]
        count = len(scores)
        strict = scores[np.arange(count), _grid_steps(count)].sum(1) + abs(weights["bonuses"])
        best = int(strict.argmax())
        return max(_viterbi(scores), (float(strict[best]), grid(GRIDS[best], count)))

    def _convolve(self, rows: np.ndarray, layer: str) -> np.ndarray:
        kernel = self._weights[f"{layer}.weight"]  # [out, width * in]
        reach = kernel.shape[1] // rows.shape[1] // 2
        margin = np.zeros((reach, rows.shape[1]), np.float32)
        padded = np.concatenate([margin, rows, margin])
        windows = np.hstack([padded[at : at + len(rows)] for at in range(2 * reach + 1)])
        return windows @ kernel.T + self._weights[f"{layer}.bias"]


def _viterbi(scores: np.ndarray) -> tuple[float, str]:
    best = np.full(HISTORIES, -np.inf, np.float32)
    best[0] = 0
    oldest = []
    for row in scores:
        onward = best.repeat(2) + row
        oldest.append(onward[HISTORIES:] > onward[:HISTORIES])
        best = np.maximum(onward[HISTORIES:], onward[:HISTORIES])
    history, beats = int(best.argmax()), ""
    for dropped in reversed(oldest):
        beats = str(history & 1) + beats
        history = (history + HISTORIES * int(dropped[history])) >> 1
    return float(best.max()), beats


@cache
def scanner() -> Scanner:
    return Scanner(MODEL)
