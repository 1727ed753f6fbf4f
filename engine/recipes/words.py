"""Numbering words, for the papers' word-level models."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rapback.engine.voices.folder import WORDS

UNKNOWN, BREAK = 0, 1
"""`BREAK` stands between lines. Read backwards, it is the Bollyrics paper's start mark."""
_MARKS = ("<unknown>", "<break>")

Tokens = NDArray[np.int64]


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = [*_MARKS, *words]
        self.numbers = {word: at for at, word in enumerate(self.words)}

    @classmethod
    def of(cls, lines: Iterable[Sequence[str]], most: int | None = None) -> "Vocabulary":
        uses = Counter(word for line in lines for word in line)
        return cls([word for word, _ in uses.most_common(most)])

    @classmethod
    def load(cls, folder: Path) -> "Vocabulary":
        return cls(json.loads((folder / WORDS).read_text("utf-8")))

    def save(self, folder: Path) -> None:
        (folder / WORDS).write_text(json.dumps(self.words[len(_MARKS) :]), "utf-8")

    def __len__(self) -> int:
        return len(self.words)

    def encode(self, lines: Iterable[Sequence[str]]) -> Tokens:
        """Join lines, with a break before the first and after each."""
        tokens = [BREAK]
        for line in lines:
            tokens += [*(self.numbers.get(word, UNKNOWN) for word in line), BREAK]
        return np.array(tokens, np.int64)
