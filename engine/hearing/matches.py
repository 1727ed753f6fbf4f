"""Measure the rhyme between two places in a text: how deep it runs, and of what kind it is."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from rapback.engine.hearing.bars import Bar
from rapback.engine.schemas.analyses import Grade
from rapback.engine.sound.language import HEARD_AS_RHYME, Language, Sound

SLANT = 0.84
"""The nearness from which two words share more than their vowels."""
_DEEPEST = 8


class Place(NamedTuple):
    """The word at which a rhyme ends."""

    bar: Bar
    word: int


class Match(NamedTuple):
    grade: Grade
    nearness: float
    depths: tuple[int, int]
    """The syllables that rhyme at each place, counted back from its end."""


def foot(sound: Sound) -> int:
    """Count the syllables from a word's last stress on."""
    return len(sound.stress) - len(sound.stress.rstrip("0")) + 1 if sound.stress.strip("0") else 1


def match(one: Place, other: Place, language: Language) -> Match:
    """Compare two places. In `dare me` and `compare me`, the words before `me` decide."""
    shared = 0
    while shared < min(one.word, other.word, 3) and (
        one.bar.keys[one.word - shared] == other.bar.keys[other.word - shared]
    ):
        shared += 1
    a, b = (bar.ending(language, word - shared) for bar, word in (one, other))
    near = language.nearness(a, b)
    same_vowel = a.vowels[-foot(a)] == b.vowels[-foot(b)]
    feet = [foot(bar.sounds[word]) for bar, word in (one, other)]
    if shared and not (near == 1 or (near >= HEARD_AS_RHYME and same_vowel)):
        return Match("identical", 1.0, (feet[0], feet[1]))
    if shared:
        refrain = sum(len(s.stress) for s in one.bar.sounds[one.word - shared + 1 : one.word + 1])
        feet = [refrain + foot(a), refrain + foot(b)]
    run = vowel_run(one, other, language)
    grade: Grade = "slant"
    if near == 1:
        # Tomorrow and borrow end alike, but the rhyme starts before that.
        echo = a.rhyme == b.rhyme and not a.rhymes_with(b) and run <= max(feet)
        repeat = one.bar.keys[one.word - shared] == other.bar.keys[other.word - shared]
        grade = "identical" if echo or repeat else "perfect"
    elif near < SLANT and (same_vowel or run):
        grade = "assonance"
    return Match(grade, near, (max(run, feet[0]), max(run, feet[1])))


def vowel_run(one: Place, other: Place, language: Language) -> int:
    """Count the syllables back to the farthest stress up to which the vowels keep in step."""
    depth = 0
    pairs = zip(_backwards(one, other, language), _backwards(other, one, language), strict=False)
    for count, ((a, a_stressed), (b, b_stressed)) in enumerate(islice(pairs, _DEEPEST), 1):
        if a != b and (a_stressed or b_stressed):
            break
        if a == b and a_stressed and b_stressed:
            depth = count
    return depth


def _backwards(place: Place, other: Place, language: Language) -> Iterator[tuple[str, bool]]:
    """Give each vowel and whether it is stressed, stopping short of the other place."""
    bar = place.bar
    stop = other.word if other.bar is bar and other.word < place.word else -1
    for word in range(place.word, stop, -1):
        sound, strong = bar.sounds[word], not language.is_weak(bar.keys[word])
        for vowel, stress in zip(reversed(sound.vowels), reversed(sound.stress), strict=True):
            yield vowel, strong and stress != "0"
