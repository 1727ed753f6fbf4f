"""Hindi sentences with parts that can be swapped without harm to their grammar or theme."""

import re
from collections import defaultdict
from functools import cache, lru_cache
from itertools import product
from pathlib import Path

from rapback.engine.sound.hindi.language import key_of
from rapback.engine.writing.hindi_header import UNKNOWN

Words = tuple[str, ...]

PATTERNS = Path(__file__).with_suffix(".txt")
_SLOT = "X"
"""Stands for any topic, in lines that suit any."""


def respell(text: str) -> Words:
    return tuple(map(_key, text.split()))


@cache
def _key(word: str) -> str:
    return UNKNOWN if word == _SLOT else key_of(word)


@cache
def _rows() -> dict[str, list[str]]:
    rows: dict[str, list[str]] = defaultdict(list)
    for row in PATTERNS.read_text("utf-8").splitlines():
        if not row.startswith("#"):
            names, _, entries = row.partition(": ")
            for name in names.split():
                rows[name] += entries.split(" / ")
    return dict(rows)


def themes() -> list[str]:
    return [name for name in _rows() if name.islower()]


def patterns(theme: str) -> list[list[Words]]:
    """Give each of a theme's patterns as all of its wordings."""
    rows = _rows()
    own = rows.get(theme, [])
    entries = [*own, *(each for kind in own if kind[0] == "+" for each in rows[kind[2:]])]
    parts = {entry[2]: f"({entry[4:]})" for entry in [*rows["ALL"], *own] if entry[0] == "="}
    return [list(map(respell, _expand(entry, parts))) for entry in entries if entry[0] not in "+="]


def _expand(pattern: str, parts: dict[str, str]) -> list[str]:
    """Make every choice.

    >>> _expand("(ye|mera) D", {"D": "(dil|man)"})
    ['ye dil', 'ye man', 'mera dil', 'mera man']
    """
    pieces = [piece.split("|") for piece in re.split("[()]", pattern)]
    if len(pieces) > 1:
        return [line for each in product(*pieces) for line in _expand("".join(each), parts)]
    filled = re.sub("[A-Z]", lambda part: parts.get(part[0], part[0]), pattern)
    return [pattern] if filled == pattern else _expand(filled, parts)


@lru_cache(maxsize=16)
def wordings(theme: str) -> frozenset[Words]:
    return frozenset(line for pattern in patterns(theme) for line in pattern)
