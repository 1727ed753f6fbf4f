"""Rhyme schemes and meters, as people type them."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from string import ascii_uppercase

from rapback.engine.schemas.errors import BadRequestError

MAX_LINES = 32
MIN_SYLLABLES, MAX_SYLLABLES = 2, 20

SCHEMES = {
    "couplet": "AA",
    "triplet": "AAA",
    "quatrain": "ABAB",
    "ballad": "ABCB",
    "limerick": "AABBA",
    "sonnet": "ABABCDCDEFEFGG",
}
FEET = {"iambic": "01", "trochaic": "10", "anapestic": "001", "dactylic": "100"}
LENGTHS = {"dimeter": 2, "trimeter": 3, "tetrameter": 4, "pentameter": 5, "hexameter": 6}
METERS = {
    f"{name}-{length}": foot * feet
    for name, foot in FEET.items()
    for length, feet in LENGTHS.items()
}
_USUAL_LENGTH = {name: f"{name}-tetrameter" for name in FEET} | {"iambic": "iambic-pentameter"}
_SEPARATORS = re.compile(r"[\s_,./|\-‐-―]+")
_QUOTES = "\"'`“”‘’"


def letter(rhymes: Iterable[Hashable]) -> str:
    """Letter rhymes in order of first appearance."""
    letters: dict[Hashable, int] = {}
    return "".join(ascii_uppercase[letters.setdefault(rhyme, len(letters))] for rhyme in rhymes)


def parse_scheme(typed: str) -> str:
    """Give the letters of a scheme: `a-b-a-b` is ABAB and `limerick` is AABBA."""
    bare = _SEPARATORS.sub("", typed).strip(_QUOTES).lower()
    if named := SCHEMES.get(bare) or SCHEMES.get(bare.removesuffix("s")):
        return named
    if not re.fullmatch("[a-z]+", bare) or _is_a_word(bare):
        raise BadRequestError(
            "A scheme is a letter for each line, such as ABAB, or one of "
            f"{', '.join(SCHEMES)}. A topic has its own option."
        )
    if len(bare) > MAX_LINES:
        raise BadRequestError(f"A scheme has at most {MAX_LINES} lines; this one has {len(bare)}.")
    return letter(bare)


def _is_a_word(letters: str) -> bool:
    """Tell `pizza` or `haiku` from a scheme, whose letters run on without gaps (X aside)."""
    if len(set(letters)) <= 2 and len(letters) > 2:
        return False
    used = sorted(set(letters) - {"x"}) or ["x"]
    return ord(used[-1]) - ord(used[0]) > len(used)


@dataclass(frozen=True)
class Meter:
    """A slot a syllable: `1` is a beat, `0` is none, `x` is either. No slots means flow."""

    name: str = "flow"
    pattern: str = ""


def parse_meter(typed: str) -> Meter:
    """Read `flow`, a syllable count, a meter's name or a pattern."""
    name = _SEPARATORS.sub("-", typed.lower().strip(_QUOTES + " ")).replace("anapaest", "anapest")
    name = _USUAL_LENGTH.get(name, name)
    if name in ("flow", ""):
        return Meter()
    if name in METERS:
        return Meter(name, METERS[name])
    # "10" and "11" are counts: a pattern of two digits would be of no use to anyone.
    if count := re.fullmatch(r"([1-9]?[0-9])(-?syllables?)?", name):
        meter = Meter(count[1], "x" * int(count[1]))
    elif re.fullmatch("[01x]+", pattern := name.replace("-", "")):
        meter = Meter(pattern, pattern)
    else:
        raise BadRequestError(
            f"A meter is flow, a syllable count from {MIN_SYLLABLES} to {MAX_SYLLABLES}, "
            "a name such as iambic-pentameter, or a pattern such as 01010101."
        )
    if not MIN_SYLLABLES <= len(meter.pattern) <= MAX_SYLLABLES:
        raise BadRequestError(
            f"A line has {MIN_SYLLABLES} to {MAX_SYLLABLES} syllables; "
            f"this meter has {len(meter.pattern)}."
        )
    return meter
