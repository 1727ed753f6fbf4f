"""The first row of a Hindi sheet, which steers the lines below it."""

from collections.abc import Sequence

SONG, VERSE = "<song>", "<verse>"
"""What a sheet is cut from: a film song, or one of the project's own plain verses."""
UNKNOWN = "<unk>"
MOODS = ("romantic", "sad", "happy", "party", "devotional", "patriotic")
ERAS = ("1950s", "1960s", "1970s", "1980s", "1990s", "2000s", "2010s")
TAGS = (UNKNOWN, SONG, VERSE, *(f"<{name}>" for name in (*MOODS, *ERAS)))


def era_of(year: int) -> str:
    """Name a year's decade; the few songs outside the range join the nearest.

    >>> era_of(1987), era_of(1936)
    ('1980s', '1950s')
    """
    return min(max(f"{year // 10}0s", ERAS[0]), ERAS[-1])


def write_header(source: str, era: str | None, mood: str | None, topic: Sequence[str]) -> str:
    return " ".join([source, *(f"<{name}>" for name in (era, mood) if name), *topic])
