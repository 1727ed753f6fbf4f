"""Reading a battle verse: its lines, which words are real, and which say something."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from rapback.engine.hearing.text import read_stanzas
from rapback.engine.sound.english.pronounce import is_known
from rapback.engine.sound.hindi.detection import in_english
from rapback.engine.sound.hindi.spelling import spellings
from rapback.engine.sound.language import Language
from rapback.engine.writing.challenge import spoken_lines

_COMMONPLACE = 1.2e-3
"""A word that makes up more of all text than this says nothing about a verse."""
_ENDING = re.compile(r"(?<=...)(?:'s|ing|in|ed|(?<!s)s)$")
_PAUSE = re.compile(r"[,.;:!?/—।]+\s*")


def typed_lines(text: str) -> list[str]:
    """Find a message's lines, even if they were typed on one row.

    >>> typed_lines("I came here to win, so let us begin lol")
    ['I came here to win', 'so let us begin']
    """
    rows = [row for stanza in read_stanzas("\n".join(spoken_lines(text))) for row in stanza]
    return [line for row in rows for line in _broken(row, 8 if len(rows) == 1 else 16)]


def _broken(row: str, words: int) -> Iterator[str]:
    """Break a row of so many words or more at the pause nearest its middle."""
    pauses = [p for p in _PAUSE.finditer(row) if 0.25 < p.start() / len(row) < 0.75]
    if len(row.split()) < words or not pauses:
        yield row
        return
    pause = min(pauses, key=lambda each: abs(2 * each.start() - len(row)))
    yield from _broken(row[: pause.start()], 14)
    yield from _broken(row[pause.end() :], 14)


def is_word(key: str, language: Language) -> bool:
    if key.isdigit() or is_known(key) or is_known(f"{key}g") or in_english(key):
        return len(key) > 1 or key in "aiouer0123456789"
    return language.code == "hi" and key in spellings()


def stem(key: str) -> str:
    """Make a word's forms alike.

    >>> stem("rhymes"), stem("rhyming"), stem("rapped")
    ('rhym', 'rhym', 'rap')
    """
    return re.sub(r"(?<=...)e$|(?<=(.))\1$", "", _ENDING.sub("", key))


def telling_stems(keys: Iterable[str], language: Language) -> set[str]:
    return {stem(key) for key in keys if is_telling(key, language)}


def is_telling(key: str, language: Language) -> bool:
    return not language.is_weak(key) and _is_rare(key, language.code == "hi")


@lru_cache(maxsize=1 << 14)
def _is_rare(key: str, in_hindi: bool) -> bool:
    return in_english(key) < _COMMONPLACE and not (in_hindi and spellings().share(key) > 2e-3)
