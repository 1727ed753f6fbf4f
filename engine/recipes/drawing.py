"""A voice that draws lines by chance, as both papers do, and keeps those that it may post."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, models, pre_tokenizers

from rapback.engine.corpus.lyrics import mark_of, words_of
from rapback.engine.judging import manners
from rapback.engine.recipes import Stored
from rapback.engine.recipes.words import UNKNOWN, Vocabulary
from rapback.engine.schemas.errors import ImpossibleError
from rapback.engine.sound.languages import get_language
from rapback.engine.voices.folder import LINES
from rapback.engine.writing.brief import Brief
from rapback.engine.writing.copies import TrainingLines
from rapback.engine.writing.form import FLOW_SPREAD, Form, Rhyme
from rapback.engine.writing.goals import Goal, Goals, Heard, hear
from rapback.engine.writing.lexicon import Lexicon, Mask
from rapback.engine.writing.verifier import syllables, verify
from rapback.engine.writing.voice import Voice, Written

_ATTEMPTS = 12
_USUAL_LENGTHS = range(7, 15)


@dataclass(frozen=True)
class Slot:
    """The place of a line, and what it must keep."""

    form: Form
    goals: list[Goal]
    """It must end as one of these allows."""
    lengths: range
    """In syllables."""
    before: list[Heard]
    """The lines that the model has just read."""
    allowed: Mask
    chance: np.random.Generator

    def pick(self, odds: NDArray[np.float64]) -> int | None:
        """Draw a place by its odds, unless all are nought."""
        sums = odds.cumsum()
        if not len(sums) or not sums[-1] > 0:
            return None
        return int(sums.searchsorted(self.chance.random() * sums[-1], "right"))


class DrawnVoice(Voice):
    backwards = False
    """Whether a stanza is written from its last line to its first."""
    lexicon_kind = Lexicon

    def __init__(self, stored: Stored, words: Vocabulary, endings: Mapping[str, float]) -> None:
        """`endings` holds the words that form is kept with, and how many lines each ends."""
        self.info, self.words = stored.info, words
        self._copies = TrainingLines(stored.folder / LINES)
        tokenizer = Tokenizer(models.WordLevel(words.numbers, words.words[UNKNOWN]))
        tokenizer.pre_tokenizer = pre_tokenizers.Split(" ", "removed")
        clean = {word: count for word, count in endings.items() if manners.is_clean_word(word)}
        if not clean:
            raise ImpossibleError(f"The voice {self.info.name} has no words that it may use.")
        self.lexicon = self.lexicon_kind(get_language(self.info.language), tokenizer, clean)

    @abstractmethod
    def lines(self, slot: Slot) -> Iterator[str]:
        """Draw lines for a slot, a bounded number of times."""

    def write(self, form: Form, brief: Brief) -> Written:
        blocked = [keys[0] for keys in map(form.keys, brief.blocked_words) if len(keys) == 1]
        chance, allowed = np.random.default_rng(brief.seed), ~self.lexicon.having_keys(blocked)
        lines: list[str] = []
        near: set[Rhyme] = set()
        for number, span in enumerate(form.spans()):
            stanza = form.alone(span)
            attempts = (
                self._attempt(stanza, form.size, lines, brief, allowed, chance)
                for _ in range(_ATTEMPTS)
            )
            if not (found := next(filter(None, attempts), None)):
                raise ImpossibleError(
                    f"The voice {self.info.name} found no verse in that form that I can post. "
                    "Try a shorter scheme, another meter or another voice."
                )
            lines += found[0]
            near |= {(number, letter) for _, letter in found[1]}
        notes = ("This voice keeps to no topic.",) if brief.topic else ()
        return Written(lines, self.info.name, self.info.model, frozenset(near), notes)

    def _attempt(
        self,
        form: Form,
        total: int,
        earlier: list[str],
        brief: Brief,
        allowed: Mask,
        chance: np.random.Generator,
    ) -> tuple[list[str], set[Rhyme]] | None:
        """Write one stanza, and name its near rhymes."""
        known = {at: hear(form, text, form.ends.get(at)) for at, text in form.given.items()}
        goals, near = Goals(form, self.lexicon, allowed), set[Rhyme]()
        order = range(form.size)[:: -1 if self.backwards else 1]
        for done, at in enumerate(order):
            if at in known:
                continue
            before = [known[line] for line in order[:done]]
            slot = Slot(form, goals.at(at, known), _lengths(form, known), before, allowed, chance)
            said = {*brief.said, *earlier, *(line.text for line in known.values())}
            brief.report(len(earlier) + done, total)
            for text in self.lines(slot):
                brief.report(len(earlier) + done, total)
                line = _heard(form, text[0].upper() + text[1:])
                if line.text not in said and self._is_usable(line, slot, brief):
                    known[at] = line
                    break
            else:
                return None
            if slot.goals[0].near:
                near.add(form.rhyme(at))
        lines = [known[at].text for at in range(form.size)]
        if verify(form, lines, near | form.near).faults or not _is_fit(form, lines, brief):
            return None
        return lines, near

    def _is_usable(self, line: Heard, slot: Slot, brief: Brief) -> bool:
        language = self.info.language
        return (
            syllables(line.sounds) in slot.lengths
            and mark_of(words_of(line.text, language), language) not in self._copies
            and all(map(manners.is_clean_word, line.keys))
            and manners.is_fit([line.text], brief.blocked_words)
        )


def _lengths(form: Form, known: Mapping[int, Heard]) -> range:
    if count := len(form.meter.pattern):
        return range(count, count + 1)
    if form.length:
        return range(form.length - 1, form.length + 2)
    if counts := [syllables(known[at].sounds) for at in known if at not in form.given]:
        return range(max(counts) - FLOW_SPREAD, min(counts) + FLOW_SPREAD + 1)
    return _USUAL_LENGTHS


def _heard(form: Form, text: str) -> Heard:
    keys = tuple(form.keys(text))
    return Heard(text, keys, tuple(form.language.sounds(key)[0] for key in keys))


def _is_fit(form: Form, lines: list[str], brief: Brief) -> bool:
    """Lines that pass alone can still be cruel together, or with a user's own."""
    own = [line for at, line in enumerate(lines) if at not in form.given]
    if form.given and manners.objection("\n".join(lines), brief.blocked_words):
        return False
    return all(
        manners.is_fit(own[at : at + 4], brief.blocked_words) for at in range(0, len(own), 4)
    )
