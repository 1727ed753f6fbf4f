"""Statistics over splits: how each verse's raters divided among the labels.

Verses with the same split are counted once, with a weight. That is what makes a million ratings
quick, and why the formulas are here: statsmodels and krippendorff take a row for every verse.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from rapback.db.intervals import wilson


class Share(BaseModel):
    """A share with its 95% interval."""

    share: float
    low: float
    high: float
    out_of: int

    @classmethod
    def of(cls, part: float, whole: float, effective_size: float) -> Self:
        low, high = wilson(part / whole, effective_size)
        return cls(share=part / whole, low=low, high=high, out_of=round(whole))


@dataclass(frozen=True)
class Splits:
    counts: NDArray[np.float64]
    """(splits, labels): the raters who chose each label."""
    verses: NDArray[np.float64]
    """(splits,): the verses that split that way."""

    @cached_property
    def raters(self) -> NDArray[np.float64]:
        return self.counts @ np.ones(self.counts.shape[1])

    def where(self, rows: NDArray[np.bool_]) -> "Splits":
        return Splits(self.counts[rows], self.verses[rows])

    def yes_or_no(self, yes: NDArray[np.bool_]) -> "Splits":
        """Merge the labels into two, with yes first."""
        return Splits(self.counts @ np.column_stack([yes, ~yes]), self.verses)

    @cached_property
    def shared(self) -> "Splits":
        """The verses that have raters to agree or disagree."""
        return self.where(self.raters >= 2)

    def is_even(self) -> bool:
        return len(np.unique(self.shared.raters)) <= 1


def first_share(splits: Splits) -> Share | None:
    """Give the share of verdicts with the first label.

    Verdicts on one verse lean the same way, so they are worth less than as many independent ones.
    The interval is Wilson's on the effective size that the spread between verses implies.
    """
    verses, verdicts = float(splits.verses.sum()), float(splits.verses @ splits.raters)
    if not verdicts:
        return None
    yes = float(splits.verses @ splits.counts[:, 0])
    share = yes / verdicts
    size = verses
    if verses > 1 and 0 < share < 1:
        misses = float(splits.verses @ (splits.counts[:, 0] - share * splits.raters) ** 2)
        variance = verses / (verses - 1) * misses / verdicts**2
        size = min(max(verses, share * (1 - share) / variance), verdicts) if variance else verdicts
    return Share.of(yes, verdicts, size)


def first_majority(splits: Splits) -> Share | None:
    """Give the share of verses where over half chose the first label: three or more of four."""
    shared = splits.shared
    if not (verses := shared.verses.sum()):
        return None
    passed = shared.where(2 * shared.counts[:, 0] > shared.raters)
    return Share.of(passed.verses.sum(), verses, verses)


def fleiss_kappa(splits: Splits) -> float | None:
    """Give Fleiss' kappa, which needs the same number of raters on every verse."""
    return _agreement(splits, replacing=True) if splits.is_even() else None


def krippendorff_alpha(splits: Splits) -> float | None:
    """Give Krippendorff's alpha for nominal labels."""
    return _agreement(splits, replacing=False)


def _agreement(splits: Splits, replacing: bool) -> float | None:
    """Compare the disagreement within verses with that of two verdicts drawn by chance.

    On even panels, the two measures differ only in whether the draw replaces the first verdict.
    """
    shared = splits.shared
    totals = shared.verses @ shared.counts
    if shared.verses.sum() < 2 or np.count_nonzero(totals) < 2:
        return None
    size, raters = totals.sum(), shared.raters
    unlike_pairs = raters**2 - (shared.counts**2).sum(axis=1)
    observed = shared.verses @ (unlike_pairs / (raters - 1)) / size
    expected = (size**2 - totals @ totals) / (size * (size if replacing else size - 1))
    return float(1 - observed / expected)
