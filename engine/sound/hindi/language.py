"""Hindi, romanised or in Devanagari, with the English words that its speakers mix in."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache

from anyascii import anyascii

from rapback.engine.sound.english.pronounce import is_known, pronounce
from rapback.engine.sound.hindi import rhyme
from rapback.engine.sound.hindi.detection import WORD, english_places, in_english
from rapback.engine.sound.hindi.devanagari import NASAL, is_devanagari, romanise
from rapback.engine.sound.hindi.outline import outline
from rapback.engine.sound.hindi.phones import (
    VOWELS,
    Phones,
    english_phones,
    hindi_phones,
    said_phones,
)
from rapback.engine.sound.hindi.refrains import REFRAINS
from rapback.engine.sound.hindi.spelling import spellings
from rapback.engine.sound.language import Language, Sound, Word

LONGEST_WORD = 40
"""Of a longer word only the end is heard, which bounds its cost."""
SUGGESTED_WORDS = 6000


@lru_cache(maxsize=1 << 15)
def key_of(word: str) -> str:
    """Give a lower-case word's familiar spelling, or else one that its other spellings share.

    >>> key_of("jaruree"), key_of("ज़रूरी"), key_of("star")
    ('zaroori', 'zaroori', 'star')
    """
    table = spellings()
    if word in table:
        return table.familiar(word) or word
    if _is_english(word):
        return word
    roman = romanise(word).replace(NASAL, "n") if is_devanagari(word) else word
    roman = re.sub("aa$", "a", roman)
    plain = outline(roman).replace("c", "ch")
    heard = _bucket(word)
    respellings = [table.familiar(roman), plain, roman]
    return next((key for key in respellings if key and _bucket(key) == heard), word)


def _is_english(word: str) -> bool:
    """Say whether a word that the songs don't have is spelled by English rules."""
    return (not re.fullmatch("[a-z]*[aeiouy][a-z]*", word) and word.isascii()) or (
        is_known(word) and (in_english(word) > 0 or bool(re.search("[^aeiou]e$|y$", word)))
    )


def _phones(key: str) -> Phones:
    if is_devanagari(key):
        phones = said_phones(romanise(key))
    elif key not in spellings() and _is_english(key):
        phones = _as_english(key)
    else:
        phones = hindi_phones(key)
    return phones if VOWELS.intersection(phones) else (*phones, "a")


def _as_english(key: str) -> Phones:
    return english_phones(key, pronounce(key)[0])


def _bucket(key: str) -> str:
    return rhyme.bucket_of(_phones(key))


@lru_cache(maxsize=1 << 15)
def _sound(key: str) -> Sound:
    return rhyme.sound_of(_phones(key))


class Hindi(Language):
    code = "hi"
    refrains = REFRAINS

    def __init__(self, taught: Mapping[str, Sound] | None = None) -> None:
        self._taught = taught or {}

    def words(self, line: str) -> list[Word]:
        found = [(_plain(match[0]), match.span()) for match in WORD.finditer(line)]
        found = [(word, span) for word, span in found if word]
        english = english_places([word for word, _ in found])
        return [
            Word(word if is_english else key_of(word), *span)
            for (word, span), is_english in zip(found, english, strict=True)
        ]

    def sounds(self, key: str) -> tuple[Sound, ...]:
        return (self._taught.get(key) or _sound(key),)

    def reading(self, keys: Sequence[str]) -> list[Sound]:
        """Say door as in English when English words surround it."""
        return [
            rhyme.sound_of(_as_english(key))
            if is_english and key not in self._taught
            else self.sounds(key)[0]
            for key, is_english in zip(keys, english_places(keys), strict=True)
        ]

    def nearness(self, one: Sound, other: Sound) -> float:
        return rhyme.nearness(one, other)

    def beats(self, keys: Sequence[str], sounds: Sequence[Sound]) -> str:
        return "".join(
            "0" * len(sound.stress) if self.is_weak(key) else sound.stress
            for key, sound in zip(keys, sounds, strict=True)
        )

    def vocabulary(self) -> Sequence[str]:
        return [row[0] for row in spellings().rows[:SUGGESTED_WORDS]]

    def taught(self, sounds_like: Mapping[str, str]) -> "Hindi":
        taught = dict(self._taught)
        for word, hint in sounds_like.items():
            named, said = self.words(word), self.words(hint)
            if len(named) == 1 and said:
                phones = tuple(phone for each in said for phone in _phones(each.key))
                taught[named[0].key] = rhyme.sound_of(phones)
        return Hindi(taught) if sounds_like else self


def _plain(typed: str) -> str:
    typed = typed[-LONGEST_WORD:]
    if is_devanagari(typed) and not typed.isdigit():
        return re.sub("[^\u0900-\u097fa-z]", "", typed.lower())
    return re.sub("[^a-z0-9']", "", anyascii(typed).lower())[-LONGEST_WORD:].strip("'")


@cache
def hindi() -> Hindi:
    return Hindi()
