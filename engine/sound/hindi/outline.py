"""What is left of a romanised word once the choices that writers differ on are gone."""

import re
from functools import cache, lru_cache

_CONSONANT = "(?:chh|[kgcjtdpbs]h|[^aeiou])"
INNER_A = re.compile(
    f"(?<=[aeiou])n?{_CONSONANT}(?P<a>aa?)(?={_CONSONANT}(?!aa?{_CONSONANT}[aeiou])[aeiou])"
)
"""The last a between two syllables: long in milaana, and silent in milanaa."""
# Applied in order. Aspiration stays, since it tells common words apart (saat, saath).
_RULES = (
    (r"(.)\1{2,}", r"\1\1"),
    ("ee|ii", "i"),
    ("oo|uu", "u"),
    ("ph", "f"),
    ("w", "v"),
    ("zh?", "j"),
    ("q|ck|c(?![ch])", "k"),
    ("x", "ks"),
    ("c+h+", "c"),
    ("ou", "au"),
    (r"(.)\1", r"\1"),
    # A nasal vowel is written with or without its n: aankhon, aankho.
    ("(?<=..)(?:ein|en|ey|ei)$", "e"),
    ("(?<=..)on$", "o"),
    ("(?<=[^aeiou])y$", "i"),
    ("(?<=[aiou])y?(?:un|u)$", "u"),
    ("(?<=iy)an$", "a"),
    ("(?<=[aeou])y(?=[ie])|(?<=i)y(?=[aeou])|(?<=u)[vy](?=[aei])", ""),
    ("(?<=.)[ae]h[ae]?(?=[^aeiouh])", "ah"),
    ("(?<=.)eh$", "ah"),
    ("m(?=[bp])", "n"),
    # The short a between two syllables is silent (itana, itna); of two such, the later.
    (f"(?<=[aeiou])(n?{_CONSONANT})a(?={_CONSONANT}(?!a{_CONSONANT}[aeiou])[aeiou])", r"\1"),
    (r"(.)\1", r"\1"),
)


@cache
def _compiled() -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(pattern), into) for pattern, into in _RULES]


@lru_cache(maxsize=1 << 17)
def outline(word: str) -> str:
    """Reduce a lower-case word.

    >>> outline("zaroori"), outline("jaruree"), outline("dhadakan")
    ('jaruri', 'jaruri', 'dhadkan')
    """
    for pattern, into in _compiled():
        word = pattern.sub(into, word)
    return word
