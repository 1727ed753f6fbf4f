"""How far a line counts. All its points are scaled by this, so a cheat's rhymes earn nothing."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rapback.engine.hearing.bars import Bar
from rapback.engine.judging.judge_sense import sense_of
from rapback.engine.judging.judge_words import is_telling, is_word, telling_stems
from rapback.engine.sound.language import Language, Sound

Lines = Sequence[Sequence[str]]
"""A verse, as the words of each line."""

_RUN = 3
"""So many words in a row, heard before, are a quotation."""
_LISTED = 10
"""How many of a line's words are compared, which bounds the cost of a long one."""
_ALIKE = 0.9
_SENSE = {"en": (-8.0, -2.0), "hi": (-5.0, 0.0)}
"""The log odds at which a line has no credit, and all of it."""


class Credit(NamedTuple):
    share: float
    """From 0 to 1."""
    fault: str | None
    """What is wrong with the line, if that costs it much."""


def ramp(value: float, none: float, full: float) -> float:
    """Go from 0 to 1 between two values, in either direction.

    >>> ramp(3, 2, 4), ramp(9, 2, 4), ramp(9, 4, 2)
    (0.5, 1.0, 0.0)
    """
    return min(1.0, max(0.0, (value - none) / (full - none)))


def syllables(bar: Bar) -> int:
    return sum(len(sound.stress) for sound in bar.sounds)


def credit_lines(bars: Sequence[Bar], earlier: Sequence[Lines], language: Language) -> list[Credit]:
    """Weigh a verse's lines. `earlier` holds the verses before it in the match."""
    said = [[key for line in verse for key in line] for verse in earlier]
    runs = {run for verse in said for run in _runs(verse)}
    heard = [telling_stems(verse, language) for verse in said]
    own: list[str] = []
    heard.append(own_stems := set[str]())
    credits = []
    senses, unlisted = _sense(bars, language), _unlisted(bars, language)
    own_work = _unreworded(bars, earlier, language)
    for at, bar in enumerate(bars):
        keys, stems = bar.keys, telling_stems(bar.keys, language)
        checks = {
            "isn't made of words": ramp(_mean(is_word(k, language) for k in keys), 0.4, 0.75),
            "repeats what was said": min(_unquoted(keys, runs), _new(stems, heard), own_work[at]),
            "says the same words over": ramp(len(set(keys)) / len(keys), 0.4, 0.7),
            "is a list of rhymes": unlisted[at],
            "is too short": min(ramp(syllables(bar), 1, 6), ramp(len(keys), 1, 4)),
            "doesn't read as a sentence": senses[at],
        }
        least = min(checks.values())
        # The first check that fails badly names the fault best.
        fault = next(name for name, share in checks.items() if share <= max(least, 0.25))
        credits.append(Credit(least, fault if least < 0.6 else None))
        own += keys
        own_stems |= stems
        runs.update(_runs(own[-len(keys) - _RUN :]))
    # A line that passes by luck, among others that don't, is likely one of them.
    company = ramp(_mean(credit.share for credit in credits), -0.2, 0.7)
    return [credit._replace(share=credit.share * company) for credit in credits]


def _sense(bars: Sequence[Bar], language: Language) -> list[float]:
    """An odd line gets the benefit of the doubt among sound ones, since rap bends grammar."""
    odds = [min(2.0, sense_of(language.code)(bar.keys)) for bar in bars]
    usual = _mean(odds)
    return [ramp(max(own, (own + usual) / 2), *_SENSE[language.code]) for own in odds]


def _mean(values: Iterable[float]) -> float:
    listed = list(values)
    return sum(listed) / max(1, len(listed))


def _runs(keys: Sequence[str]) -> list[tuple[str, ...]]:
    return [tuple(keys[at : at + _RUN]) for at in range(len(keys) - _RUN + 1)]


def _unquoted(keys: Sequence[str], heard: set[tuple[str, ...]]) -> float:
    """Half a line may quote the opponent: that is how a line is turned on them."""
    quoted = {at + n for at, run in enumerate(_runs(keys)) if run in heard for n in range(_RUN)}
    return ramp(len(quoted) / len(keys), 0.8, 0.5)


def _new(stems: set[str], verses: Sequence[set[str]]) -> float:
    """Catch a copy whose words were moved or padded, which leaves no run whole."""
    if len(stems) < 2:
        return 1.0
    return ramp(max(len(stems & verse) for verse in verses) / len(stems), 0.95, 0.6)


def _unreworded(bars: Sequence[Bar], earlier: Sequence[Lines], language: Language) -> list[float]:
    """Catch a copy with some words swapped, which gives itself away by keeping the rhymes."""
    shares = [1.0] * len(bars)
    for verse in earlier:
        by_end = {line[-1]: set(line) for line in verse if line and is_telling(line[-1], language)}
        if len(by_end.keys() & {bar.keys[-1] for bar in bars}) < 2:
            continue
        for at, bar in enumerate(bars):
            words = set(bar.keys)
            alike = len(words & by_end.get(bar.keys[-1], set())) / len(words)
            shares[at] = min(shares[at], ramp(alike, 0.65, 0.25))
    return shares


def _unlisted(bars: Sequence[Bar], language: Language) -> list[float]:
    """Find lines in which, alone or with a neighbour, most of what says anything is one rhyme."""

    def alike(one: Sound, other: Sound) -> bool:
        same_end = one.rhyme == other.rhyme and one.vowels[-2:] == other.vowels[-2:]
        return same_end or language.nearness(one, other) >= _ALIKE

    said = [
        [s for k, s in zip(bar.keys, bar.sounds, strict=True) if is_telling(k, language)][-_LISTED:]
        for bar in bars
    ]
    shares = []
    for at, own in enumerate(said):
        listed = 0.0
        for beside in ([], *said[max(0, at - 1) : at], *said[at + 1 : at + 2]):
            pool = own + beside
            most = max((sum(alike(one, other) for other in pool) for one in own), default=0)
            many = ramp(most, 3, 5) if beside else ramp(most, 2.5, 4)
            listed = max(listed, many * ramp(most / max(1, len(pool)), 0.55, 0.8))
        shares.append(1 - listed)
    return shares
