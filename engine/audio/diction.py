"""Spell a bar in the voices' phonemes, with a vowel for each syllable that the engine hears.

The voices learned from eSpeak's British spellings, so a plain dictionary word is best given to them
that way. Names, slang, numbers, taught words and heteronyms follow the engine's own phones.
"""

import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from piper.phonemize_espeak import EspeakPhonemizer

from rapback.engine.hearing.bars import Bar
from rapback.engine.sound.english import grammar
from rapback.engine.sound.english.dictionary import is_vowel
from rapback.engine.sound.english.language import english
from rapback.engine.sound.language import Language, Sound

_MARKS = "ˈˌ"
PAUSE = ","
_ESPEAK_LOCK = threading.Lock()


def _table(pairs: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in pairs.split())


_CONSONANTS = _table("CH=tʃ DH=ð G=ɡ HH=h JH=dʒ NG=ŋ R=ɹ SH=ʃ TH=θ Y=j ZH=ʒ")
_VOWELS = _table(
    "AA=ɒ AE=a AH=ʌ AH0=ə AO=ɔː AW=aʊ AY=aɪ EH=ɛ ER=ɜː ER0=ə EY=eɪ IH=ɪ IY=iː IY0=i OW=əʊ OY=ɔɪ "
    "UH=ʊ UW=uː"
)
# British spelling has no R at a syllable's end: these vowels stand for both sounds.
_BEFORE_R = _table("AA=ɑː AO=ɔː EH=eə IH=iə IY=iə UH=ʊə")
_REDUCED = _table("a=ɐ the=ðə to=tə an=ɐn and=and")
_PHONEME = re.compile(f"(?P<vowel>[{_MARKS}]?(?:a[ɪʊ]|[eɔ]ɪ|əʊ|[eiʊ]ə|[aeiouæɐɑɒɔəɛɜɪʊʌᵻ]ː?))|.")
_BREAK = re.compile(r"[,;:.!?…—–(]| - ")


@dataclass(frozen=True)
class Script:
    """A line as the voice reads it."""

    phonemes: list[str]
    """With spaces and punctuation. A vowel starts with its stress mark."""
    vowels: list[int]
    """Where each syllable's vowel is among the phonemes."""
    stress: str
    """A digit a syllable, `1` on a beat. The last beat is the rhyme."""


def write_script(bar: Bar, language: Language) -> Script:
    stress = _stresses(bar, language)
    phonemes: list[str] = []
    vowels: list[int] = []
    for at, (word, sound) in enumerate(zip(bar.words, bar.sounds, strict=True)):
        if at:
            between = bar.text[bar.words[at - 1].end : word.start]
            breaks = _BREAK.search(between) and "." not in bar.keys[at - 1]
            phonemes += [PAUSE, " "] if breaks else [" "]
        on_beat = "1" in stress[len(vowels) : len(vowels) + len(sound.stress)]
        following = bar.sounds[at + 1].phones if at + 1 < len(bar.words) else ""
        for phoneme, vowel in _say(word.key, sound, on_beat, following):
            vowels += [len(phonemes)] * vowel
            phonemes.append(phoneme)
    return Script([*phonemes, "."], vowels, stress)


def _stresses(bar: Bar, language: Language) -> str:
    """Scan the line, and make sure that it ends on its rhyme and not on an ad-lib."""
    beats = language.beats(bar.keys, bar.sounds)
    start = sum(len(sound.stress) for sound in bar.sounds[: bar.last])
    rhyme = bar.sounds[bar.last].stress
    said = beats[: start + len(rhyme)]
    # In "got it" and "shot it" the rhyme starts a word early.
    trails = language.is_weak(bar.keys[bar.last]) and "1" in said[-2:]
    if "1" not in said[start:] and not trails:
        said = said[: start + max(0, rhyme.rfind("1"))] + "1"
    return said.ljust(len(beats), "0")


def _say(key: str, sound: Sound, on_beat: bool, following: str) -> list[tuple[str, bool]]:
    """Give a word's phonemes, each with whether it is a vowel."""
    links = bool(following) and is_vowel(following.split()[0])
    usual = sound == english().sounds(key)[0]
    weak = key in grammar.WEAK and len(sound.stress) == 1
    said = _from_phones(sound.phones.split())
    if usual and key in _REDUCED and following:
        said = _split({"the": "ðɪ", "to": "tʊ"}.get(key * links, _REDUCED[key]))
    elif usual and _is_plain(key) and _count(espeaks := _espeak(key)) == _count(said):
        said = list(espeaks)
    if len(sound.stress) == 1:
        mark = "ˌ" * (on_beat and key not in _REDUCED)
        if not weak or (on_beat and not following):
            mark = "ˈ"
        said = [(mark * vowel + phoneme.lstrip(_MARKS), vowel) for phoneme, vowel in said]
    if links and said[-1][1] and re.search(r"R\d?$", sound.phones):
        said.append(("ɹ", False))
    return said


def _is_plain(key: str) -> bool:
    return (
        len(key) > 1
        and re.fullmatch(r"[a-z]+(?:'[a-z]+)?", key) is not None
        and english().in_dictionary(key)
        and not grammar.is_heteronym(key)
    )


def _count(said: Sequence[tuple[str, bool]]) -> int:
    return sum(vowel for _, vowel in said)


def _from_phones(phones: Sequence[str]) -> list[tuple[str, bool]]:
    said = []
    for at, phone in enumerate(phones):
        after = phones[at + 1 : at + 3]
        opens = bool(after) and is_vowel(after[0])
        if not is_vowel(phone):
            if phone != "R" or opens or not at or phones[at - 1][:2] not in _BEFORE_R:
                said.append((_CONSONANTS.get(phone, phone.lower()), False))
            continue
        name = phone[:2]
        vowel = _VOWELS.get(phone, _VOWELS[name])
        if after[:1] == ["R"] and (name == "AA" or not any(map(is_vowel, after))):
            vowel = _BEFORE_R.get(name, vowel)
        elif name == "AA" and (opens or not after):
            vowel = "ɑː"
        said.append(({"1": "ˈ", "2": "ˌ"}.get(phone[2], "") + vowel, True))
        said += [("ɹ", False)] * (name == "ER" and opens)
    return said


def _split(spelling: str) -> list[tuple[str, bool]]:
    return [(found[0], bool(found["vowel"])) for found in _PHONEME.finditer(spelling)]


@cache
def _phonemizer() -> EspeakPhonemizer:
    return EspeakPhonemizer()


@lru_cache(maxsize=20_000)
def _espeak(word: str) -> tuple[tuple[str, bool], ...]:
    with _ESPEAK_LOCK:
        sentences = _phonemizer().phonemize("en", word)
    return tuple(_split("".join(symbol for sentence in sentences for symbol in sentence)))
