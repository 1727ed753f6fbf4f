"""How near two endings sound to a listener.

An ending is heard from one of its last stresses on: a foot. Two endings are as near as their best
pair of feet, and each trait of a pair has a weight, learned from rhymes that people made.
"""

import json
import math
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from rapback.checkpoints import CHECKPOINTS

WEIGHTS = CHECKPOINTS / "pronunciation" / "rhyme.json"
WEAK_STRESS = "3"
"""Marks the vowel of a weak word, such as `it`, at the end of a phrase."""
GAP = " | "
"""Stands between the words of a phrase."""
TAIL = 4
"""The most syllables that are compared."""
NEAREST_SLANT = 0.97

# The dictionary writes one sound in several ways: volunteered and cleared, viewer and bluer.
_REPAIRS = (
    (r"\bAO(\d)(?! R)", r"AA\1"),
    (r"\b(IY|UW|OW|EY)([123]) (?:ER0|R)(?! [AEIOU])", r"\1\2 R"),
    (r"\b(AY|AW)([123]) ER0", r"\1\2 R"),
    (r"\b(IY|UW|AY|OY|AW|EY)([123]) AH0 L\b", r"\1\2 L"),
    (r"\bIY([123]) R", r"IH\1 R"),
    (r"\bUW([123]) R", r"UH\1 R"),
    (r"\bOW([123]) R", r"AO\1 R"),
    (r"\b(?:EY|AE)([123]) R", r"EH\1 R"),
    (r"\bIY(\d) NG", r"IH\1 NG"),
    (r"\bER(\d) R", r"ER\1"),
    (r"\b(?:IH|EH|UH)0", "AH0"),
    (r"\bAA(\d) L M\b", r"AA\1 M"),
    (r"\bN K", "NG K"),
    (r"\bN T S\b", "N S"),
    (r"\bM P T\b", "M T"),
    (r"\b(AA|AO|EH|IH|UH)([123]) R\b", r"\1R\2"),
)
_MANNERS = {
    phone: manner
    for manner, phones in {
        "stop": "P T K",
        "voiced-stop": "B D G",
        "hiss": "S SH CH Z ZH JH",
        "breath": "F TH V DH",
        "nasal": "M N NG",
        "l": "L",
        "r": "R",
        "glide": "W Y HH",
    }.items()
    for phone in phones.split()
}


class Syllable(NamedTuple):
    vowel: str
    stress: str
    after: tuple[str, ...]
    """The consonants up to the next vowel."""


class Foot(NamedTuple):
    syllables: tuple[Syllable, ...]
    shape: str
    """The stress before the foot, then its own."""
    exact: tuple[tuple[str, tuple[str, ...]], ...] | None
    """What a perfect rhyme shares, if a perfect rhyme can start here."""


@lru_cache(maxsize=1000)
def weakened(phones: str) -> str:
    """Say a weak word as it runs on from the one before: get her is getter."""
    return re.sub(r"\d", WEAK_STRESS, re.sub("^HH (?=ER|IH)", "", phones))


@lru_cache(maxsize=50_000)
def _repaired(word: str) -> str:
    for uneven, even in _REPAIRS:
        word = re.sub(uneven, even, word)
    return word


def syllables(phones: str) -> tuple[Syllable, ...]:
    """Split phones at their vowels, with the dictionary's uneven habits evened."""
    phones = " ".join(map(_repaired, phones.split(GAP)))
    return tuple(
        Syllable(vowel, stress, tuple(after.split()))
        for vowel, stress, after in re.findall(r"([A-Z]+)(\d)((?: [^AEIOU]\w?\b)*)", phones)
    )


@lru_cache(maxsize=50_000)
def feet(phones: str) -> tuple[Foot, ...]:
    tail = syllables(phones)[-TAIL:]
    stress = "".join(syllable.stress for syllable in tail)
    main = stress.rfind("1")
    first = min(main, len(tail) - 3)
    starts = [at for at, mark in enumerate(stress) if mark != "0" and at >= first]
    if stress[-1] == "0":
        # Verse leans on the end of eternity.
        starts.append(len(tail) - 1)
    found = []
    for at in starts:
        shape = (stress[at - 1].replace(WEAK_STRESS, "0") if at else "0") + ":" + stress[at:]
        is_last = stress[at] != "0" and not stress[at + 1 :].strip("0")
        exact = tuple(
            ("AH" if place and each[:2] == ("IH", WEAK_STRESS) else each.vowel, each.after)
            for place, each in enumerate(tail[at:])
        )
        found.append(Foot(tail[at:], shape, exact if is_last or at == main else None))
    return tuple(found)


@lru_cache(maxsize=100_000)
def nearness(one: str, other: str) -> float:
    """Grade two endings, given as phones."""
    score = -50.0
    for a in feet(one):
        for b in feet(other):
            if a.exact and a.exact == b.exact:
                return 1.0
            if comparable(a, b):
                total = _shape_score(a.shape, b.shape)
                for pair in paired(a, b):
                    total += _syllable_score(*pair)
                score = max(score, total)
    return NEAREST_SLANT / (1 + math.exp(-score))


def comparable(one: Foot, other: Foot) -> bool:
    return abs(len(one.syllables) - len(other.syllables)) <= 1


def paired(one: Foot, other: Foot) -> Iterator[tuple[Syllable, Syllable, str]]:
    """Pair two feet's syllables, and name each pair's place."""
    a, b = one.syllables, other.syllables
    if len(a) == len(b) == 1:
        yield a[0], b[0], "only"
    elif len(a) == 1 or len(b) == 1:
        yield a[0], b[0], "uneven"
    else:
        yield a[0], b[0], "first"
        for x, y in zip(a[:0:-1], b[:0:-1], strict=False):
            yield x, y, "strong" if x.stress in "12" and y.stress in "12" else "weak"


def shape_traits(one: str, other: str) -> list[str]:
    lengths = sorted((len(one) - 2, len(other) - 2))
    traits = [f"lengths {lengths[0]} {lengths[1]}"]
    for shape in (one, other):
        traits += [f"shape {shape}", f"foot {shape[2:]}", f"starts {shape[2]}"]
    if lengths[1] == 1:
        traits.append("shapes " + " ".join(sorted((one, other))))
    return traits


def syllable_traits(one: Syllable, other: Syllable, place: str) -> list[str]:
    same = one.vowel == other.vowel
    vowel = "same" if same else "other"
    vowels = " ".join(sorted((one.vowel, other.vowel)))
    likeness = _likeness(one.after, other.after)
    manners = sorted(_MANNERS[each.after[0]] if each.after else "open" for each in (one, other))
    traits = [f"{place} {vowel}", f"{place} {vowel} {likeness}"]
    if place == "weak":
        return [*traits, f"weak vowels {vowels}"]
    traits += [f"vowels {vowels}", f"{vowel} {likeness}", f"{vowel} " + " ".join(manners)]
    if likeness.startswith("equal") and not same:
        traits.append(f"{'closed' if one.after else 'open'} {vowels}")
    if place == "only" and "0" in (one.stress, other.stress):
        traits += [f"leaning {vowels}", f"leaning {vowel} {likeness}"]
    return traits


def _likeness(one: tuple[str, ...], other: tuple[str, ...]) -> str:
    """Name how two runs of consonants are related."""
    short, long = sorted((one, other), key=len)
    if one == other:
        return "equal" if one else "equal-open"
    if long[:-1] == short and long[-1] in ("S", "Z", "T", "D"):
        return "ending" if short else "ending-open"
    if not short:
        return "open"
    if [_MANNERS[phone] for phone in one] == [_MANNERS[phone] for phone in other]:
        return "kin"
    if one[0] == other[0]:
        return "first"
    return "last" if one[-1] == other[-1] else "shared" if set(one) & set(other) else "apart"


@cache
def _weights() -> dict[str, float]:
    return json.loads(WEIGHTS.read_text("utf-8"))


@lru_cache(maxsize=20_000)
def _shape_score(one: str, other: str) -> float:
    return sum(_weights().get(trait, 0) for trait in shape_traits(one, other))


@lru_cache(maxsize=100_000)
def _syllable_score(one: Syllable, other: Syllable, place: str) -> float:
    return sum(_weights().get(trait, 0) for trait in syllable_traits(one, other, place))
