"""Bollyrics (Jain et al., 2020): each line grows leftwards from a bucket's pair of ending words."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from rapback.engine.recipes import Job, Stored
from rapback.engine.recipes.drawing import DrawnVoice, Slot
from rapback.engine.recipes.words import BREAK, UNKNOWN, Tokens, Vocabulary
from rapback.engine.schemas.errors import BadRequestError
from rapback.engine.sound.hindi.rhyme import PAPER_BUCKETS
from rapback.engine.voices.folder import LINES
from rapback.engine.writing.copies import save_lines

Odds = Callable[[Sequence[int], bool], tuple[Tokens, NDArray[np.float64]]]
"""Gives the tokens that may stand left of those written, and their odds; or loosely, more."""

_ENDINGS = "endings.safetensors"
_ENDING_WORDS = 2000
_MOST_WORDS = 10
_FREE_DRAWS, _FORCED_DRAWS = 40, 60


def prepare(job: Job) -> tuple[Vocabulary, Tokens]:
    """Save what both models share, and give the songs' tokens from last to first."""
    lines = [line.words for line in job.lyrics.lines]
    words = Vocabulary.of(lines, job.options.vocabulary)
    pairs = Counter(
        tuple(words.numbers[word] for word in line[-2:])
        for line in lines
        if all(word in words.numbers and word.isalpha() for word in line[-2:])
    )
    if not pairs:
        raise BadRequestError("No line ends in two words that it knows: raise --vocabulary.")
    endings = {
        "pairs": np.array(list(pairs), np.int32),
        "uses": np.fromiter(pairs.values(), np.int32),
    }
    save_file(endings, job.out / _ENDINGS)
    words.save(job.out)
    save_lines(job.lyrics.heard, job.out / LINES)
    return words, words.encode(lines)[::-1].copy()


class BackwardsVoice(DrawnVoice):
    backwards = True

    def __init__(self, stored: Stored, words: Vocabulary, odds: Odds) -> None:
        endings = load_file(stored.folder / _ENDINGS)
        self._odds, self._pairs, self._uses = odds, endings["pairs"], endings["uses"].astype(float)
        ends = np.bincount(self._pairs[:, 1], self._uses)
        common = np.argsort(-ends, kind="stable")[: min(_ENDING_WORDS, np.count_nonzero(ends))]
        super().__init__(stored, words, {words.words[token]: ends[token] for token in common})
        self._buckets = np.array([entry.sound.rhyme for entry in self.lexicon.entries])

    def lines(self, slot: Slot) -> Iterator[str]:
        context = self.words.encode(line.keys[::-1] for line in slot.before).tolist()
        odds = self._uses * self._endings(slot)
        for draw in range(_FREE_DRAWS + _FORCED_DRAWS):
            if (pair := slot.pick(odds)) is None:
                return
            line = self._grow(context, self._pairs[pair, ::-1].tolist(), slot, draw >= _FREE_DRAWS)
            yield " ".join(self.words.words[token] for token in reversed(line))

    def _endings(self, slot: Slot) -> NDArray[np.bool_]:
        """Mask the pairs that may end a line. A new letter draws one of the paper's buckets."""
        tokens, found = self.lexicon.first_tokens, np.zeros(len(self._pairs), bool)
        for goal in slot.goals:
            words = goal.words
            if goal.partner is None and (buckets := sorted(set(self._buckets[words]))):
                papers = [bucket for bucket in buckets if bucket in PAPER_BUCKETS]
                words = words & (self._buckets == slot.chance.choice(papers or buckets))
            if goal.refrain:
                last = self._pairs[:, 1] == tokens[goal.refrain[0]]
                found |= last & np.isin(self._pairs[:, 0], tokens[words])
            else:
                found |= np.isin(self._pairs[:, 1], tokens[words])
        return found

    def _grow(self, context: list[int], line: list[int], slot: Slot, forced: bool) -> list[int]:
        """Go on to the start mark, or past ten words. If forced, go on until it is long enough."""
        count = sum(self._syllables(token, slot) for token in line)
        while count < slot.lengths.start if forced else len(line) <= _MOST_WORDS:
            tokens, odds = self._odds(context + line, forced)
            at = slot.pick(odds * (tokens > (BREAK if forced else UNKNOWN)))
            if at is None or tokens[at] == BREAK:
                break
            line.append(int(tokens[at]))
            if (count := count + self._syllables(line[-1], slot)) >= slot.lengths.stop:
                break
        return line

    def _syllables(self, token: int, slot: Slot) -> int:
        sounds, keys = slot.form.language.sounds, slot.form.keys(self.words.words[token])
        return sum(len(sounds(key)[0].stress) for key in keys) or 1
