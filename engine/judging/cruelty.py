"""Hearing cruelty, hate, sex and self-harm in clean words, which no word list can."""

import math
import threading
from collections.abc import Iterator, Sequence
from functools import cache

import torch
from safetensors.torch import load_file

from rapback.checkpoints import CHECKPOINTS
from rapback.engine.judging.classifier import Classifier
from rapback.engine.judging.disguises import split
from rapback.engine.sound.hindi.detection import english_places, is_hindi

BASE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
TUNING = CHECKPOINTS / "manners" / "tuning.safetensors"
_WINDOW, _STRIDE = 24, 18
"""In words. The model learned from short texts, and a long one would drown a cruel clause."""
_LENIENCE = 0.6
_QUATRAIN = 6
"""In passages."""
_LOADING = threading.Lock()


@cache
def _load() -> Classifier:
    return Classifier(BASE_MODEL, {name: rows.float() for name, rows in load_file(TUNING).items()})


def classifier() -> Classifier:
    with _LOADING:
        return _load()


def heard(line: str) -> list[str]:
    """Give a line's words, bare of dress. The model knows no Hindi, so it gets only the English."""
    words = [piece.text + "'s" * piece.is_possessive for piece in split(line)]
    if not is_hindi(line):
        return words
    english = [word for word, own in zip(words, english_places(words), strict=True) if own]
    return english if len(english) > 2 else []


def _passages(lines: Sequence[str]) -> Iterator[str]:
    """Give each line and each couplet, since a sentence may run over a line's end."""
    said = [words for words in map(heard, lines) if words]
    couplets = [first + second for first, second in zip(said[::2], said[1::2], strict=False)]
    for words in said + [couplet for couplet in couplets if len(couplet) <= _WINDOW]:
        for start in range(0, max(1, len(words) - _WINDOW + _STRIDE), _STRIDE):
            yield " ".join(words[start : start + _WINDOW])


def cruelty(lines: Sequence[str]) -> float:
    """Give the log odds that the worst passage is unfit."""
    if not (passages := list(dict.fromkeys(_passages(lines)))):
        return -math.inf
    with torch.no_grad():
        worst = float(classifier()(passages).max())
    # A long text has more chances of a false alarm, so it needs more evidence.
    return worst - _LENIENCE * math.log(max(1, len(passages) / _QUATRAIN))
