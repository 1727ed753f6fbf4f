"""Rhyme buckets, after Bollyrics (Jain et al., 2020), and how well two words in one rhyme."""

from rapback.engine.sound.hindi.phones import VOWELS, Phones
from rapback.engine.sound.language import HEARD_AS_RHYME, Sound

PAPER_BUCKETS = {
    **{"ए": "e ai", "अ/आ": "a aa", "उ/ऊ": "u w", "इ/ई": "i y", "द": "d dh", "क": "k kh", "ह": "h"},
    **{"र": "r", "म": "m", "त": "t th", "ल": "l", "ब": "b bh", "प": "p"},
}
SOUND_BUCKETS = {
    **{"ओ": "o au", "न": "n", "स": "s", "श": "sh", "ज": "j jh z", "ग": "g gh", "च": "ch"},
    **{"व": "v", "फ": "f"},
}
_BUCKET_OF = {
    phone: bucket
    for bucket, phones in (PAPER_BUCKETS | SOUND_BUCKETS).items()
    for phone in phones.split()
}
_LIGHT = frozenset({"a", "i", "u"})


def bucket_of(phones: Phones) -> str:
    return _BUCKET_OF[phones[-1]]


def sound_of(phones: Phones) -> Sound:
    """The onset is the whole word, so that nothing but the word itself fails to rhyme with it."""
    nuclei = [at for at, phone in enumerate(phones) if phone in VOWELS]
    weights = [
        (phones[at] not in _LIGHT and at < len(phones) - 1) + (following - at > 2)
        for at, following in zip(nuclei, [*nuclei[1:], len(phones) + 1], strict=True)
    ]
    # The heaviest syllable takes the stress; of equals, the latest that is not the last.
    main = max(range(len(nuclei)), key=lambda at: (weights[at], at < len(nuclei) - 1, at))
    stress = "".join("01"[at == main] for at in range(len(nuclei)))
    return Sound(stress, bucket_of(phones), "-".join(phones), tuple(phones[at] for at in nuclei))


def nearness(one: Sound, other: Sound) -> float:
    """Grade deewana / parwana 1, and deewana / tera as only just a rhyme."""
    if one.rhyme != other.rhyme:
        return 0.3 if one.vowels[-1] == other.vowels[-1] else 0.0
    ours, theirs = _tail(one), _tail(other)
    if ours[0] in VOWELS:
        same_consonant = ours[1:2] == theirs[1:2]
        same_vowel = _blurred(one.vowels[-2:-1]) == _blurred(other.vowels[-2:-1])
        # ho / do have nothing more to share.
        both_short = len(one.vowels) == len(other.vowels) == 1
        share = 0.55 * same_consonant + (0.3 if both_short else 0.45) * same_vowel
    else:
        vowel = 1.0 if one.vowels[-1] == other.vowels[-1] else 0.0
        vowel = vowel or 0.4 * (_blurred(one.vowels[-1:]) == _blurred(other.vowels[-1:]))
        share = vowel * (1.0 if _coda(ours) == _coda(theirs) else 0.6)
    return min(1.0, HEARD_AS_RHYME + (1 - HEARD_AS_RHYME) * share)


def _tail(sound: Sound) -> list[str]:
    """List a word's phones from the end, without aspiration: saath rhymes with baat."""
    phones = reversed(sound.onset.split("-"))
    return [phone if phone in VOWELS or phone == "sh" else phone[0] for phone in phones]


def _coda(tail: list[str]) -> list[str]:
    return tail[1 : next(at for at, phone in enumerate(tail) if phone in VOWELS)]


def _blurred(vowels: tuple[str, ...]) -> list[str]:
    """Writers seldom mark a long a."""
    return ["a" if vowel == "aa" else vowel for vowel in vowels]
