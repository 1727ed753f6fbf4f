"""Devanagari words in Roman letters, as they are said."""

import re
import unicodedata

NASAL = "~"
"""Follows a vowel that is said through the nose."""

_VIRAMA, _NUKTA = "्", "़"
_CONSONANTS = dict(
    zip(
        "कखगघङचछजझञटठडढणतथदधनपफबभमयरलळवशषसह",
        "k kh g gh n ch chh j jh n t th d dh n t th d dh n p ph b bh m y r l l v sh sh s h".split(),  # noqa: SIM905
        strict=True,
    )
)
_DOTTED = {"j": "z", "ph": "f"}
_SOUNDS = ("aa", "i", "ee", "u", "oo", "ri", "e", "ai", "o", "au", "e", "o", "e", "o")
_VOWELS = dict(zip("अआइईउऊऋएऐओऔऍऑऎऒ", ("a", *_SOUNDS), strict=True))
_VOWEL_SIGNS = dict(zip("ािीुूृेैोौॅॉॆॊ", _SOUNDS, strict=True))
_MARKS = {"ं": NASAL, "ँ": NASAL, "ः": "h", "ॐ": "om"}
_SCHWA = "ə"
_CONSONANT = f"(?:chh|[kgcjtdpbs]h|[^aeiou{_SCHWA}{NASAL}])"
_IRREGULAR = {"यह": "ye", "वह": "wo", "न": "na", "व": "va", "छः": "chhe"}
# Loans from Persian and Arabic end in their r, where Sanskrit's keep a vowel: fikr, but mitra.
_ENDS_IN_R = re.compile(f"(?:ik|fak|shuk|um|ab|ij|ikh|akh|kad|uf){_SCHWA}?r$")


def is_devanagari(word: str) -> bool:
    return re.search("[\u0900-\u097f]", word) is not None


def romanise(word: str) -> str:
    """Spell a word's sounds, without the short a's that are written but not said.

    >>> romanise("धड़कन"), romanise("ज़िंदगी"), romanise("आँखों")
    ('dhadkan', 'zindgee', 'aankho~')
    """
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    said = ""
    for sign in unicodedata.normalize("NFD", word).replace("ज्ञ", "ग्य"):
        bare = said.removesuffix(_SCHWA)
        if sign in _CONSONANTS:
            said += _CONSONANTS[sign] + _SCHWA
        elif sign == _NUKTA:
            said = re.sub(f"(j|ph)(?={_SCHWA}$)", lambda plain: _DOTTED[plain[0]], said)
        elif sign == _VIRAMA:
            said = bare
        elif sign in _VOWEL_SIGNS:
            said = bare + _VOWEL_SIGNS[sign]
        elif sign in _VOWELS:
            said += "y" * (sign in "इईए" and said.endswith(("a", _SCHWA))) + _VOWELS[sign]
        else:
            said += _MARKS.get(sign, sign if sign.isascii() else "")
    return _without_silent_schwas(said)


def _without_silent_schwas(said: str) -> str:
    said = re.sub(f"{_SCHWA}{NASAL}$", "am", said)
    said = re.sub(f"{NASAL}(?=[pb])", "m", said)
    said = re.sub(f"{NASAL}(?=.)", "n", said)
    stem = said.removesuffix(_SCHWA)
    held = re.search(f"(?:[^aeiou{_SCHWA}][yrv]|(?:i|ee)y)$", stem) and not _ENDS_IN_R.search(stem)
    if re.search(f"[aeiou{_SCHWA}]", stem) and not held:
        said = stem
    # From the right, since each loss closes the syllable before it.
    vowel = f"[aeiou{_SCHWA}]"
    silent = re.compile(f"(.*{vowel}n?{_CONSONANT}){_SCHWA}(?={_CONSONANT}{vowel})")
    while found := silent.match(said):
        said = found[1] + said[found.end() :]
    return said.replace(_SCHWA, "a")
