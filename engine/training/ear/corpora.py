"""What the ear learns from, each source split into a part to train on and a part to measure."""

import gzip
import json
import re
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from rapback.engine.sound.english import dictionary
from rapback.engine.sound.english.guesser import LETTERS

Row = dict[str, Any]
Case = TypeVar("Case")


class Split(NamedTuple, Generic[Case]):
    training: list[Case]
    held_out: list[Case]


def dictionary_words() -> Split[str]:
    """The dictionary's plain words, with 4% held out. Plurals stay with their stems."""
    split: Split[str] = Split([], [])
    for word in dictionary.headwords():
        if re.fullmatch(f"[{LETTERS}]+", word):
            split[_one_in(25, word.rstrip("'s"))].append(word)
    return split


def stanzas(data: Path) -> Split[Row]:
    """Stanzas with their schemes. Every poet of 1850-1950 is held out."""
    return _split(data / "rhyme-schemes.jsonl.gz", lambda row: row["period"] == "1850-1950")


def scanned_lines(data: Path) -> Split[Row]:
    """Lines with their beats. Poets are held out by surname, which the sources spell alike."""
    return _split(data / "stress-lines.jsonl.gz", lambda row: _one_in(6, row["poet"].split()[-1]))


def rap_pairs(data: Path) -> Split[Row]:
    """Pairs that rappers rhymed, with a quarter held out."""
    return _split(
        data / "rap-rhyme-pairs.jsonl.gz",
        lambda row: _one_in(4, " ".join(sorted((row["a"], row["b"])))),
    )


def _one_in(count: int, name: str) -> bool:
    return zlib.crc32(name.encode()) % count == 0


def _split(path: Path, is_held_out: Callable[[Row], bool]) -> Split[Row]:
    split: Split[Row] = Split([], [])
    with gzip.open(path, "rt", encoding="utf-8") as file:
        for row in map(json.loads, file):
            split[is_held_out(row)].append(row)
    return split
