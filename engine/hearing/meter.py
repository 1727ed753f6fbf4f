"""Name the meter that some scanned lines keep."""

from collections import Counter
from collections.abc import Sequence

from rapback.engine.schemas.forms import FEET, LENGTHS

FREE = "free"
_STEADY = 0.8
"""The share of syllables that must follow a foot, since verse bends its meter."""
_LENGTH_NAMES = {feet: name for name, feet in LENGTHS.items()} | {7: "heptameter", 8: "octameter"}


def name_meter(lines: Sequence[str]) -> str:
    """Give the foot, and the length too if most lines share one.

    >>> name_meter(["0101010101", "1001010101"]), name_meter(["01010101", "010101"] * 2)
    ('iambic-pentameter', 'iambic')
    """
    fits = {name: [_fit(beats, name) for beats in lines] for name in FEET}
    foot = max(fits, key=lambda name: sum(agreed for agreed, _ in fits[name]))
    syllables = sum(map(len, lines))
    if syllables < 4 or sum(agreed for agreed, _ in fits[foot]) < _STEADY * syllables:
        return FREE
    feet, count = Counter(feet for _, feet in fits[foot]).most_common(1)[0]
    if feet in _LENGTH_NAMES and count >= 0.6 * len(lines):
        return f"{foot}-{_LENGTH_NAMES[feet]}"
    return foot


def _fit(beats: str, foot: str) -> tuple[int, int]:
    """Count the syllables that follow a foot, and the line's feet."""
    strict = FEET[foot] * len(beats)
    # An anapestic line often starts a syllable short.
    starts = (strict, strict[1:]) if foot == "anapestic" else (strict,)
    return max(
        (sum(map(str.__eq__, beats, start)), start[: len(beats)].count("1")) for start in starts
    )
