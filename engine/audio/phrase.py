"""How long a line's sounds take in speech, and how they give when it is fitted to a bar."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from scipy.optimize import brentq

from rapback.engine.audio.diction import PAUSE, Script
from rapback.engine.audio.speaker import Speaker

# How readily each kind of sound stretches. Hurried consonants are what make words hard to catch.
_CONSONANT, _VOWEL, _SILENCE = 0.55, 1.0, 2.0
_LONGEST_PAUSE = 0.12
"""Seconds. A reader's pause at a comma would take a whole beat."""


@dataclass(frozen=True)
class Phrase:
    symbols: str
    frames: np.ndarray
    """Each token's duration in plain speech."""
    give: np.ndarray
    hits: list[int]
    """The tokens at which the stressed vowels start."""
    frame: float

    @property
    def spans(self) -> list[float]:
        """The seconds before the first hit, between hits, and after the last."""
        return [float(part.sum()) * self.frame for part in np.split(self.frames, self.hits)]

    def fitted(self, spans: Sequence[float]) -> np.ndarray:
        """Give whole frames for each token, such that the spans take these seconds."""
        parts = zip(np.split(self.frames, self.hits), np.split(self.give, self.hits), strict=True)
        exact = [
            _stretched(frames, give, seconds / self.frame)
            for (frames, give), seconds in zip(parts, spans, strict=True)
        ]
        # Rounding the running total keeps every hit within half a frame.
        return np.diff(np.rint(np.cumsum(np.concatenate(exact))), prepend=0).astype(int)


def read_phrase(script: Script, speaker: Speaker) -> Phrase:
    symbols = "".join(script.phonemes)
    frames = speaker.durations(symbols)
    # Two tokens open the line, and each symbol is two more.
    starts = list(accumulate((2 * len(each) for each in script.phonemes), initial=2))
    give = np.full(len(frames), _SILENCE)
    for at, (start, end) in enumerate(pairwise(starts)):
        if script.phonemes[at] == PAUSE:
            pause = frames[start + 1 : end + 2]
            pause *= min(1, _LONGEST_PAUSE / speaker.frame / pause.sum())
        elif script.phonemes[at - 1] != PAUSE and at + 1 < len(script.phonemes):
            give[start:end] = _VOWEL if at in script.vowels else _CONSONANT
    # A vowel is first heard in the blank before its own token.
    hits = [
        starts[at] - 1 for at, beat in zip(script.vowels, script.stress, strict=True) if beat == "1"
    ]
    return Phrase(symbols, frames, give, hits, speaker.frame)


def _stretched(frames: np.ndarray, give: np.ndarray, total: float) -> np.ndarray:
    pull = brentq(lambda pull: frames @ np.exp(pull * give) - total, -20, 20)
    return frames * np.exp(pull * give)
