"""What an English word earns beyond being likely: by being concrete, and by echoing vowels."""

from collections.abc import Sequence
from functools import lru_cache

from wordfreq import zipf_frequency

from rapback.engine.sound.english.language import english

_CONCRETE = 0.3
_ASSONANCE = {"dense": 0.5}
_USUAL_ASSONANCE = 0.1
# The adapters fall back on these whatever the topic: "I've been chewing it since noon".
_TICS = frozenset("since noon june july cry blink buck spoon chew chews chewed".split())  # noqa: SIM905
_TIC = 1.5
REACH = 15
"""How many words back an echo is heard."""
_LONGEST = 5
# A gliding vowel is two sounds, and schwa is too faint to count.
_GLIDES = {"AY": "ai", "EY": "ei", "OW": "oU", "AW": "aU", "OY": "oi"}
_PLAIN = dict(AA="A", AE="a", AH="V", AO="o", EH="e", ER="3", IH="i", IY="i", UH="U", UW="u")  # noqa: C408


def flair(style: str | None, before: Sequence[str], key: str) -> float:
    """Give a word's reward, in nats."""
    assonance = _ASSONANCE.get(style or "", _USUAL_ASSONANCE)
    return _CONCRETE * _rarity(key) - _TIC * (key in _TICS) + assonance * echo(before, key)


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
    said, ends = _heard(tuple(before[-REACH:]))
    vowels, longest = _vowels(key), 0
    heard = said + vowels
    for word, end in ends.get(heard[-2:], ()) if vowels and len(heard) > 1 else ():
        run, most = 2, min(len(end), _LONGEST)
        while run < most and end[-run - 1] == heard[-run - 1]:
            run += 1
        if run > longest and word != key:
            longest = run
    return longest


@lru_cache(maxsize=256)
def _heard(words: tuple[str, ...]) -> tuple[str, dict[str, list[tuple[str, str]]]]:
    """Give the words' vowels; and by its last two, each word with the vowels up to its end."""
    said = ""
    ends: dict[str, list[tuple[str, str]]] = {}
    for word in words:
        said += _vowels(word)
        ends.setdefault(said[-2:], []).append((word, said))
    return said, ends
