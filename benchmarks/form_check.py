"""A check of English form from the plain dictionary. It imports nothing from rapback."""

import re
from itertools import combinations, product

import pronouncing

FEET = {"iambic": "01", "trochaic": "10", "anapestic": "001", "dactylic": "100"}
LENGTHS = {"dimeter": 2, "trimeter": 3, "tetrameter": 4, "pentameter": 5, "hexameter": 6}


def _pattern(meter: str) -> str:
    if "-" in meter:
        foot, length = meter.split("-")
        return FEET[foot] * LENGTHS[length]
    return "" if meter == "flow" else "x" * int(meter) if len(meter) <= 2 else meter


def _phones(word: str) -> list[str]:
    return [entry.split("#")[0].strip() for entry in pronouncing.phones_for_word(word)]


def _ending(phones: str) -> tuple[str, str]:
    """Give the sound from the last stressed vowel on, and the consonants before it."""
    merged = re.sub(r"AO(\d)(?! R)", r"AA\1", phones)
    rhyme = pronouncing.rhyming_part(merged)
    before = re.split(r"\d", merged.removesuffix(rhyme))[-1].strip()
    return re.sub(r"\d", "", rhyme), before


def _fits(stresses: str, slots: str) -> bool:
    if len(stresses) != len(slots):
        return False
    return len(stresses) == 1 or ("1", "0") not in zip(stresses, slots, strict=True)


def _last_sounds(words: list[str], pattern: str) -> set[tuple[str, str]]:
    """Give the endings of the last word, over all the ways to say the line in the meter."""
    if not pattern:
        return {_ending(phones) for phones in _phones(words[-1])}
    reached = {(0, "")}
    for word in words:
        reached = {
            (at + len(stresses), phones)
            for (at, _), phones in product(reached, _phones(word))
            if _fits(stresses := pronouncing.stresses(phones), pattern[at : at + len(stresses)])
        }
    return {_ending(phones) for at, phones in reached if at == len(pattern)}


def faults(text: str, scheme: str, meter: str, stanzas: int = 1, seeded: bool = False) -> list[str]:
    """List what is wrong with a verse. A seed line need not keep the meter."""
    blocks = [block.split("\n") for block in text.split("\n\n")]
    if [len(block) for block in blocks] != [len(scheme)] * stanzas:
        return ["wrong number of lines"]
    found = []
    for number, block in enumerate(blocks):
        lines = [re.findall(r"[a-z]+(?:'[a-z]+)*", line.lower()) for line in block]
        first = int(seeded and not number)
        ends = [
            _last_sounds(words, _pattern(meter) if at >= first else "")
            for at, words in enumerate(lines)
        ]
        found += [f"off meter: {block[at]}" for at, sounds in enumerate(ends) if not sounds]
        for one, other in combinations(range(len(lines)), 2):
            pairs = list(product(ends[one], ends[other]))
            if scheme[one] == scheme[other]:
                right = any(a[0] == b[0] and a[1] != b[1] for a, b in pairs)
            else:
                right = any(a[0] != b[0] for a, b in pairs)
            if not right or lines[one][-1] == lines[other][-1]:
                found.append(f"off scheme: {lines[one][-1]} / {lines[other][-1]}")
        counts = [
            sum(pronouncing.syllable_count((_phones(word) or ["AH0"])[0]) for word in words)
            for words in lines[first:]
        ]
        if meter == "flow" and counts and max(counts) - min(counts) > 2:
            found.append(f"uneven: {counts}")
    return found
