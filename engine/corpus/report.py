"""What a corpus holds, and which words set it apart."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from wordfreq import get_frequency_dict

from rapback.engine.corpus.files import Text
from rapback.engine.corpus.lyrics import Lyrics, typed_lines, words_of
from rapback.engine.schemas.base import LanguageCode

FEWEST_USES = 5
_LISTED = 15
_BLOCKS = " ▁▂▃▄▅▆▇█"


@dataclass(frozen=True)
class Counts:
    songs: int
    lines: int
    words: int
    distinct_words: int


def count_typed(songs: Sequence[Text]) -> Counts:
    """Count as the Bollyrics paper does: in lower case, between white space."""
    uses = Counter(word for song in songs for word in song.text.lower().split())
    lines = sum(len(typed_lines(song.text)) for song in songs)
    return Counts(len(songs), lines, uses.total(), len(uses))


def count_kept(lyrics: Lyrics) -> Counts:
    uses = _uses(lyrics)
    return Counts(len(lyrics.songs), len(lyrics.lines), uses.total(), len(uses))


def songs_per_year(songs: Sequence[Text]) -> dict[int, int]:
    return dict(sorted(Counter(song.year for song in songs if song.year).items()))


def characteristic_words(
    lyrics: Lyrics, against: Lyrics | None
) -> tuple[dict[str, float], dict[str, float]]:
    """Give the most and the least, by the log of a word's share here over its share elsewhere."""
    general = _shares(against) if against else _general_shares(lyrics.language)
    scores = {
        word: round(math.log(share / general[word]), 2)
        for word, share in _shares(lyrics).items()
        if word in general and word.replace("'", "").isalpha()
    }
    ranked = sorted(scores.items(), key=lambda pair: (-pair[1], pair[0]))
    listed = min(_LISTED, (len(ranked) + 1) // 2)
    return dict(ranked[:listed]), dict(ranked[listed:][::-1][:listed])


def _uses(lyrics: Lyrics) -> Counter[str]:
    return Counter(word for line in lyrics.lines for word in line.words)


def _shares(lyrics: Lyrics) -> dict[str, float]:
    uses = _uses(lyrics)
    total = uses.total()
    return {word: count / total for word, count in uses.items() if count >= FEWEST_USES}


def _general_shares(language: LanguageCode) -> Mapping[str, float]:
    if language == "en":
        return get_frequency_dict("en")
    shares: dict[str, float] = {}
    for word, share in get_frequency_dict("hi").items():
        # Its Hindi is in Devanagari; what it has in Roman letters is English.
        for key in () if word.isascii() else words_of(word, "hi"):
            shares[key] = shares.get(key, 0.0) + share
    return shares


def plot(years: Mapping[int, int], height: int = 6) -> str:
    """Draw a column a year, with the decades below."""
    span, peak = range(min(years), max(years) + 1), max(years.values())
    eighths = [math.ceil(8 * height * years.get(year, 0) / peak) for year in span]
    margin = len(str(peak))
    rows = [
        f"{peak if row == height - 1 else '':>{margin}} │"
        + "".join(_BLOCKS[min(max(size - 8 * row, 0), 8)] for size in eighths)
        for row in reversed(range(height))
    ]
    labels = str(span[0])
    for at, year in enumerate(span):
        if year % 10 == 0 and at > len(labels):
            labels = f"{labels:<{at}}{year}"
    return "\n".join(row.rstrip() for row in [*rows, " " * (margin + 2) + labels])
