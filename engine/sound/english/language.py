"""English, as the rest of the engine asks for it."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache

from pronouncing import rhyming_part

from rapback.engine.sound.english import dictionary, grammar, rhyme
from rapback.engine.sound.english.dictionary import Phones, is_vowel
from rapback.engine.sound.english.lessons import sounding_like
from rapback.engine.sound.english.pronounce import pronounce, with_s
from rapback.engine.sound.english.scansion import PHRASE, Said, scanner
from rapback.engine.sound.english.words import LONGEST_WORD, find_words
from rapback.engine.sound.language import Language, Sound, Word

# The syllable that speech may skip in funeral and melodious.
_SLURS = re.compile(r"1(?: [^AEIOU]\w?)+ (ER0|IY0|AH0 L|AH0 N) (?=(?:AH|IH|IY|ER)0)")
_SLURRED = {"ER0": "R", "IY0": "Y", "AH0 L": "L", "AH0 N": "N"}
_ONSET = re.compile(
    r"\b(?:(?:S )?[PTK](?: [RWY])?|(?:S )?[PK] L|[BGF] [LRY]|(?:D|TH|SH) R|[DG] W|S [LMNW]"
    r"|(?:M|V|HH) Y|(?!NG)\w+)$"
)
# Everyday words whose first entry in the dictionary is not how people say them.
_EVERYDAY = {"our": "AW1 R", "bae": "B EY1", "kinda": "K AY1 N D AH0", "outta": "AW1 T AH0"}
_VOCABULARY = 40_000
_SHORT_WORDS = grammar.WEAK - {"n", "o", "em"} | {"go", "no", "oh", "hi", "yo", "ox", "ax"}


def sound_of(phones: Phones) -> Sound:
    """Apply the standard for writing: the dictionary as it stands, with cot and caught merged."""
    vowels = [at for at, phone in enumerate(phones) if is_vowel(phone)]
    anchor = len(phones) - len(rhyming_part(" ".join(phones)).split())
    if not phones[anchor].endswith(("1", "2")):  # A word with no stress rhymes on its last vowel.
        anchor = vowels[-1]
    bare = [
        "AA" if phone[:2] == "AO" and phones[at + 1 : at + 2] != ("R",) else phone.rstrip("012")
        for at, phone in enumerate(phones)
    ]
    before = max((at for at in vowels if at < anchor), default=-1)
    return Sound(
        "".join(phones[at][-1] for at in vowels),
        " ".join(bare[anchor:]),
        _onset(bare[before + 1 : anchor], starts_word=before < 0),
        tuple(bare[at] for at in vowels),
        " ".join(phones),
    )


def _onset(consonants: Sequence[str], starts_word: bool) -> str:
    """Keep the consonants that open the syllable: the P of backpack, not its K."""
    run = " ".join(consonants)
    return run if starts_word else "".join(_ONSET.findall(run)[:1])


@lru_cache(maxsize=50_000)
def _sounds(key: str) -> tuple[Sound, ...]:
    return tuple(map(sound_of, pronounce(key[-LONGEST_WORD:])))


class English(Language):
    code = "en"

    def __init__(self, lessons: Mapping[str, Sound] | None = None) -> None:
        self._lessons = dict(lessons or {})

    def words(self, line: str) -> list[Word]:
        return find_words(line)

    def sounds(self, key: str) -> tuple[Sound, ...]:
        if self._lessons:
            name = key.replace(".", "")
            if name in self._lessons:
                return (self._lessons[name],)
            if name.endswith("'s") and (owner := self._lessons.get(name[:-2])):
                return (sound_of(with_s(tuple(owner.phones.split()))),)
        return _sounds(key)

    def in_dictionary(self, key: str) -> bool:
        return dictionary.is_listed(key)

    def is_heteronym(self, key: str) -> bool:
        return grammar.is_heteronym(key)

    def is_weak(self, key: str) -> bool:
        return key in grammar.WEAK

    def nearness(self, one: Sound, other: Sound) -> float:
        if one.rhyme == other.rhyme:
            return 1.0
        return rhyme.nearness(*sorted((one.phones, other.phones)))

    def ending(self, keys: Sequence[str], sounds: Sequence[Sound]) -> Sound:
        phones: list[str] = []
        count = 0
        for key, sound in zip(reversed(keys), reversed(sounds), strict=True):
            phones.append(rhyme.weakened(sound.phones) if key in grammar.WEAK else sound.phones)
            if (count := count + len(sound.stress)) >= rhyme.TAIL:
                break
        return sounds[-1]._replace(phones=rhyme.GAP.join(reversed(phones)))

    def reading(self, keys: Sequence[str]) -> list[Sound]:
        """Choose by grammar, then by rhythm, which may slur a syllable inside the line."""
        ways = self.ways(keys)
        choices = [list(each) for each in ways]
        picks = [
            pick
            for at in range(0, len(keys), PHRASE)
            for pick in scanner().choose(choices[at : at + PHRASE])
        ]
        return [each[said[pick]] for each, said, pick in zip(ways, choices, picks, strict=True)]

    def ways(self, keys: Sequence[str]) -> list[dict[Said, Sound]]:
        """Give each word's sounds that suit its grammar, one for each rhythm that it can have."""
        found = []
        for at, key in enumerate(keys):
            sounds: Sequence[Sound] = self.sounds(key)
            if grammar.is_heteronym(key):
                sounds = grammar.fitting(keys, at, sounds)
            elif key in _EVERYDAY and key not in self._lessons:
                sounds = [sound_of(tuple(_EVERYDAY[key].split()))]
            elif len(sounds[0].stress) > 2 and at + 1 < len(keys):
                sounds = [*sounds, *_slurred(sounds[0])]
            rhythms: dict[str, Sound] = {}
            for sound in sounds:
                rhythms.setdefault(_rhythm(sound), sound)
            found.append({self._said(key, sound): sound for sound in rhythms.values()})
        return found

    def beats(self, keys: Sequence[str], sounds: Sequence[Sound]) -> str:
        words = tuple(self._said(key, sound) for key, sound in zip(keys, sounds, strict=True))
        return "".join(
            scanner().scan(words[at : at + PHRASE])[1] for at in range(0, len(words), PHRASE)
        )

    def _said(self, key: str, sound: Sound) -> Said:
        listed = self.sounds(key)
        extra = len(sound.stress) - len(listed[0].stress)
        if not extra or key in _EVERYDAY:
            return Said(key, _rhythm(sound), "usual")
        way = "longer" if extra > 0 else "shorter" if sound in listed else "slurred"
        return Said(key, _rhythm(sound), way)

    def vocabulary(self) -> Sequence[str]:
        return _common_words()

    def taught(self, sounds_like: Mapping[str, str]) -> "English":
        lessons = {}
        for typed, like in sounds_like.items():
            words, phones = find_words(typed), sounding_like(like)
            if len(words) == 1 and phones:
                lessons[words[0].key.replace(".", "")] = sound_of(phones)
        return English(self._lessons | lessons) if lessons else self


def _rhythm(sound: Sound) -> str:
    return sound.stress if len(sound.stress) > 1 else "1"


def _slurred(sound: Sound) -> list[Sound]:
    if not (slur := _SLURS.search(sound.phones)):
        return []
    phones = sound.phones[: slur.start(1)] + _SLURRED[slur[1]] + sound.phones[slur.end(1) :]
    return [sound_of(tuple(phones.split()))]


@cache
def _common_words() -> list[str]:
    from wordfreq import top_n_list

    return [
        word
        for word in top_n_list("en", _VOCABULARY)
        if dictionary.is_listed(word) and word.isalpha() and re.search("[aeiouy]", word)
        if len(word) > 2 or word in _SHORT_WORDS
    ]


@cache
def english() -> English:
    return English()
