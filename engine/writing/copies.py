"""Telling whether a line is in a voice's training text, from hashes alone."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file


def _hash(keys: Sequence[str]) -> int:
    # Four bytes: a rare clash only costs the search one of its candidates.
    return int.from_bytes(blake2b(" ".join(keys).encode(), digest_size=4).digest())


def save_lines(lines: Iterable[Sequence[str]], path: Path, besides: Path | None = None) -> None:
    """`besides` is an earlier such file, whose lines are kept too."""
    hashes = np.fromiter(map(_hash, lines), np.uint32)
    earlier = load_file(besides)["hashes"] if besides else hashes[:0]
    save_file({"hashes": np.union1d(hashes, earlier)}, path)


class TrainingLines:
    def __init__(self, path: Path) -> None:
        self._hashes = load_file(path)["hashes"]

    def __contains__(self, keys: Sequence[str]) -> bool:
        wanted = np.uint32(_hash(keys))
        at = np.searchsorted(self._hashes, wanted)
        return bool(at < len(self._hashes) and self._hashes[at] == wanted)
