"""Tell Hindi from English by all the words of a line, since main, to and do are both."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache

import regex

from rapback.engine.sound.hindi.devanagari import is_devanagari
from rapback.engine.sound.hindi.spelling import spellings

WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}\p{Cf}]*+(?:['’]\p{L}++)*+")
_LOOKS_HINDI = re.compile(r"aa|[bdjk]h|chh|(?:[eou]ng[aei]|iy[aeo]n?|ein)$")
_SURE = 4.0
"""The most that one word can say for its language, in log odds."""
_LEANS_ENGLISH = 2.0


def in_english(word: str) -> float:
    from wordfreq import word_frequency

    return word_frequency(word, "en", wordlist="small")


@lru_cache(maxsize=1 << 15)
def hindiness(word: str) -> float:
    """Give the log odds that a lower-case word comes from a Hindi line, not an English one."""
    if is_devanagari(word):
        return _SURE
    if not word.isalpha() or len(word) == 1:
        return -2.0 * ("'" in word or word == "i")
    english, hindi = in_english(word), spellings().share(word)
    if not english and not hindi:
        return 2.0 if _LOOKS_HINDI.search(word) else 0.0
    # Hindi lines borrow English nouns freely, but seldom "the" or "with".
    borrowed = 0.03 if english > 1e-3 else 0.3
    odds = math.log((hindi + borrowed * english) / (english + 1e-6))
    return max(-_SURE, min(odds, _LEANS_ENGLISH if english > 1e-5 else _SURE))


def is_hindi(text: str) -> bool:
    words = WORD.findall(text.lower().replace("’", "'"))
    return sum(map(hindiness, words)) > _LEANS_ENGLISH


def english_places(words: Sequence[str]) -> list[bool]:
    """Say which words of a Hindi text's line are English; nearer words have more say."""
    odds = list(map(hindiness, words))
    whole = sum(odds)
    return [
        in_english(word) > 0
        and 1 + 0.3 * odds[at] + 0.4 * sum(odds[max(0, at - 2) : at + 3]) + 0.3 * whole < 0
        for at, word in enumerate(words)
    ]
