"""Find what a Hindi verse is to be about, in a topic, a seed line or a challenge."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from rapback.engine.judging import manners
from rapback.engine.sound.hindi.detection import in_english
from rapback.engine.sound.hindi.devanagari import NASAL, is_devanagari, romanise
from rapback.engine.sound.hindi.language import hindi, key_of
from rapback.engine.sound.hindi.spelling import read_rows, spellings
from rapback.engine.sound.language import Word

GLOSSARY = Path(__file__).with_name("hindi_glossary.txt")
_LONGEST_NAME = 20
# These go with any topic, so another word says more: "love of rain", "missing home".
_GENERAL = ("dil", "pyaar", "zindagi", "yaad", "duniya", "log", "waqt", "khushi", "khoobsurat")


@cache
def glossary() -> dict[str, str]:
    rows = read_rows(GLOSSARY)
    respelt = {key_of(word): row[0] for row in rows for word in row if not in_english(word)}
    return respelt | {word: row[0] for row in rows for word in row}


def known_topic(text: str, topics: Mapping[str, str]) -> str | None:
    """Give the most telling of the model's own topics that a text names."""
    found = []
    for word in hindi().words(text):
        typed = text[word.start : word.end].lower().removesuffix("'s")
        forms = (typed, word.key, typed.removesuffix("s"), word.key.removesuffix("on"))
        meanings = (each if each in topics else glossary().get(each) for each in forms)
        found += [meaning for meaning in meanings if meaning in topics][:1]
    return min(found, key=lambda topic: topic in _GENERAL, default=None)


def named_thing(text: str) -> str | None:
    """Give a topic's rarest word, for a verse to name though the model may never have met it."""
    text = text.rpartition(" of ")[2]
    names = [
        romanise(word.key).replace(NASAL, "n") if is_devanagari(word.key) else _spelling(text, word)
        for word in hindi().words(text)
    ]
    sayable = [
        name
        for name in names
        if name.isalpha() and name.isascii() and 1 < len(name) <= _LONGEST_NAME
        if manners.is_clean_word(key_of(name)) and _commonness(name) < 1e-3
    ]
    return min(reversed(sayable), key=_commonness, default=None)


def _spelling(text: str, word: Word) -> str:
    typed = text[word.start : word.end].lower()
    return word.key if word.key in spellings() or not typed.isascii() else typed


def _commonness(word: str) -> float:
    return max(in_english(word), spellings().share(word))
