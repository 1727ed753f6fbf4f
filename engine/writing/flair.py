"""What an English word earns beyond being likely: by being concrete, and by echoing vowels."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from wordfreq import zipf_frequency

from rapback.engine.sound.english.language import english

_CONCRETE = 0.3
_ASSONANCE = {"dense": 0.35}
_USUAL_ASSONANCE = 0.1
REACH = 15
"""How many words back an echo is heard."""
_LONGEST = 5
# A gliding vowel is two sounds, and schwa is too faint to count.
_GLIDES = {"AY": "ai", "EY": "ei", "OW": "oU", "AW": "aU", "OY": "oi"}
_PLAIN = dict(AA="A", AE="a", AH="V", AO="o", EH="e", ER="3", IH="i", IY="i", UH="U", UW="u")  # noqa: C408


def flair(style: str | None, before: Sequence[str], key: str) -> float:
    """Give a word's reward, in nats."""
    assonance = _ASSONANCE.get(style or "", _USUAL_ASSONANCE)
    return _CONCRETE * _rarity(key) + assonance * echo(before, key)


@lru_cache(maxsize=50_000)
def _rarity(key: str) -> float:
    """From 0 for "it" to 2 for "pretzel". Left alone, a beam pads lines with likely words."""
    return min(2.0, max(0.0, 6.0 - zipf_frequency(key, "en")))


@lru_cache(maxsize=50_000)
def _vowels(key: str) -> str:
    sound = english().sounds(key)[0]
    return "".join(
        _GLIDES.get(vowel) or _PLAIN.get(vowel, "")
        for vowel, stress in zip(sound.vowels, sound.stress, strict=True)
        if (vowel, stress) != ("AH", "0")
    )


def echo(before: Sequence[str], key: str) -> int:
    """Count the vowels, back from a word's end, that an earlier word's end repeats.

    >>> echo(["backpack", "on", "the", "snack"], "rack"), echo(["cat"], "hat")
    (2, 0)
    """
    earlier = tuple(before[-REACH:])
    said, ends = _heard(earlier)
    heard = said + _vowels(key)
    if heard == said or heard[-2:] not in said:
        return 0
    others, run = [end for end, word in zip(ends, earlier, strict=True) if word != key], 1
    while run < min(len(heard), _LONGEST):
        tail = heard[-run - 1 :]
        if not (others := [end for end in others if end.endswith(tail)]):
            break
        run += 1
    return run if run > 1 else 0


@lru_cache(maxsize=64)
def _heard(words: tuple[str, ...]) -> tuple[str, list[str]]:
    """Give the words' vowels: all, and up to each word's end. A line tries many next words."""
    ends = list(accumulate(map(_vowels, words)))
    return ends[-1] if ends else "", ends
