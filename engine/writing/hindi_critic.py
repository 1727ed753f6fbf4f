"""Guess whether a Hindi line makes sense, from its odds and from which of its phrases are usual.

A small model loses its way within a line: it starts one sentence and ends another. Such a line
joins words that no training line joins, which the model's own odds show only faintly.
"""

import json
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from rapback.engine.sound.hindi.refrains import REFRAINS
from rapback.engine.writing.copies import TrainingLines
from rapback.engine.writing.hindi_synonyms import plainest

Phrase = tuple[str, ...]
"""Its kind, then its words."""

SUNG, PLAIN = "sung", "plain"
"""The songs and the couplets together, and the couplets alone."""
KINDS = {
    SUNG: ("2", "3", "frame", "verb", "stop"),
    PLAIN: ("2", "3", "4", "5", "frame", "verb", "ending", "pair", "stop"),
}
_PAST = "(?:gay|aay|diy|liy|kiy|chhaay|laay)"
_MASCULINE = "(?:baadal|din|phool|sapne|dil|noor|gham|pyaar|toofan|mausam|andhera|sahara|kinara)"
SLIPS = {
    name: re.compile(pattern)
    for name, pattern in {
        # Jaata and jaati want a hai after them, unless the line is negative.
        "cut short": r"^(?!.*\bnahi\b).*t[aei]$",
        "runs on": r"\b(?:hai|hain|hoon|tha|thi|hoga|gaya|\w+ega) (?!kahin|main$|kya)\w+( \w+)?$",
        "not I": r"^(?!.*\bmain\b)(?:ye|wo|tu|tum|mujhe|\w+ ne|mer[ai] \w+)\b.*(?:hoon|unga)$",
        "not he": r"^main\b.*\b(?:hai|hain|de|do|\w+(?:enge|ega|egi|yi|ti))$",
        "not you": r"^tum\b.*\b(?:hai|hain|hoon|gayi|gaya)$",
        "he as she": rf"\b(?:mera \w+|{_MASCULINE}) (?!(?:k[aeio]|mein|par|bhar|ne)\b)"
        rf"(?:(?:se|\w+ se) )?(?:(?!\w*(?:eri|ki)\b)\w+ )?(?:{_PAST}i|\w+(?:[aeknl]ti|egi))\b",
        "she as he": rf"\b(?:yaad|bahaar|raat|neend|khushi|hawa|roshni) (?:\w+ )?{_PAST}[ae]\b",
        "twice": r"\b(se|ko|mein|hi|nahi|dil)\b.*\b\1\b",
        "not for me": r"^mujhe\b.*\bse nahi\b",
    }.items()
}
"""Faults of grammar that the model is prone to. The labels say how much each one counts."""
FEATURES = (
    *(f"{source} {kind}" for source, kinds in KINDS.items() for kind in kinds),
    *("words", "odds", "worst odds", "end odds", "stop odds", "bias"),
    *SLIPS,
)


def phrases(keys: Sequence[str], source: str) -> Iterator[Phrase]:
    """Give a line's runs of words, and the pairs that must agree across it."""
    keys = plainest(keys)
    edged = ("^", *keys, "$")
    # The verb comes last, before any hai or nahi.
    verb = max((at for at, key in enumerate(keys) if key not in REFRAINS), default=0)
    for kind in KINDS[source]:
        found: list[Sequence[str]]
        if kind.isdigit():
            found = [edged[at : at + int(kind)] for at in range(len(edged) - int(kind) + 1)]
        elif kind == "frame":
            found = [(keys[0], *keys[verb:])]
        elif kind == "verb":
            found = [(key, keys[verb]) for key in keys[:verb]]
        elif kind == "stop":
            found = [keys[-size:] for size in (1, 2, 3)]
        elif kind == "ending":
            found = [(key, *keys[-2:]) for key in keys[:-2]]
        else:
            found = [(key, later) for at, key in enumerate(keys) for later in keys[at + 2 :]]
        yield from ((f"{source} {kind}", *words) for words in found)


class Phrasebook:
    def __init__(self, folder: Path) -> None:
        self._is_usual = lru_cache(1 << 16)(
            TrainingLines(folder / "phrases.safetensors").__contains__
        )

    def features(self, keys: Sequence[str], logprobs: Sequence[float]) -> dict[str, float]:
        """Count a line's unusual phrases by kind. `logprobs` ends with the line break's."""
        line = " ".join(plainest(keys))
        counts = dict.fromkeys(FEATURES, 0.0)
        for source in KINDS:
            for phrase in phrases(keys, source):
                counts[phrase[0]] += not self._is_usual(phrase)
        return {name: count**0.5 for name, count in counts.items()} | {
            "words": len(keys),
            "odds": sum(logprobs),
            "worst odds": min(logprobs[1:]),
            "end odds": sum(logprobs[-3:]),
            "stop odds": logprobs[-1],
            **{name: bool(slip.search(line)) for name, slip in SLIPS.items()},
            "bias": 1.0,
        }


class Critic:
    def __init__(self, folder: Path) -> None:
        self._phrasebook = Phrasebook(folder)
        self._weights: dict[str, float] = json.loads((folder / "critic.json").read_text("utf-8"))

    def __call__(self, keys: Sequence[str], logprobs: Sequence[float]) -> float:
        """Give the log odds that a line makes sense."""
        features = self._phrasebook.features(keys, logprobs)
        return sum(weight * features[name] for name, weight in self._weights.items())
