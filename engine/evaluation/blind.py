"""A blind sheet, and the scores that judges' labels add up to."""

import random
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median

from rapback.engine.evaluation.samples import Sample, read_rows
from rapback.engine.schemas.errors import BadRequestError

RUBRIC = """\
Read each verse as a Discord user who asked for it would, and give two labels.

sense: 1 if every line is grammatical and means something, no word is stuck on just to rhyme,
and the verse stays on the topic (or follows the given line, or answers the message); else 0.
fun: 1 broken, 2 flat, 3 decent, 4 would react with fire, 5 would screenshot it.
Rhyme and rap voice count here.

Answer in a text file, a row a verse: its number, sense, fun. For example: 12, 1, 3
"""
_LABEL = re.compile(r"(\d+) ([01])(?:\.0+)? ([1-5])(?:\.0+)?")


def shuffled(samples: list[Sample], seed: int) -> list[Sample]:
    return random.Random(seed).sample(samples, len(samples))


def sheet(samples: list[Sample]) -> str:
    """Lay verses out by number, with nothing that tells who wrote them."""
    verses = (f"{at}. {sample.prompt}\n{sample.text}\n" for at, sample in enumerate(samples, 1))
    return "\n".join([RUBRIC, *verses])


def read_labels(path: Path, count: int) -> list[tuple[int, int]]:
    """Read one judge's sense and fun for each verse. Titles and headers are passed over."""
    labels: dict[int, tuple[int, int]] = {}
    for number, row in read_rows(path):
        cells = re.sub(r"[\s,;|\"']+", " ", row).strip()
        if not cells[:1].isdigit():
            continue
        if not (found := _LABEL.fullmatch(cells)) or not 1 <= int(found[1]) <= count:
            raise BadRequestError(
                f"{path}, row {number}: give a verse from 1 to {count}, sense 0 or 1, fun 1 to 5."
            )
        verse, sense, fun = map(int, found.groups())
        if labels.setdefault(verse, (sense, fun)) != (sense, fun):
            raise BadRequestError(f"{path}, row {number}: verse {verse} has other labels above.")
    if missing := [verse for verse in range(1, count + 1) if verse not in labels]:
        raise BadRequestError(f"{path} has no labels for verse {missing[0]}.")
    return [labels[verse] for verse in sorted(labels)]


@dataclass(frozen=True)
class Score:
    system: str
    verses: int
    sense: float
    fun: float
    distinct_end_words: float
    commonest_opening: float
    """The share of verses that start with the commonest two words."""
    median_seconds: float | None


def score(samples: list[Sample], judges: list[list[tuple[int, int]]]) -> list[Score]:
    """Give each system the mean of all judges."""
    scores = []
    for system in sorted({sample.system for sample in samples}):
        own = {at: sample for at, sample in enumerate(samples) if sample.system == system}
        labels = [judge[at] for judge in judges for at in own]
        verses = [_words(sample.text) for sample in own.values()]
        ends = [line[-1] for verse in verses for line in verse]
        openings = Counter(tuple(verse[0][:2]) for verse in verses if verse)
        seconds = [sample.seconds for sample in own.values() if sample.seconds is not None]
        scores.append(
            Score(
                system,
                len(own),
                fmean(sense for sense, _ in labels),
                fmean(fun for _, fun in labels),
                len(set(ends)) / max(1, len(ends)),
                max(openings.values(), default=0) / len(own),
                median(seconds) if seconds else None,
            )
        )
    return scores


def _words(text: str) -> list[list[str]]:
    return [words for line in text.lower().splitlines() if (words := re.findall(r"[\w']+", line))]
