"""Find rhymes for a word or phrase, common words first."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from rapback.engine.hearing.bars import read_bars
from rapback.engine.hearing.matches import foot
from rapback.engine.schemas.errors import BadRequestError
from rapback.engine.schemas.rhymes import Rhymes
from rapback.engine.sound.language import HEARD_AS_RHYME, Language, Sound

_SHORTLIST = 60
"""Near rhymes are many, so only this many of the nearest compete on how common they are."""
_LEADERS = 10
"""Weak words such as `to` are the commonest of all, so they wait behind this many others."""


class Entry(NamedTuple):
    rank: int
    word: str
    sound: Sound


@lru_cache(maxsize=4)
def _index(language: Language) -> dict[str, list[Entry]]:
    index = defaultdict(list)
    vocabulary = language.vocabulary()
    for rank, word in enumerate(vocabulary):
        # A weak form, such as `fer` for `for`, is no way to end a line.
        usual, *others = language.sounds(word)
        for sound in (usual, *(other for other in others if other.stress.strip("0"))):
            # `Won` is a common word, but not when it rhymes with `on`.
            entry = Entry(rank if sound == usual else rank + len(vocabulary), word, sound)
            for heading in {sound.rhyme, *_headings(sound)}:
                index[heading].append(entry)
    return index


def _headings(sound: Sound) -> set[str]:
    """Name the stressed vowels at which a rhyme can start, with how far from the end they are."""
    return {f"{sound.vowels[-depth]} {depth}" for depth in (foot(sound), _main_foot(sound))}


def _main_foot(sound: Sound) -> int:
    return len(sound.stress) - sound.stress.rfind("1") if "1" in sound.stress else 1


def _echoes(one: Sound, other: Sound) -> bool:
    """Say whether two words only repeat a sound. Tomorrow and borrow rhyme before they do."""
    depth = _main_foot(one)
    rhyme_earlier = depth > foot(one) and one.vowels[-depth:] == other.vowels[-depth:]
    return one.phones == other.phones != "" or (
        (one.rhyme, one.onset) == (other.rhyme, other.onset) and not rhyme_earlier
    )


def suggest(
    phrase: str, language: Language, plain: Language, allowed: Callable[[str], bool], limit: int
) -> Rhymes:
    """List rhymes for `phrase` as `language` says it, from the vocabulary of `plain`."""
    if not (bars := read_bars([phrase], language)):
        raise BadRequestError("Give a word to rhyme with, in letters or digits.")
    bar = bars[0]
    end, sounds = bar.ending(language, bar.last), bar.sounds[: bar.last + 1]
    leans = bar.last > 0 and language.is_weak(bar.keys[bar.last])
    stress = "".join(sound.stress for sound in sounds)
    whole = end._replace(
        stress=stress[:-1] + "0" if leans else stress,
        vowels=tuple(vowel for sound in sounds for vowel in sound.vowels),
    )
    headings = _headings(whole) | (set() if leans else {end.rhyme})
    nearness = {
        entry: near
        for heading in headings
        for entry in _index(plain).get(heading, ())
        if (near := language.nearness(end, entry.sound)) >= HEARD_AS_RHYME
    }
    # Write is no rhyme for right, nor is believe for leave.
    echoes = {bar.keys[bar.last]} | {
        word for _, word, sound in nearness if _echoes(sounds[-1], sound)
    }

    def commonest(entries: Iterable[Entry], shortlist: int | None = None) -> list[str]:
        nearest = sorted(entries, key=lambda entry: (-nearness[entry], entry.rank))
        fresh = (entry for entry in nearest if entry.word not in echoes and allowed(entry.word))
        chosen = sorted(islice(fresh, shortlist and max(shortlist, limit)))
        words = [entry.word for entry in chosen]
        leaders = [word for word in words if not plain.is_weak(word)][:_LEADERS]
        return list(dict.fromkeys(leaders + words))[:limit]

    perfect = {entry.word for entry, near in nearness.items() if near == 1}
    depth = max(2, _main_foot(whole))
    in_step = (e for e in nearness if e.sound.vowels[-depth:] == whole.vowels[-depth:])
    return Rhymes(
        word=phrase,
        language=language.code,
        perfect=commonest(entry for entry, near in nearness.items() if near == 1),
        slant=commonest((entry for entry in nearness if entry.word not in perfect), _SHORTLIST),
        multi=commonest(in_step, 1) if len(whole.vowels) > 1 else [],
    )
