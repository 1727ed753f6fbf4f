"""The words that a voice may write, as arrays that the search can mask."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from itertools import chain
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from tokenizers import Tokenizer

from rapback.engine.sound.language import Language, Sound
from rapback.engine.writing.form import scans
from rapback.engine.writing.sheet import CLOSE, COMMA, NEWLINE, OPEN

Mask = NDArray[np.bool_]
"""A truth for each entry of a lexicon."""
Ids = NDArray[np.intp]
T = TypeVar("T", bound=np.generic)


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


class Branch(NamedTuple):
    """What some tokens spell."""

    word: int | None
    longer: Ids
    """The words that they only begin."""
    tokens: Ids
    """The next token of each of those."""


def _number(numbers: dict[str, int], labels: Iterable[str]) -> Ids:
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels], np.intp)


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
        self.entries: list[Entry] = []
        self.by_key: dict[str, int] = {}
        self._stress_ids: dict[str, int] = {}
        self._rhyme_ids: dict[str, int] = {}
        self._onset_ids: dict[str, int] = {}
        self.first_tokens = self._keys = self._stresses = np.zeros(0, np.intp)
        self.rhymes = self.onsets = np.zeros(0, np.intp)
        self.one_token = self.steady = np.zeros(0, bool)
        self.syllables, self.endings = np.zeros(0, np.int16), np.zeros(0)
        self._branches: dict[tuple[int, ...], Branch] = {}
        self._parent: Lexicon | None = None
        self._own: frozenset[int] = frozenset()
        """The first tokens of the words that the parent lacks."""
        self._add([*known, *self._enter(words)])
        self.newline, self.open, self.close, self.comma = (
            self.encode(mark)[-1] for mark in (NEWLINE, OPEN, CLOSE, COMMA)
        )

    def _add(self, entries: Sequence[Entry]) -> None:
        """Replace every column and change none, since a copy of a lexicon shares them."""

        def more(column: NDArray[T], cells: ArrayLike) -> NDArray[T]:
            return np.concatenate([column, np.asarray(cells, column.dtype)])

        self.by_key, self._stress_ids, self._rhyme_ids, self._onset_ids = map(
            dict, (self.by_key, self._stress_ids, self._rhyme_ids, self._onset_ids)
        )
        numbered, sounds = enumerate(entries, len(self.entries)), [one.sound for one in entries]
        self._keys = more(self._keys, [self.by_key.setdefault(one.key, at) for at, one in numbered])
        self.entries = [*self.entries, *entries]
        self.first_tokens = more(self.first_tokens, [entry.tokens[0] for entry in entries])
        self.one_token = more(self.one_token, [len(entry.tokens) == 1 for entry in entries])
        self.endings = more(self.endings, [entry.endings for entry in entries])
        self.steady = more(self.steady, [entry.steady for entry in entries])
        stresses = [sound.stress for sound in sounds]
        self._stresses = more(self._stresses, _number(self._stress_ids, stresses))
        self.syllables = more(self.syllables, list(map(len, stresses)))
        self.rhymes = more(self.rhymes, _number(self._rhyme_ids, (one.rhyme for one in sounds)))
        self.onsets = more(self.onsets, _number(self._onset_ids, map(last_sound, sounds)))

    def _enter(self, words: Mapping[str, float]) -> list[Entry]:
        encoded = self.tokenizer.encode_batch_fast([f" {word}" for word in words], False, False)
        entries, taken = [], set()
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
        if not new:
            return self
        wider = copy(self)
        wider.language = language
        entries = wider._enter(new)
        return wider.with_entries([one for one in entries if self.branch(one.tokens).word is None])

    def with_entries(self, entries: Sequence[Entry]) -> "Lexicon":
        wider = copy(self)
        wider._add(entries)
        wider._branches, wider._parent = {}, self
        wider._own = frozenset(entry.tokens[0] for entry in entries)
        return wider

    def branch(self, spelling: tuple[int, ...]) -> Branch:
        if self._parent and spelling[0] not in self._own:
            return self._parent.branch(spelling)
        if spelling not in self._branches:
            entries, depth = self.entries, len(spelling)
            if depth == 1:
                ids = np.flatnonzero(self.first_tokens == spelling[0])
            else:
                _, longer, tokens = self.branch(spelling[:-1])
                ids = longer[tokens == spelling[-1]]
            if not len(ids):  # Users' words are looked up too, and must not fill the cache.
                return Branch(None, ids, ids)
            whole = next((at for at in ids.tolist() if len(entries[at].tokens) == depth), None)
            longer = ids if whole is None else ids[ids != whole]
            tokens = np.array([entries[at].tokens[depth] for at in longer.tolist()], np.intp)
            self._branches[spelling] = Branch(whole, longer, tokens)
        return self._branches[spelling]

    def encode(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False).ids

    def having_keys(self, keys: Collection[str]) -> Mask:
        chosen = np.zeros(len(self.entries), bool)
        chosen[[self.by_key[key] for key in keys if key in self.by_key]] = True
        return chosen[self._keys]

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
