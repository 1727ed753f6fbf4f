"""Measuring writers' verses side by side, with no judge."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean, median

from rapback.engine.corpus.lyrics import Lyrics, Words, mark_of, words_of
from rapback.engine.evaluation.ngrams import Ngrams
from rapback.engine.hearing.analysis import analyse
from rapback.engine.schemas.base import LanguageCode
from rapback.engine.schemas.forms import Meter
from rapback.engine.sound.languages import get_language
from rapback.engine.writing.form import LOOSE_SPREAD, Form
from rapback.engine.writing.verifier import syllables, verify


@dataclass
class Entrant:
    name: str
    language: LanguageCode = "en"
    verses: list[list[str]] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    """The cause for each verse that it couldn't write. They count as keeping nothing."""

    def words(self) -> list[Words]:
        return [words_of(line, self.language) for verse in self.verses for line in verse]


@dataclass(frozen=True)
class Row:
    name: str
    verses: int
    perplexity: float | None
    scheme_kept: float | None
    meter_kept: float | None
    syllables: float | None
    rhyme_density: float | None
    novelty: float | None
    variety: float | None
    repeats: float | None
    seconds: float | None


def compare(
    entrants: Sequence[Entrant], scheme: str, meter: Meter, corpus: Lyrics | None, order: int
) -> list[Row]:
    model = None
    if corpus:
        scored = (line for entrant in entrants for line in entrant.words())
        model = Ngrams((line.words for line in corpus.lines), order, scored)
    return [_row(entrant, scheme, meter, corpus, model) for entrant in entrants]


def _row(
    entrant: Entrant, scheme: str, meter: Meter, corpus: Lyrics | None, model: Ngrams | None
) -> Row:
    language, lines = get_language(entrant.language), entrant.words()
    whole = [verse for verse in entrant.verses if len(verse) == len(scheme)]
    failed = [False] * len(entrant.failures)
    heard = [analyse("\n".join(verse), language) for verse in entrant.verses]
    pairs = [pair for line in lines for pair in pairwise(line)]
    form = Form(language, scheme, meter)
    perplexity = novelty = None
    if corpus and model and lines and corpus.language == entrant.language:
        perplexity = round(model.perplexity(lines), 1)
        novelty = _mean(mark_of(line, corpus.language) not in corpus.heard for line in lines)
    return Row(
        entrant.name,
        len(entrant.verses),
        perplexity,
        _mean([*(keeps_scheme(form, verse) for verse in whole), *failed]),
        _mean([*(keeps_meter(form, verse) for verse in whole), *failed]),
        _mean(line.syllables for analysis in heard for line in analysis.lines),
        _mean(analysis.rhyme_density for analysis in heard),
        novelty,
        round(len(set(pairs)) / len(pairs), 3) if pairs else None,
        _mean(one == other for one, other in pairs),
        round(median(entrant.seconds), 3) if entrant.seconds else None,
    )


def keeps_scheme(form: Form, verse: list[str]) -> bool:
    # As a user's own lines, which must rhyme but need not scan.
    return not verify(Form(form.language, form.scheme, given=dict(enumerate(verse))), verse).faults


def keeps_meter(form: Form, verse: list[str]) -> bool:
    verdicts = [verify(Form(form.language, "A", form.meter), [line]) for line in verse]
    if any(verdict.faults for verdict in verdicts):
        return False
    counts = [syllables(verdict.readings[0]) for verdict in verdicts]
    return max(counts) - min(counts) <= LOOSE_SPREAD


def _mean(values: Iterable[float]) -> float | None:
    return round(fmean(listed), 3) if (listed := list(values)) else None
