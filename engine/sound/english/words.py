"""Find the words of an English line, however they were typed."""

import re
from functools import lru_cache
from itertools import islice, product

import regex
from anyascii import anyascii

from rapback.engine.sound.english.numerals import NUMERAL
from rapback.engine.sound.english.pronounce import is_known, is_unsayable
from rapback.engine.sound.language import Word

LONGEST_WORD = 40
"""Of a longer word only the end is heard, which bounds its cost."""

_APOSTROPHES = "'’‘ʼ`´"
_LETTERS = r"\p{L}[\p{L}\p{M}\p{Cf}]*"
_WORD = regex.compile(
    rf"(?P<numeral>{NUMERAL})(?![\p{{L}}\d])"
    r"|(?P<initials>\p{L}(?:\.\p{L}(?!\p{L}))++)"
    rf"|[{_APOSTROPHES}]?(?:{_LETTERS}|\d+)++(?:[{_APOSTROPHES}$*]++{_LETTERS})*+[{_APOSTROPHES}]?"
    r"|(?<!\S)[&+=@](?!\S)|(?<=\p{L})&(?=\p{L})",
    regex.IGNORECASE,
)
_SIGNS = {"&": "and", "+": "plus", "=": "equals", "@": "at"}
# Capitals that are said letter by letter, though the dictionary has them as words.
_INITIALS = frozenset({"AI", "LA", "UI", "OG", "ER", "IRA", "ETA", "PA"})
_STRETCH = re.compile(r"([a-z])\1+")
_ACCENTED_END = re.compile(r"(?:[èé]d|é)$")


def find_words(line: str) -> list[Word]:
    shouting = line.isupper() and " " in line.strip()
    words = []
    for found in _WORD.finditer(line):
        typed, (start, end) = found[0][-LONGEST_WORD:], found.span()
        if found["numeral"]:
            key = "".join(
                anyascii(sign) if sign.isdigit() or sign == "’" else sign for sign in typed
            )
        elif found["initials"]:
            key = anyascii(typed)
        else:
            key = _key(typed, shouting)
            start += typed[0] in _APOSTROPHES and not key.startswith("'")
        # In "there 's" the s belongs to the word before.
        stray = key == "'s" or (
            key == "s" and line[max(0, start - 2) : start].strip()[-1:] in "‘’'"
        )
        if key and not (stray and start):
            words.append(Word(key.lower()[-LONGEST_WORD:], start, end))
    return words


@lru_cache(maxsize=50_000)
def _key(typed: str, shouting: bool) -> str:
    if typed in _SIGNS:
        return _SIGNS[typed]
    plain = anyascii(re.sub(f"[{_APOSTROPHES}]", "'", typed)).replace("$", "s")
    plain = re.sub("[^A-Za-z0-9']", "", plain.replace("*", "u", 1))
    word = plain.lower().strip("'")
    if plain.startswith("'") and _lost_its_start(word):
        return "'" + word
    capitals = re.fullmatch("([A-Z]{2,4})('?s)?", plain.strip("'"))
    if capitals and (capitals[1] in _INITIALS or (not shouting and _is_initials(capitals[1]))):
        return ".".join(capitals[1]) + "'s" * bool(capitals[2])
    accent = _ACCENTED_END.search(regex.sub(r"\p{Cf}", "", typed.lower()))
    if accent and (accent[0] != "é" or not is_known(word)):
        return word[: -len(accent[0])] + accent[0].replace("éd", "èd")
    return word if is_known(word) else _unstretched(word)


def _lost_its_start(word: str) -> bool:
    """Tell 'cause and 'ead from a word in quotes."""
    return is_known("'" + word) or (is_known("h" + word) and word not in ("a", "i", "it", "is"))


def _is_initials(capitals: str) -> bool:
    word = capitals.lower()
    like_a_word = re.fullmatch(r"[^aeiou]+[aeiou]+[^aeiou]+[aeiouy]?|.*(.)\1\1.*", word)
    return not (is_known(word) or is_unsayable(word) or like_a_word)


def _unstretched(word: str) -> str:
    """Find `so` in `soooo` and `cool` in `coooool`."""
    if not re.search(r"([a-z])\1\1|([aeiouyhw])\2$", word):
        return word
    template = _STRETCH.sub("{}", word)
    runs = [
        # A stretched ending is seldom a double letter; a run of just two usually is.
        (run[1], run[1] * 2) if run.end() == len(word) else (run[1] * 2, run[1])
        for run in _STRETCH.finditer(word)
    ]
    spellings = [template.format(*choice) for choice in islice(product(*runs), 16)]
    known = [spelling for spelling in spellings if is_known(spelling) and len(spelling) > 1]
    if len(known) > 1:
        from wordfreq import word_frequency

        # The doubled spelling wins unless the single one is far commoner: good, too, but not soo.
        return max(known, key=lambda each: word_frequency(each, "en") * 50 ** len(each))
    return known[0] if known else re.sub(r"([a-z])\1\1+", r"\1\1", word)
