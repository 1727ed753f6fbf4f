"""Reading the word lists, whose marks docs/manners.md explains."""

import re
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).with_name("wordlists")


def _entries(pattern: str) -> list[str]:
    rows = (row for path in FOLDER.glob(pattern) for row in path.read_text("utf-8").splitlines())
    return [entry for row in rows for entry in row.partition("#")[0].lower().split()]


def inflections(entry: str) -> set[str]:
    """Give an entry with its plural, and with its verb forms if it ends in a plus.

    >>> sorted(inflections("stab+"))
    ['stab', 'stabbed', 'stabber', 'stabbers', 'stabbin', 'stabbing', 'stabs']
    """
    word = entry.strip("*+")
    plural = re.sub("(?<=[^aeiou])y$", "ie", word) + ("es" if re.search("([sxz]|[cs]h)$", word) else "s")
    forms = {word, plural}
    if entry.endswith("+"):
        doubles = re.fullmatch("([^aeiou]*|kidn)[aeiou][^aeiouwxy]", word)
        stem = word + word[-1] if doubles else word.removesuffix("e")
        forms |= {stem + ending for ending in ("ed", "ing", "in", "er", "ers")}
    return forms


@cache
def english_terms(*names: str) -> frozenset[str]:
    """Give every form in some English lists, with a space between the words of a phrase."""
    entries = (entry for name in names for entry in _entries(f"en-{name}.txt"))
    return frozenset(form.replace("-", " ") for entry in entries for form in inflections(entry))


@cache
def english_roots(*names: str) -> tuple[str, ...]:
    """Give the entries that count inside a longer word too."""
    entries = (entry for name in names for entry in _entries(f"en-{name}.txt"))
    return tuple(entry.strip("*") for entry in entries if entry.startswith("*"))
