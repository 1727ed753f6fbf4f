"""Find rhymes for a word or phrase, common words first."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice

from rapback.engine.hearing.bars import read_bars
from rapback.engine.hearing.matches import SLANT, foot
from rapback.engine.schemas.errors import BadRequestError
from rapback.engine.schemas.rhymes import Rhymes
from rapback.engine.sound.language import HEARD_AS_RHYME, Language, Sound

Entry = tuple[str, Sound]


@lru_cache(maxsize=4)
def _by_vowel(language: Language) -> dict[str, list[Entry]]:
    """File each word under the vowels at which a rhyme with it can start."""
    index = defaultdict(list)
    for word in language.vocabulary():
        # A weak form, such as `fer` for `for`, is no way to end a line.
        usual, *others = language.sounds(word)
        for sound in (usual, *(other for other in others if other.stress.strip("0"))):
            for vowel in _anchors(sound):
                index[vowel].append((word, sound))
    return index


def _anchors(sound: Sound) -> set[str]:
    return {sound.vowels[-foot(sound)], sound.vowels[sound.stress.rfind("1")]}


def suggest(
    phrase: str, language: Language, plain: Language, allowed: Callable[[str], bool], limit: int
) -> Rhymes:
    """List rhymes for `phrase` as `language` says it, from the vocabulary of `plain`."""
    if not (bars := read_bars([phrase], language)):
        raise BadRequestError("Give a word to rhyme with, in letters or digits.")
    bar = bars[0]
    end = bar.ending(language, bar.last)
    sounds = bar.sounds[: bar.last + 1]
    vowels = [vowel for sound in sounds for vowel in sound.vowels]
    stress = "".join(
        "0" * len(sound.stress) if language.is_weak(key) else sound.stress
        for key, sound in zip(bar.keys, sounds, strict=False)
    )
    whole = end._replace(stress=stress, vowels=tuple(vowels))
    index = _by_vowel(plain)
    rank = {word: at for at, word in enumerate(plain.vocabulary())}
    entries = {entry for vowel in _anchors(end) | _anchors(whole) for entry in index.get(vowel, ())}
    graded = [
        (word, sound, language.nearness(end, sound))
        for word, sound in sorted(entries, key=lambda entry: (rank[entry[0]], entry))
    ]
    # Write is no rhyme for right, nor is believe for leave.
    spent = {bar.keys[bar.last]} | {
        word for word, sound, _ in graded if sound.rhyme == end.rhyme and not sound.rhymes_with(end)
    }

    def best(test: Callable[[Sound, float], bool]) -> list[str]:
        def words() -> Iterator[str]:
            given = set(spent)
            for word, sound, near in graded:
                if word not in given and test(sound, near) and allowed(word):
                    given.add(word)
                    yield word

        return list(islice(words(), limit))

    perfect = best(lambda _, near: near == 1)
    multi = best(lambda sound, near: near >= HEARD_AS_RHYME and _keeps_step(whole, sound))
    spent |= {word for word, _, near in graded if near == 1}
    slant = best(lambda _, near: near >= SLANT) or best(lambda _, near: near >= HEARD_AS_RHYME)
    return Rhymes(word=phrase, language=language.code, perfect=perfect, slant=slant, multi=multi)


def _keeps_step(one: Sound, other: Sound) -> bool:
    """Say whether the last two vowels or more are the same, a stressed one among them."""
    depth = max(2, foot(one))
    return (
        len(one.vowels) >= depth
        and one.vowels[-depth:] == other.vowels[-depth:]
        and foot(one) == foot(other)
    )
