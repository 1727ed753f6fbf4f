"""Work out a taught word's phones from what it "sounds like"."""

import re

from rapback.engine.sound.english.dictionary import Phones
from rapback.engine.sound.english.grammar import WEAK
from rapback.engine.sound.english.pronounce import pronounce
from rapback.engine.sound.english.words import find_words

_MOST_PARTS = 8


def sounding_like(typed: str) -> Phones:
    """Say words or syllables as one word. A part in capitals takes the stress: `shiv-AWN`."""
    parts = find_words(typed.lower())[:_MOST_PARTS]
    spellings = [word.lower() for word in re.findall(r"\b[A-Z]{2,}\b", typed)]
    loud = [part.key in spellings for part in parts]
    phones: list[str] = []
    for part, is_loud in zip(parts, loud, strict=True):
        quiet = not is_loud if any(loud) else part.key in WEAK and len(parts) > 1
        said = pronounce(part.key)[0]
        phones += [re.sub(r"\d", "0", phone) for phone in said] if quiet else said
    return tuple(phones)
