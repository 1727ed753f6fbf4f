"""The words that a voice may write, as arrays that the search can mask."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from rapback.engine.sound.language import Language, Sound
from rapback.engine.writing.form import scans
from rapback.engine.writing.sheet import CLOSE, COMMA, NEWLINE, OPEN

Mask = NDArray[np.bool_]
"""A truth for each entry of a lexicon."""
Ids = NDArray[np.intp]


class Entry(NamedTuple):
    spelling: str
    key: str
    sound: Sound
    tokens: tuple[int, ...]
    endings: float
    """How many lines it ends in the voice's training text: under 1 if none, 0 if it never may."""
    steady: bool
    """Whether everyone counts and stresses it alike, as a strict meter needs."""


def last_sound(sound: Sound) -> str:
    """The one sound before the rhyme. Where only that is alike (top, stop), the rhyme is weak."""
    return sound.onset.rpartition(" ")[2]


def _number(labels: Sequence[str]) -> tuple[dict[str, int], Ids]:
    numbers: dict[str, int] = {}
    return numbers, np.array([numbers.setdefault(label, len(numbers)) for label in labels])


class Lexicon:
    def __init__(
        self,
        language: Language,
        tokenizer: Tokenizer,
        words: Mapping[str, float],
        known: Sequence[Entry] = (),
    ) -> None:
        """`words` gives each spelling's `endings`. An entry has one sound, its commonest."""
        self.language, self.tokenizer = language, tokenizer
        self.entries = entries = [*known, *self._enter(words, {entry.tokens for entry in known})]
        self.by_key = {entry.key: at for at, entry in reversed(list(enumerate(entries)))}
        self.first_tokens = np.array([entry.tokens[0] for entry in entries])
        self.one_token = np.array([len(entry.tokens) == 1 for entry in entries])
        self.endings = np.array([entry.endings for entry in entries])
        self.steady = np.array([entry.steady for entry in entries])
        self._stress_ids, self._stresses = _number([entry.sound.stress for entry in entries])
        self.syllables = np.array([len(stress) for stress in self._stress_ids])[self._stresses]
        self._rhyme_ids, self.rhymes = _number([entry.sound.rhyme for entry in entries])
        self._onset_ids, self.onsets = _number([last_sound(entry.sound) for entry in entries])
        self.newline, self.open, self.close, self.comma = (
            self.encode(mark)[-1] for mark in (NEWLINE, OPEN, CLOSE, COMMA)
        )

    def _enter(self, words: Mapping[str, float], taken: set[tuple[int, ...]]) -> list[Entry]:
        encoded = self.tokenizer.encode_batch_fast([f" {word}" for word in words], False, False)
        entries = []
        for (spelling, endings), encoding in zip(words.items(), encoded, strict=True):
            found, tokens = self.language.words(spelling), tuple(encoding.ids)
            if len(found) != 1 or not tokens or tokens in taken:
                continue
            taken.add(tokens)
            first, *others = self.language.sounds(found[0].key)
            steady = self.language.in_dictionary(found[0].key) and all(
                len(other.stress) > len(first.stress) or _main(other) == _main(first)
                for other in others
            )
            entries.append(Entry(spelling, found[0].key, first, tokens, endings, steady))
        return entries

    def with_words(self, spellings: Collection[str], language: Language) -> "Lexicon":
        """Add a request's own words, such as the names in its topic. They end no line."""
        new = {
            spelling: 0.0
            for spelling in spellings
            if any(word.key not in self.by_key for word in self.language.words(spelling))
        }
        return Lexicon(language, self.tokenizer, new, self.entries) if new else self

    def encode(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False).ids

    @cached_property
    def _keys(self) -> tuple[dict[str, int], Ids]:
        return _number([entry.key for entry in self.entries])

    def having_keys(self, keys: Collection[str]) -> Mask:
        return _among(*self._keys, keys)

    def having_rhymes(self, sounds: Collection[Sound]) -> Mask:
        return _among(self._rhyme_ids, self.rhymes, [sound.rhyme for sound in sounds])

    def having_onsets(self, sounds: Collection[Sound]) -> Mask:
        return _among(self._onset_ids, self.onsets, [last_sound(sound) for sound in sounds])

    def scanning(self, pattern: str, at: int | None = None) -> Mask:
        """Mask the words that may start at a syllable of a pattern, or by default may end it."""
        starts = (len(pattern) - len(stress) if at is None else at for stress in self._stress_ids)
        fits = [
            start >= 0 and scans(stress, pattern, start)
            for stress, start in zip(self._stress_ids, starts, strict=True)
        ]
        return np.array(fits)[self._stresses] & self.steady

    def tokens_of(self, ids: Sequence[int]) -> list[int]:
        return list(chain.from_iterable(self.entries[at].tokens for at in ids))


def _main(sound: Sound) -> tuple[int, int]:
    count = len(sound.stress)
    return count, sound.stress.find("1") if count > 1 else 0


def _among(numbers: dict[str, int], column: Ids, labels: Collection[str]) -> Mask:
    chosen = np.zeros(len(numbers), bool)
    chosen[[numbers[label] for label in labels if label in numbers]] = True
    return chosen[column]
