"""Cleaning songs into the lines that a voice learns."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ftfy import fix_text

from rapback.engine.corpus.files import Text, read_songs
from rapback.engine.hearing.text import read_stanzas
from rapback.engine.schemas.base import LanguageCode
from rapback.engine.schemas.errors import BadRequestError
from rapback.engine.sound.english.language import english
from rapback.engine.sound.hindi.detection import WORD, in_english
from rapback.engine.sound.hindi.fingerprint import fingerprint
from rapback.engine.sound.hindi.language import LONGEST_WORD, key_of
from rapback.engine.sound.hindi.spelling import spellings
from rapback.engine.sound.languages import detect_language

Words = tuple[str, ...]

REMOVALS = {
    "headers": "Section headers and rows with no words",
    "other_language": "Lines of songs in another language",
    "repeated_songs": "Lines of repeated songs and remixes",
    "repeated_lines": "Other repeated lines",
    "sounds": "Lines of one word or sound (la la la)",
}
_ASIDE = re.compile(r"\[[^\[\]]*\]|\([^()]*\)|\{[^{}]*\}")
"""A singer's name, a time stamp or an ad-lib."""
_TAG = re.compile(r"</?(?:[abiup]|em|strong|span|div)\b[^<>]{0,200}>", re.IGNORECASE)
_BREAK_TAG = re.compile(r"<br ?/?>[ \t]*\n?", re.IGNORECASE)
_SAMPLE = 600
"""Characters that tell a song's language."""
_SAMPLED_SONGS = 50
_LEAST_KNOWN = 0.4


class Line(NamedTuple):
    text: str
    words: Words


@dataclass
class Lyrics:
    language: LanguageCode
    songs: list[list[list[Line]]] = field(default_factory=list)
    """Each song's stanzas. No line is there twice."""
    heard: set[Words] = field(default_factory=set)
    """The mark of every line, kept or not."""
    removed: dict[str, int] = field(default_factory=lambda: dict.fromkeys(REMOVALS, 0))

    @property
    def stanzas(self) -> list[list[Line]]:
        return [stanza for song in self.songs for stanza in song]

    @property
    def lines(self) -> list[Line]:
        return [line for stanza in self.stanzas for line in stanza]

    @property
    def removals(self) -> str:
        """What cleaning took, to follow a sentence that says too little is left."""
        counts = self.removed.items()
        return "".join(f" {REMOVALS[cause]}: {lines}." for cause, lines in counts if lines)


def words_of(line: str, language: LanguageCode) -> Words:
    """Give a line's words, each in one spelling."""
    if language == "en":
        return tuple(word.key for word in english().words(line))
    return tuple(map(_respelled, WORD.findall(line.lower())))


@lru_cache(maxsize=1 << 17)
def _respelled(word: str) -> str:
    """A song's rare words keep their spelling, which `key_of` would blur, and slowly."""
    word = word[-LONGEST_WORD:].replace("'", "").replace("’", "")
    if not word.isascii():
        return key_of(word)
    familiar = spellings().familiar(word) or word
    # An English word can have a Hindi one's outline, as "love" has.
    return word if familiar != word and word not in spellings() and in_english(word) else familiar


def mark_of(words: Sequence[str], language: LanguageCode) -> Words:
    """What all the spellings of a line share, as `TrainingLines` holds it."""
    return (fingerprint(words),) if language == "hi" else tuple(words)


def read_lyrics(
    path: Path, language: LanguageCode | None = None, column: str | None = None
) -> Lyrics:
    return clean(read_songs(path, column), language)


def read_reference(path: Path, language: LanguageCode | None, column: str | None = None) -> Lyrics:
    """Read a text to prime on or to measure against, which is no use if nothing is left of it."""
    if not (lyrics := read_lyrics(path, language, column)).songs:
        raise BadRequestError(f"{path} holds no lines in {lyrics.language}.{lyrics.removals}")
    return lyrics


def language_of(songs: Sequence[Text]) -> LanguageCode:
    spread = songs[:: len(songs) // _SAMPLED_SONGS + 1]
    return detect_language("\n".join(song.text[:_SAMPLE] for song in spread))


def clean(songs: Sequence[Text], language: LanguageCode | None = None) -> Lyrics:
    lyrics = Lyrics(language or language_of(songs))
    seen: set[Words] = set()
    for song in songs:
        stanzas = [list(_lines(rows, lyrics)) for rows in stanzas_of(song)]
        marked = [(mark, line) for stanza in stanzas for mark, line in stanza]
        marks = {mark for mark, _ in marked}
        # One row can hold several lines, with marks between them.
        lyrics.removed["headers"] += max(0, len(typed_lines(song.text)) - len(marked))
        if _is_foreign([line for _, line in marked], lyrics.language):
            lyrics.removed["other_language"] += len(marked)
        elif 2 * len(marks & seen) > len(marks):
            lyrics.removed["repeated_songs"] += len(marked)
        elif kept := [fresh for each in stanzas if (fresh := _fresh(each, seen, lyrics))]:
            lyrics.songs.append(kept)
    return lyrics


def typed_lines(text: str) -> list[str]:
    return [row for row in text.splitlines() if row.strip()]


def stanzas_of(song: Text) -> list[list[str]]:
    # Lyrics that were copied from the web often hold markup, mojibake and curly quotes.
    text = html.unescape(_TAG.sub("", _BREAK_TAG.sub("\n", song.text)))
    return read_stanzas(text if text.isascii() else fix_text(text))


def without_asides(row: str) -> str:
    return " ".join(_ASIDE.sub(" ", row).split())


def _lines(rows: list[str], lyrics: Lyrics) -> Iterator[tuple[Words, Line]]:
    for row in rows:
        if (text := without_asides(row)) != row:
            lyrics.heard.add(mark_of(words_of(row, lyrics.language), lyrics.language))
        if words := words_of(text, lyrics.language):
            lyrics.heard.add(mark := mark_of(words, lyrics.language))
            if lyrics.language == "en":
                lyrics.heard.add(tuple(map(_with_its_g, words)))
                lyrics.heard.add(tuple(map(_without_its_g, words)))
            yield mark, Line(text, words)


def _without_its_g(word: str) -> str:
    """Only a word of two syllables or more drops it: "thing" and "king" don't."""
    return word[:-1] if word.endswith("ing") and set(word[:-3]) & set("aeiouy") else word


def _with_its_g(word: str) -> str:
    """A line with running for runnin' is still a copy."""
    dropped = word.endswith("in") and len(word) > 4 and english().in_dictionary(word + "g")
    return word + "g" * dropped


def _fresh(stanza: list[tuple[Words, Line]], seen: set[Words], lyrics: Lyrics) -> list[Line]:
    kept = []
    for mark, line in stanza:
        if mark in seen:
            lyrics.removed["repeated_lines"] += 1
        elif len(set(line.words)) == 1:
            lyrics.removed["sounds"] += 1
        else:
            kept.append(line)
        seen.add(mark)
    return kept


def _is_foreign(lines: list[Line], language: LanguageCode) -> bool:
    words = [word for line in lines for word in line.words]
    if language == "hi":
        known = spellings().__contains__
    elif detect_language(" ".join(words[:_SAMPLE])) == "hi":
        return True
    else:
        known = english().in_dictionary
    return sum(map(known, words)) < _LEAST_KNOWN * len(words)
