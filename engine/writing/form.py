"""The form that a verse must keep."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from rapback.engine.schemas.forms import Meter
from rapback.engine.sound.language import Language, Sound

FLOW_SPREAD = 2
"""In flow, the most syllables by which two lines of a stanza may differ."""
LOOSE_SPREAD = 3
"""The same, for verse that rapback learns from or measures, and makes no promise of."""

T = TypeVar("T")
Rhyme = tuple[int, str]
"""A stanza's number and a letter: each stanza has rhymes of its own."""


@dataclass(frozen=True)
class Form:
    language: Language
    scheme: str
    meter: Meter = field(default_factory=Meter)
    stanzas: int = 1
    given: Mapping[int, str] = field(default_factory=dict)
    """The user's own lines, by position from 0. They keep the scheme, but need not scan."""
    length: int | None = None
    """In flow, the syllables of the line that the verse must match, give or take one."""
    challenge: str | None = None
    """A line that the first line must rhyme with."""
    near: frozenset[Rhyme] = frozenset()
    """Rhymes that the user's own lines have made only near."""
    ends: Mapping[int, Sound] = field(default_factory=dict)
    """How the user's lines must end to rhyme with each other, as "again" does with "rain"."""
    spread: int = FLOW_SPREAD

    @property
    def size(self) -> int:
        return len(self.scheme) * self.stanzas

    def rhyme(self, at: int) -> Rhyme:
        stanza, line = divmod(at, len(self.scheme))
        return stanza, self.scheme[line]

    def stanza(self, at: int) -> range:
        """The positions of the stanza that holds a line."""
        first = at - at % len(self.scheme)
        return range(first, first + len(self.scheme))

    def spans(self) -> list[range]:
        """The positions of each stanza."""
        return [self.stanza(first) for first in range(0, self.size, len(self.scheme))]

    def alone(self, span: range) -> "Form":
        """The form of one stanza, as if it were the whole verse."""
        number = self.rhyme(span.start)[0]
        return replace(
            self,
            stanzas=1,
            given=within(span, self.given),
            challenge=None if number else self.challenge,
            near=frozenset((0, letter) for stanza, letter in self.near if stanza == number),
            ends=within(span, self.ends),
        )

    def keys(self, line: str) -> list[str]:
        return [word.key for word in self.language.words(line)]


def within(span: range, by_line: Mapping[int, T]) -> dict[int, T]:
    """Take one stanza's share, counted from its first line."""
    return {at - span.start: each for at, each in by_line.items() if at in span}


def scans(stress: str, pattern: str, at: int) -> bool:
    """Say whether a word may start at a syllable: only a longer word's main stress is fixed.

    >>> scans("10", "0101", 1), scans("10", "0101", 0), scans("1", "0101", 0)
    (True, False, True)
    """
    slots = pattern[at : at + len(stress)]
    if len(slots) < len(stress):
        return False
    mains = [slot for mark, slot in zip(stress, slots, strict=True) if mark == "1"]
    return len(stress) == 1 or "0" not in mains
