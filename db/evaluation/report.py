"""The papers' evaluation, overall and by voice, language and scheme."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from pydantic import BaseModel

from rapback.db.evaluation.splits import (
    Share,
    Splits,
    first_majority,
    first_share,
    fleiss_kappa,
    krippendorff_alpha,
)
from rapback.db.labels import EMOJI, POINTS

GROUPINGS = ("voice", "language", "scheme")
ENOUGH_VERSES = 10


@dataclass(frozen=True)
class Ratings:
    """What a report is made from."""

    labels: Sequence[str]
    sensible: Collection[str] | None
    """The labels that say that a verse makes sense, if that is known."""
    rows: Sequence[Sequence[Any]]
    """A value for each of `GROUPINGS`, a number of verses, and a count for each label."""
    notes: list[str] = field(default_factory=list)

    @classmethod
    def from_tallies(cls, rows: Sequence[Sequence[Any]]) -> Self:
        return cls(list(EMOJI), {label for label, points in POINTS.items() if points}, rows)


class Figures(BaseModel):
    verses: int
    shared_verses: int
    """Those with two or more raters, on which majority and agreement rest."""
    verdicts: int
    enough_data: bool
    labels: dict[str, int]
    makes_sense: Share | None
    majority: Share | None
    fleiss_kappa: float | None
    krippendorff_alpha: float | None
    sense_fleiss_kappa: float | None
    """On the one question of sense, where the plain measures tell every label apart."""
    sense_krippendorff_alpha: float | None
    notes: list[str]


class Report(Figures):
    groups: dict[str, dict[str, Figures]]


def report(ratings: Ratings, most_groups: int | None = None) -> Report:
    """Work out the figures. Groups come largest first."""
    table = np.array(ratings.rows, dtype=object).reshape(
        -1, len(GROUPINGS) + 1 + len(ratings.labels)
    )
    numbers = table[:, len(GROUPINGS) :].astype(float)
    splits = Splits(numbers[:, 1:], numbers[:, 0])
    groups = {}
    for grouping, column in zip(GROUPINGS, table.T, strict=False):
        codes = {name: code for code, name in enumerate(set(column))}
        members = np.array([codes[name] for name in column], dtype=int)
        sizes = np.bincount(members, splits.verses)
        order = sorted((-sizes[code], name) for name, code in codes.items() if name)
        groups[grouping] = {
            name: _figures(ratings, splits.where(members == codes[name]))
            for _, name in order[:most_groups]
        }
    overall = _figures(ratings, splits)
    overall.notes += ratings.notes
    return Report(**dict(overall), groups=groups)


def _figures(ratings: Ratings, splits: Splits) -> Figures:
    verses, shared = int(splits.verses.sum()), int(splits.shared.verses.sum())
    totals = (splits.verses @ splits.counts).astype(int)
    sense = None
    if ratings.sensible is not None:
        sense = splits.yes_or_no(np.isin(ratings.labels, list(ratings.sensible)))
    alpha = krippendorff_alpha(splits)
    notes = []
    if verses < ENOUGH_VERSES:
        notes.append(f"Too little data: {verses} of the {ENOUGH_VERSES} rated verses needed.")
    elif shared < ENOUGH_VERSES:
        notes.append(
            f"Too little data for agreement and majority: {shared} of the {ENOUGH_VERSES} "
            "verses needed with two or more raters."
        )
    elif alpha is None:
        notes.append("Agreement is undefined, since every rater gave the same label.")
    if not splits.is_even():
        notes.append("Raters are uneven, so Krippendorff's alpha stands in for Fleiss' kappa.")
    return Figures(
        verses=verses,
        shared_verses=shared,
        verdicts=int(totals.sum()),
        enough_data=verses >= ENOUGH_VERSES,
        labels={label: int(n) for label, n in zip(ratings.labels, totals, strict=True) if n},
        makes_sense=first_share(sense) if sense else None,
        majority=first_majority(sense) if sense else None,
        fleiss_kappa=fleiss_kappa(splits),
        krippendorff_alpha=alpha,
        sense_fleiss_kappa=fleiss_kappa(sense) if sense else None,
        sense_krippendorff_alpha=krippendorff_alpha(sense) if sense else None,
        notes=notes,
    )
