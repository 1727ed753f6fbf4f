"""What a language must say about its words. Search, verifier, analyser and judge all ask it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rapback.engine.schemas.base import LanguageCode

HEARD_AS_RHYME = 0.6
"""The nearness from which a listener can hear two line ends as a rhyme."""


class Word(NamedTuple):
    """A spoken word, and where it stands in its line. `1999` is one word."""

    key: str
    """One spelling for all the ways of typing it."""
    start: int
    end: int


class Sound(NamedTuple):
    """One way to say a word."""

    stress: str
    """A digit a syllable: 1 main stress, 2 lesser stress, 0 none."""
    rhyme: str
    """The rhyme class: in English the sound from the last stressed vowel on, in Hindi a bucket."""
    onset: str
    """What must differ between two words of one class for them to rhyme."""
    vowels: tuple[str, ...]
    """A vowel a syllable."""
    phones: str = ""
    """The whole word, for a language whose `nearness` needs more than the rhyme class."""

    def rhymes_with(self, other: "Sound") -> bool:
        """The standard for writing."""
        return self.rhyme == other.rhyme and self.onset != other.onset


class Language(ABC):
    code: LanguageCode
    refrains: frozenset[str] = frozenset()
    """Words that two lines may share at their ends, if the words before them rhyme."""

    @abstractmethod
    def words(self, line: str) -> list[Word]:
        """Find the words that a person would say aloud."""

    @abstractmethod
    def sounds(self, key: str) -> tuple[Sound, ...]:
        """Give every way to say a word, commonest first; at least one, of a syllable or more."""

    @abstractmethod
    def nearness(self, one: Sound, other: Sound) -> float:
        """Grade how well two word ends rhyme to a listener, from 0 to 1."""

    def reading(self, keys: Sequence[str]) -> list[Sound]:
        """Choose the sound of each word that fits this line."""
        return [self.sounds(key)[0] for key in keys]

    def beats(self, keys: Sequence[str], sounds: Sequence[Sound]) -> str:
        """Scan a line said with these sounds: a digit a syllable, `1` on a beat."""
        return "".join(sound.stress for sound in sounds).replace("2", "0")

    def in_dictionary(self, key: str) -> bool:
        """Say whether a word's sounds are known, and not guessed."""
        return True

    def is_weak(self, key: str) -> bool:
        """Say whether a word is too slight to carry a rhyme inside a line."""
        return key in self.refrains

    def ending(self, keys: Sequence[str], sounds: Sequence[Sound]) -> Sound:
        """Give the end of a phrase as one sound, so that `nearness` can hear across words."""
        return sounds[-1]

    def vocabulary(self) -> Sequence[str]:
        """List the words that are worth suggesting as rhymes, commonest first."""
        return ()

    def taught(self, sounds_like: Mapping[str, str]) -> "Language":
        """Give this language with a server's own words added."""
        return self
