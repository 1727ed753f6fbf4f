"""Share a word's phones among its letters, none to two each, by expectation-maximisation."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from rapback.engine.sound.english.dictionary import Phones

Entry = tuple[str, Phones]


def align(entries: Sequence[Entry], rounds: int = 5) -> list[tuple[str, list[str]]]:
    """Give each word with what each letter says: `box` is B, AA1, K S."""
    bare = sorted({phone.rstrip("012") for _, phones in entries for phone in phones})
    number = {phone + mark: at for at, phone in enumerate(bare, 1) for mark in ("", *"012")}
    shapes = defaultdict(list)
    for word, phones in entries:
        if len(phones) <= 2 * len(word):
            shapes[len(word), len(phones)].append((word, phones))
    batches = [
        (
            np.array([list(word.encode()) for word, _ in batch]),
            np.array([[0, 0, *map(number.__getitem__, phones)] for _, phones in batch]),
        )
        for batch in shapes.values()
    ]
    # chance[letter, first phone, second phone], with 0 for no phone
    chance = np.full((128, len(bare) + 1, len(bare) + 1), 0.01)
    chance[:, 0, :] = 1
    for _ in range(rounds):
        counts = np.full(chance.size, 1e-6)
        for letters, numbers in batches:
            cells = _cells(letters, numbers, len(bare) + 1)
            counts += np.bincount(cells.ravel(), _shares(chance.take(cells)).ravel(), chance.size)
        chance = counts.reshape(chance.shape)
        chance /= chance.sum((1, 2), keepdims=True)

    aligned = []
    for batch, (letters, numbers) in zip(shapes.values(), batches, strict=True):
        ends = _best_ends(chance.take(_cells(letters, numbers, len(bare) + 1))).tolist()
        for (word, said), cuts in zip(batch, ends, strict=True):
            aligned.append((word, [" ".join(said[a:b]) for a, b in zip([0, *cuts], cuts)]))  # noqa: B905
    return aligned


def _cells(letters: np.ndarray, phones: np.ndarray, size: int) -> np.ndarray:
    """Index the table by [letter, phones taken, word, phones said after taking them]."""
    last, before = phones[:, 1:], phones[:, :-1]
    said = np.stack([0 * last, last, before * size + last])
    return letters.T[:, None, :, None] * size * size + said


def _steps(reach: np.ndarray, chance: np.ndarray) -> np.ndarray:
    """Weigh the three ways in which one more letter reaches each phone."""
    padded = np.pad(reach, ((0, 0), (2, 0)))
    return np.stack([padded[:, 2:], padded[:, 1:-1], padded[:, :-2]]) * chance


def _start(chances: np.ndarray) -> np.ndarray:
    reach = np.zeros(chances.shape[2:])
    reach[:, 0] = 1
    return reach


def _shares(chances: np.ndarray) -> np.ndarray:
    """Give each step's share of all the ways to align its word."""
    reach, steps = _start(chances), []
    for chance in chances:
        steps.append(_steps(reach, chance))
        reach = steps[-1].sum(0)
    rest = _start(chances)[:, ::-1] / reach[:, -1:]
    for step, chance in zip(steps[::-1], chances[::-1], strict=True):
        step *= rest
        onward = np.pad(chance * rest, ((0, 0), (0, 0), (0, 2)))
        rest = onward[0, :, :-2] + onward[1, :, 1:-1] + onward[2, :, 2:]
    return np.stack(steps)


def _best_ends(chances: np.ndarray) -> np.ndarray:
    """Give the count of phones said after each letter, on the likeliest path."""
    reach, taken = _start(chances), []
    for chance in chances:
        step = _steps(reach, chance)
        taken.append(step.argmax(0))
        reach = step.max(0)
    words = np.arange(len(reach))
    ends = [np.full(len(reach), reach.shape[1] - 1)]
    for choice in taken[:0:-1]:
        ends.append(ends[-1] - choice[words, ends[-1]])
    return np.stack(ends[::-1], axis=1)
