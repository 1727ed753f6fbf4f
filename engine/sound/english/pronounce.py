"""Give any word its phones: from the dictionary, from a word that it is made of, or by a guess."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib.resources import files

from rapback.engine.sound.english import dictionary, numerals
from rapback.engine.sound.english.dictionary import Phones, is_vowel

_SAYABLE_START = re.compile(
    r"(?:[^aeiouy]?|[bcfgkps]l|[bcdfgkptvw]r|[cgkprstwz]h|[dgkst]w|s[ckmnpqtv]|s[ckpt][lr]|[gk]n"
    r"|[cpst]hr|s?ch[lmnrw]?|sh[lmntw]|ps|ts|dj|[bdj]h|mc.?)[aeiouy]"
)
# British and old spellings, with the dictionary's.
_RESPELLINGS = (
    (r"(?<=\w\w)our", "or"),
    (r"(?<=[^aeiou])re(?=s?$)", "er"),
    (r"is(?=e[sd]?$|ing$)", "iz"),
    (r"(?:(?<=[aeiou]{2}[^aeioucgs])|(?<=\w[^aeiou][dkmnpt])|(?<=ss|ll|ow|lf))e(?=s?$)", ""),
    (r"(?<=\w{3})ie$", "y"),
    (r"^v(?=[np])", "u"),
    (r"(?<=[aeio])u(?=e)", "v"),
    (r"(?<=\w{3}[aeu])ll$", "l"),
    (r"(?:(?<=[aeiou]ck|[aeiou]sh)|(?<=\w[aeiou]ch))t$", "ed"),
)
_ENDINGS = {
    "ing": "IH0 NG",
    "eth": "IH0 TH",
    "est": "IH0 S T",
    "'st": "S T",
    "èd": "IH0 D",
    "'ll": "L",
    "'ve": "V",
    "less": "L AH0 S",
    "ness": "N AH0 S",
    "ly": "L IY0",
}
_BEGINNINGS = {"un": "AH0 N", "o'er": "AO2 R", "th'": "DH"}
_HISSES = frozenset({"S", "Z", "SH", "ZH", "CH", "JH"})
_VOICELESS = frozenset({"P", "T", "K", "F", "TH", "S", "SH", "CH"})


@cache
def _slang() -> dict[str, Phones]:
    rows = files(__package__).joinpath("slang.txt").read_text("utf-8").splitlines()[1:]
    return {word: tuple(phones) for word, *phones in map(str.split, rows)}


def is_known(word: str) -> bool:
    return dictionary.is_listed(word) or word in _slang()


def is_unsayable(word: str) -> bool:
    """Say whether letters can only be spelled out, as in gpu and html."""
    return not re.search("[aeiouy]", word) or (
        len(word) <= 4 and word.isalpha() and not _SAYABLE_START.match(word)
    )


@lru_cache(maxsize=20_000)
def pronounce(key: str) -> tuple[Phones, ...]:
    """Give every way to say a word, in the dictionary's order; each has a vowel."""
    found = (
        _looked_up(key) or next((way for way in _derivations(key) if way), []) or [_guessed(key)]
    )
    return tuple(dict.fromkeys(found))


def _run_together(words: Iterable[str]) -> Phones:
    """Say several words as one."""
    return tuple(phone for word in words for phone in pronounce(word)[0])


def _looked_up(word: str) -> list[Phones]:
    listed = [phones for phones in dictionary.entries(word) if any(map(is_vowel, phones))]
    return listed or ([_slang()[word]] if word in _slang() else [])


def _derivations(key: str) -> Iterator[list[Phones]]:
    """Try each way in which the word might be made of known ones, surest first."""
    if re.fullmatch(numerals.NUMERAL, key):
        yield [_run_together(numerals.say(key))]
    if re.search(r"\d", key):
        yield [_run_together(re.findall(r"\d+|[a-z]+", key))]
    if key.endswith("'s") and len(key) > 2:
        yield [with_s(phones) for phones in pronounce(key[:-2])]
    if "." in key:
        yield [_spelled(key)]
    if key.startswith("'"):
        yield [phones[phones[0] == "HH" :] for phones in _looked_up("h" + key[1:])]
    if key.endswith("in"):
        full = _looked_up(key + "g")
        if not full and not re.search("[aeiou]in$", key):
            full = _with_ending(key[:-2], "IH0 NG")
        yield [(*phones[:-1], "N") for phones in full]
    yield _looked_up(key + "'")
    for spelling, listed in _RESPELLINGS:
        yield _looked_up(re.sub(spelling, listed, key))
    if key.endswith("s"):
        yield [with_s(phones) for phones in _looked_up(key[:-1]) if len(key) > 3]
    if past := re.fullmatch("(.+)['e]d", key):
        yield _looked_up(past[1] + "ed") or [_past(phones) for phones in _stem(past[1])]
    for ending, said in _ENDINGS.items():
        if key.endswith(ending):
            yield _with_ending(key.removesuffix(ending), said)
    for beginning, said in _BEGINNINGS.items():
        if key.startswith(beginning) and len(rest := key.removeprefix(beginning)) > 3:
            yield [(*said.split(), *phones) for phones in _looked_up(rest)]
    if "'" in key.strip("'"):
        for vowel in "eoia":
            yield [_elided(phones) for phones in _looked_up(key.replace("'", vowel))]
    if key.endswith("s") and is_unsayable(key[:-1]) and re.search("[aeiou]", key):
        yield [with_s(_spelled(key[:-1]))]


def _stem(stem: str) -> list[Phones]:
    """Find the word under an ending: vib(e), stan(n), happ(y)."""
    if len(stem) < 3:
        return []
    spellings = [stem + "e", stem] if re.search("[^aeiou][aeiou][^aeiouwxy]$", stem) else [stem]
    spellings += [stem + "e", re.sub(r"(.)\1$", r"\1", stem), re.sub("i$", "y", stem)]
    return next(filter(None, map(_looked_up, spellings)), [])


def _with_ending(stem: str, ending: str) -> list[Phones]:
    said = tuple(ending.split())
    stems = (not is_vowel(said[0]) and len(stem) > 2 and _looked_up(stem)) or _stem(stem)
    return [phones + said[phones[-1] == said[0] :] for phones in stems]


def with_s(phones: Phones) -> Phones:
    if phones[-1] in _HISSES:
        return (*phones, "IH0", "Z")
    return (*phones, "S" if phones[-1] in _VOICELESS else "Z")


def _past(phones: Phones) -> Phones:
    if phones[-1] in ("T", "D"):
        return (*phones, "IH0", "D")
    return (*phones, "T" if phones[-1] in _VOICELESS else "D")


def _elided(phones: Phones) -> Phones:
    """Drop the syllable that an apostrophe stands for, as in wand'ring and pow'r."""
    stressed = False
    for at, phone in enumerate(phones):
        if stressed and phone in ("ER0", "AH0", "IH0"):
            return (*phones[:at], *["R"] * (phone == "ER0"), *phones[at + 1 :])
        stressed = stressed or phone.endswith("1")
    return phones


def _spelled(word: str) -> Phones:
    *first, last = [dictionary.entries(f"{each}.")[0] for each in re.findall("[a-z]", word) or "a"]
    return (*(phone.replace("1", "2") for phones in first for phone in phones), *last)


def _guessed(key: str) -> Phones:
    from rapback.engine.sound.english.guesser import guesser

    letters = re.sub("[^a-z]", "", key.replace("é", "ay").replace("è", "e"))
    phones = () if is_unsayable(letters) else guesser().guess(letters)
    return phones if any(map(is_vowel, phones)) else _spelled(letters)
