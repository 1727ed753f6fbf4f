"""Scan for free: in a stanza that plainly keeps one meter, the meter says where the beats are."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from rapback.engine.sound.english.grammar import WEAK
from rapback.engine.sound.english.language import english
from rapback.engine.sound.english.pronounce import is_known
from rapback.engine.sound.english.scansion import Habit, grid
from rapback.engine.training.ear.corpora import Row

# The rhythm of a line, by its meter and its count of syllables.
_METERS = {
    "iambic": {6: "01", 8: "01", 10: "01"},
    "trochaic": {7: "10", 8: "10"},
    "anapestic": {5: "010", 6: "001", 8: "010", 9: "001", 11: "010", 12: "001"},
}
_EMBEDDED = 120
"""How many of the commonest words the network knows by name."""


class RegularLine(NamedTuple):
    text: str
    words: list[tuple[str, str]]
    """Each key with its stress."""
    beats: str
    meter: str


def regular_lines(stanzas: Sequence[Row]) -> list[RegularLine]:
    found = []
    for stanza in stanzas:
        lines = []
        for text in stanza["lines"]:
            keys = [word.key for word in english().words(text)]
            if keys and all(map(is_known, keys)):
                words = [(key, english().sounds(key)[0].stress) for key in keys]
                lines.append((text, words, "".join(_plain_stress(*word) for word in words)))
        for meter, rhythms in _METERS.items():
            fitted = [
                (RegularLine(text, words, grid(rhythms[len(plain)], len(plain)), meter), plain)
                for text, words, plain in lines
                if len(plain) in rhythms
            ]
            agreed = [
                a == b for line, plain in fitted for a, b in zip(line.beats, plain, strict=True)
            ]
            if len(fitted) >= max(3, 0.7 * len(lines)) and sum(agreed) > 0.78 * len(agreed):
                found += [line for line, _ in fitted]
                break
    return found


def _plain_stress(key: str, stress: str) -> str:
    return str(int(key not in WEAK)) if len(stress) == 1 else stress.replace("2", "0")


def habits(lines: Sequence[RegularLine]) -> dict[str, Habit]:
    """Count how often each short word takes the beat inside a line."""
    seen: Counter[str] = Counter()
    beaten: Counter[str] = Counter()
    for line in lines:
        at = 0
        for key, stress in line.words:
            # Poets often turn the first foot round, and the last beat tells nothing.
            if len(stress) <= 2 and 2 <= at < len(line.beats) - len(stress):
                seen[key] += 1
                beaten[key] += line.beats[at + max(0, stress.find("1"))] == "1"
            at += len(stress)
    return {
        key: Habit(rank * (rank <= _EMBEDDED), round(2 * (beaten[key] + 3.5) / (count + 4) - 1, 2))
        for rank, (key, count) in enumerate(seen.most_common(), 1)
        if count >= 8
    }


def rarer_feet(lines: Sequence[RegularLine]) -> list[Row]:
    """Give lines in the feet that labelled verse has few of. Beheaded anapests make dactyls."""
    anapestic = [line for line in lines if line.meter == "anapestic"]
    trochaic = [line for line in lines if line.meter == "trochaic"]
    rows = [{"text": line.text, "stress": line.beats} for line in anapestic[::2] + trochaic[::3]]
    for line in anapestic[1::2]:
        cut = line.beats.index("1")
        if all(len(stress) == 1 for _, stress in line.words[:cut]):
            start = english().words(line.text)[cut].start
            rows.append({"text": line.text[start:], "stress": line.beats[cut:]})
    return rows
