"""Reading the word lists, whose marks docs/manners.md explains."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).with_name("wordlists")
_HINDI_HEADINGS = {"# Abuse": "profanity", "# Sexual": "sexual", "# Slurs": "slurs"}


def _entries(names: tuple[str, ...]) -> Iterator[str]:
    for name in names:
        for row in (FOLDER / f"en-{name}.txt").read_text("utf-8").splitlines():
            yield from row.partition("#")[0].split()


def plural(word: str) -> str:
    stem = re.sub("(?<=[^aeiou])y$", "ie", word)
    return stem + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")


def inflections(entry: str) -> set[str]:
    """Give an entry with its plural, and with its verb forms if it is marked.

    >>> sorted(inflections("stab+"))
    ['stab', 'stabbed', 'stabber', 'stabbers', 'stabbin', 'stabbing', 'stabs']
    """
    word = entry.strip("*+")
    forms = {word, plural(word)}
    if word != entry:
        doubles = re.fullmatch("([^aeiou]*|kidn)[aeiou][^aeiouwxy]", word)
        stem = word + word[-1] if doubles else word.removesuffix("e")
        forms |= {stem + ending for ending in ("ed", "ing", "in", "er", "ers")}
    return forms


@cache
def english_terms(*names: str) -> frozenset[str]:
    """Give every form in some English lists, with a space between the words of a phrase."""
    forms = (form for entry in _entries(names) for form in inflections(entry))
    return frozenset(form.replace("-", " ") for form in forms)


@cache
def english_roots(*names: str) -> tuple[str, ...]:
    """Give the entries that count inside a longer word too."""
    return tuple(entry.strip("*") for entry in _entries(names) if entry.startswith("*"))


@cache
def hindi_terms() -> dict[str, str]:
    """Give each Hindi term with its kind, which is named like the English list."""
    terms = {}
    for path in sorted(FOLDER.glob("hi*.txt")):
        kind = "profanity"
        for row in path.read_text("utf-8").splitlines():
            kind = next((k for start, k in _HINDI_HEADINGS.items() if row.startswith(start)), kind)
            if term := " ".join(row.partition("#")[0].split()):
                terms[term] = kind
    return terms
