"""The sounds of a word in a Hindi line, whether it is Hindi or English."""

import re

from rapback.engine.sound.hindi.devanagari import NASAL

Phones = tuple[str, ...]

VOWELS = frozenset({"a", "aa", "i", "u", "e", "ai", "o", "au"})

# A final n after these marks a nasal vowel: humein, aankhon, karoon, nahin, galiyan, dhuan.
_NASAL_N = re.compile(
    r"(?:ei|ai|(?<!e)e|o|u|ii|[aeiouy]i|[aeiou]hi|[aeiou].{0,3}[^aeiou]a?[vw]i|[aeiou]t[hn]?i|umhi|thi"
    r"|(?:^na|^[kywv]a)hee|[iu]y?aa?|[aeiou][^aeiou]yaa?|^(?:[kyjwv]a)?haa?)n$"
)
# Except in these, where it is said.
_SAID_N = re.compile(
    r"(?:(?:ch|[nrzjsb]|pl|[mnp]t)ain|^(?:[kmp]a|[^aeiouy]*o)?un|[ts]ion|gton|[bdlmr]son|phon"
    r"|(?:[aeiou]t|kath)in|stein|(?:dh?y|g[iy]+|abhi?y|darmiy|[^aeiou]{2}y|^by)aa?n"
    r"|(?:jun|suk|sak|^kh|kaa?n|^j|maz?m|rt|ls|ns|ll|^bh)(?:oo|uu|u)n"
    r"|(?:^(?:s|ch|g|b|dh|m|t)|arj|sha[gk]|[fh]aa?g|^[vt]?ar|ith|laha?s|jaa?m|nip|[nr]g)un"
    r"|^(?:[dkmj]|dr|f)on|^[pst]en|[bpz][ae]hen)$"
)
# Sanskrit words keep a short a after a last y, r or v, whether or not it is typed: mitr, kaavy.
_UNTYPED_A = re.compile(
    r"(?:(?:[vhjgds]|[^eir]t|[aeiou]n|[ua]l|(?:u|[^nt]a)r|i|ee)y|(?:..[tdv]|[dg]h|ak|aj)r|[^aeioun][vw])$"
)
# Others are typed with an a that is not said: sampurna, sankalpa, vidyalaya.
_UNSAID_A = re.compile(r"(?:p(?:u|oo)rn|varn|ddh|[uy]kt|rth|alp|.alay|oday|rsh|shth)a$")
_RESPELLINGS = (
    (r"([a-z])\1\1+", r"\1\1"),
    (r"(?<=[ou])h$", ""),
    ("rh$", "dh"),
    ("ce$|(?<=r)se$", "s"),
    ("(?:(?<=ee)|(?<=[^aeiou]h))ye$", "ya"),
    ("(?:(?<=[st]iv)|(?<=[iy]z)|(?<=[^aeiou]in|ain)(?<=.{6})|(?<=[ai]bl))e$", ""),
    ("ee|ii", "i"),
    ("oo|uu", "u"),
    ("ph", "f"),
    ("q|ck|c(?![ch])", "k"),
    ("x", "ks"),
    ("c+h+", "ch"),
    ("(?<=a)w$", "v"),
    ("w", "v"),
    ("ou", "au"),
    ("e[iy]$", "e"),
    ("(?<=[^aeiou])y(?![aeiou])|(?<=[ou])y$", "i"),
    (r"([^aeiou])\1", r"\1"),
    # In judaai, judai and jaau the last vowel is a syllable of its own; in hai and sau it is not.
    ("(?<=aa)(?=[iu])|(?<=[^aeiou]a)(?<!^[hmjt]a)(?<!^cha)(?=i$)|(?<=.{3}a)(?=u$)", "-"),
    ("(?<=[^a]a)y$", "i"),
    ("(?<=aa)y$", "-e"),
)
_PHONE = re.compile("a[aiu]|[kgcjtdbs]h|[a-z]")
_FROM_ARPABET = {
    **{"AA": "aa", "AE": "ai", "AH": "a", "AO": "o", "AW": "aa w", "AY": "aa y", "EH": "e"},
    **{"ER": "a r", "EY": "e", "IH": "i", "IY": "i", "OW": "o", "OY": "o y", "UH": "u", "UW": "u"},
    **{"DH": "d", "HH": "h", "JH": "j", "NG": "n g", "W": "v", "ZH": "z"},
}


def hindi_phones(word: str) -> Phones:
    """Sound out a romanised word. Nasal vowels and the length of i and u are not kept.

    >>> hindi_phones("deewana"), hindi_phones("aankhon")
    (('d', 'i', 'v', 'a', 'n', 'aa'), ('aa', 'n', 'kh', 'o'))
    """
    if _UNSAID_A.search(word) or (_NASAL_N.search(word) and not _SAID_N.search(word)):
        word = word[:-1]
    elif _UNTYPED_A.search(word):
        word += "a"
    return said_phones(word)


def said_phones(word: str) -> Phones:
    """Sound out a spelling in which every n is said."""
    word = word.replace(NASAL, "")
    for pattern, into in _RESPELLINGS:
        word = re.sub(pattern, into, word)
    return tuple(_PHONE.findall(re.sub("(?<!a)a$", "aa", word)))


def english_phones(word: str, arpabet: Phones) -> Phones:
    """Say an English word as a Hindi speaker would."""
    bare = [phone.rstrip("012") for phone in arpabet]
    phones = " ".join(_FROM_ARPABET.get(phone, phone.lower()) for phone in bare).split()
    if phones[-1] == "a":
        phones[-1] = "aa"
    # Hindi speakers follow the spelling where Americans don't: the s of cars, the o of hot.
    if phones[-1] == "z" and re.search("[^aeiou]s$|[^sz]es$", word):
        phones[-1] = "s"
    if "a" not in word:
        phones = ["o" if phone == "aa" and "AA" in bare else phone for phone in phones]
    return tuple(phones)
