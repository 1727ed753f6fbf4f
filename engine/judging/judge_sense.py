"""Tell a line that someone might say from a heap of words, by a small network over word order.

The language model would take longer than a round may, and would wait behind the writer's work.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from safetensors import safe_open

from rapback.checkpoints import CHECKPOINTS
from rapback.engine.schemas.base import LanguageCode

MODELS = CHECKPOINTS / "judge"
WINDOW = 5
UNKNOWN, EDGE = 0, 1
_CHAT = {"u": "you", "ur": "your", "r": "are", "ya": "you", "cuz": "cause", "yall": "you"}


def signs(key: str) -> tuple[str, str, str]:
    """Give a word and its endings, which hint at the part of speech of a word never met.

    >>> signs("don't")
    ('dont', '-ont', '-nt')
    """
    word = key.replace("'", "")
    word = _CHAT.get(word, word)
    return word, f"-{word[-3:]}", f"-{word[-2:]}"


def numbered(key: str, numbers: Mapping[str, int]) -> list[int]:
    if key not in numbers and f"{key}g" in numbers and key.endswith("in"):
        key += "g"
    return [numbers.get(sign, UNKNOWN) for sign in signs(key)]


class Sense:
    def __init__(self, path: Path) -> None:
        with safe_open(path, "numpy") as file:
            names = file.keys()
            self._weights = {name: file.get_tensor(name).astype(np.float32) for name in names}
            self._numbers = {sign: at for at, sign in enumerate(file.metadata()["signs"].split())}

    def __call__(self, keys: Sequence[str]) -> float:
        """Give the log odds that these words were written as a line."""
        weights, edge = self._weights, [[EDGE] * 3] * (WINDOW // 2)
        ids = [*edge, *(numbered(key, self._numbers) for key in keys), *edge]
        words = weights["signs.weight"][ids].sum(1)  # [words, width]
        windows = sliding_window_view(words, WINDOW, 0).reshape(len(keys), -1)
        hidden = np.maximum(windows @ weights["read.weight"].T + weights["read.bias"], 0)
        return float(weights["weigh.weight"][0] @ hidden.mean(0) + weights["weigh.bias"][0])


@cache
def sense_of(code: LanguageCode) -> Sense:
    return Sense(MODELS / f"{code}.safetensors")
