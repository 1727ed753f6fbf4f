"""The Bollyrics paper's trigram model."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from rapback.engine.recipes import Job, Stored, Trained
from rapback.engine.recipes.bollyrics import BackwardsVoice, prepare
from rapback.engine.recipes.words import Tokens, Vocabulary

_TRIGRAMS = "trigrams.safetensors"


def train(job: Job) -> Trained:
    words, tokens = prepare(job)
    # One number a trigram, the nearer word first: sorted, each context's words stand together.
    shape = (len(words),) * 3
    numbers = np.ravel_multi_index((tokens[1:-1], tokens[:-2], tokens[2:]), shape)
    trigrams, uses = np.unique(numbers, return_counts=True)
    save_file({"trigrams": trigrams, "uses": uses.astype(np.int32)}, job.out / _TRIGRAMS)
    return Trained("bollyrics-trigram")


def load(stored: Stored) -> BackwardsVoice:
    words, saved = Vocabulary.load(stored.folder), load_file(stored.folder / _TRIGRAMS)
    trigrams, uses, size = saved["trigrams"], saved["uses"], len(words)

    def odds(written: Sequence[int], loosely: bool) -> tuple[Tokens, NDArray[np.float64]]:
        """Loosely, it reads one word, since in a small corpus two lead only to a sung line."""
        far, near = written[-2:]
        first, span = (near * size**2, size**2) if loosely else ((near * size + far) * size, size)
        found = slice(*trigrams.searchsorted([first, first + span]))
        return trigrams[found] % size, uses[found].astype(float)

    return BackwardsVoice(stored, words, odds)
