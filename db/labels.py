"""The three verdicts, and the rule that gives a person one of them."""

import re
from collections.abc import Iterable
from typing import Literal

Label = Literal["fire", "sense", "nonsense"]
Kind = Literal["normal", "burst", "button"]

EMOJI: dict[Label, str] = {"fire": "🔥", "sense": "👍", "nonsense": "👎"}
MEANINGS: dict[Label, str] = {
    "fire": "Fire",
    "sense": "Makes sense",
    "nonsense": "Doesn't make sense",
}
POINTS: dict[Label, float] = {"fire": 1, "sense": 0.5, "nonsense": 0}

_LABELS = {emoji: label for label, emoji in EMOJI.items()}
_WEAKEST_FIRST: tuple[Label, ...] = ("sense", "fire", "nonsense")
_TONES = re.compile("[\ufe0f\U0001f3fb-\U0001f3ff]")


def label_of(emoji: str) -> Label | None:
    """Say what an emoji means, whatever its skin tone."""
    return _LABELS.get(emoji) or _LABELS.get(_TONES.sub("", emoji))


def verdict(reactions: Iterable[tuple[str, Kind]]) -> Label:
    """Settle one person's reactions: a button beats a reaction, then 👎 beats 🔥 beats 👍.

    Order plays no part, because Discord can't say afterwards which reaction came last.
    """
    _, strength = max(
        (kind == "button", _WEAKEST_FIRST.index(label_of(emoji))) for emoji, kind in reactions
    )
    return _WEAKEST_FIRST[strength]
