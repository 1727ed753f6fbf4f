"""Cutting someone's lyrics into the short, mannerly passages that a default model is tuned on."""

from collections.abc import Iterator
from itertools import groupby
from random import Random

from rapback.engine.corpus.lyrics import Line
from rapback.engine.judging import manners
from rapback.engine.recipes import Job
from rapback.engine.schemas.errors import BadRequestError

Passage = list[Line]

_LONGEST_LINE = 20
_FEWEST = 4
_HELD_OUT, _MOST_HELD_OUT = 10, 48


def passages(job: Job, most: int) -> tuple[list[Passage], list[Passage]]:
    """Give those to learn, and one in ten to validate on."""
    stanzas = job.lyrics.stanzas
    if all(len(stanza) == 1 for stanza in stanzas):
        stanzas = [job.lyrics.lines]
    found: list[Passage] = []
    for stanza in Random(0).sample(stanzas, len(stanzas)):
        found += _cut(stanza)
        if len(found) >= most:
            break
    if len(found) < _FEWEST:
        raise BadRequestError(
            f"Only {len(found)} passages are left without the lines that the bot wouldn't post "
            f"and those of over {_LONGEST_LINE} words. Give it more lyrics, a line a row."
        )
    found = Random(0).sample(found, min(most, len(found)))
    held = min(_MOST_HELD_OUT, max(1, len(found) // _HELD_OUT))
    job.report(f"{len(found) - held:,} passages to learn, and {held} to validate on.")
    return found[held:], found[:held]


def _cut(stanza: list[Line]) -> Iterator[Passage]:
    """Take up to four lines at a time, between those that are left out."""
    for is_learnt, group in groupby(stanza, _is_learnt):
        run = list(group)
        if is_learnt:
            yield from (run[at : at + 4] for at in range(0, len(run) - 1, 4))


def _is_learnt(line: Line) -> bool:
    return len(line.words) <= _LONGEST_LINE and manners.bleep(line.text) == line.text
