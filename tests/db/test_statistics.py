import numpy as np
import pytest

from rapback.db.evaluation.report import Ratings, report
from rapback.db.evaluation.splits import Splits, first_share, fleiss_kappa, krippendorff_alpha
from rapback.db.evaluation.wording import summary
from rapback.db.intervals import wilson


def splits(counts, verses=None):
    return Splits(np.array(counts, float), np.array(verses or [1] * len(counts), float))


def test_fleiss_kappa_of_the_usual_worked_example():
    """Ten subjects, fourteen raters and five categories, as in Wikipedia's "Fleiss' kappa"."""
    table = [
        *([0, 0, 0, 0, 14], [0, 2, 6, 4, 2], [0, 0, 3, 5, 6], [0, 3, 9, 2, 0], [2, 2, 8, 1, 1]),
        *([7, 7, 0, 0, 0], [3, 2, 6, 3, 0], [2, 5, 3, 2, 2], [6, 5, 2, 1, 0], [0, 2, 2, 3, 7]),
    ]
    assert fleiss_kappa(splits(table)) == pytest.approx(0.210, abs=5e-4)


def test_krippendorffs_own_example_with_missing_data():
    """From "Computing Krippendorff's Alpha-Reliability" (2011): four observers, twelve units."""
    units = [
        "111",
        "2232",
        "3333",
        "3333",
        "2222",
        "1234",
        "4444",
        "1121",
        "2222",
        "555",
        "11",
        "3",
    ]
    table = splits([[unit.count(value) for value in "12345"] for unit in units])
    assert krippendorff_alpha(table) == pytest.approx(0.743, abs=5e-4)
    assert fleiss_kappa(table) is None


@pytest.mark.parametrize(
    ("part", "whole", "interval"),
    [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611)), (1, 29, (0.0061, 0.1718))],
)
def test_wilson_intervals_from_newcombe_1998(part, whole, interval):
    assert wilson(part / whole, whole) == pytest.approx(interval, abs=5e-5)


def test_weighted_splits_agree_with_the_libraries_on_a_row_for_every_verse():
    import krippendorff
    from statsmodels.stats import inter_rater

    rng = np.random.default_rng(0)
    for _ in range(20):
        weights = rng.integers(1, 9, 12)
        even = rng.multinomial(4, rng.dirichlet([1, 1, 1], 12))
        uneven = rng.multinomial(rng.integers(1, 8, 12), rng.dirichlet([1, 1, 1], 12))
        assert fleiss_kappa(splits(even, list(weights))) == pytest.approx(
            inter_rater.fleiss_kappa(even.repeat(weights, axis=0))
        )
        assert krippendorff_alpha(splits(uneven, list(weights))) == pytest.approx(
            krippendorff.alpha(
                value_counts=uneven.repeat(weights, axis=0), level_of_measurement="nominal"
            )
        )


def test_the_interval_covers_the_truth_though_raters_of_a_verse_agree():
    rng, covered, naive = np.random.default_rng(0), 0, 0
    for _ in range(400):
        raters = rng.integers(1, 12, 40)
        yes = rng.binomial(raters, rng.beta(0.6, 0.4, 40))
        share = first_share(splits(np.column_stack([yes, raters - yes])))
        covered += share.low <= 0.6 <= share.high
        low, high = wilson(share.share, share.out_of)
        naive += low <= 0.6 <= high
    assert 0.92 < covered / 400 < 0.98
    assert naive / 400 < 0.8


def test_the_majority_rule_needs_three_of_four():
    rows = [("a", "en", "AA", 6, 1, 2, 1), ("b", "en", "AA", 4, 0, 2, 2)]
    figures = report(Ratings.from_tallies(rows))
    assert (figures.majority.share, figures.makes_sense.share) == (0.6, 26 / 40)
    assert figures.groups["voice"]["a"].majority.share == 1
    assert summary(figures.groups["voice"]["a"]) == "too little data (6 of 10 verses)"


@pytest.mark.parametrize(
    ("rows", "note"),
    [
        ([], "Too little data: 0"),
        ([("a", "en", "AA", 50, 1, 0, 0)], "Too little data for agreement"),
        ([("a", "en", "AA", 50, 4, 0, 0)], "every rater gave the same label"),
    ],
)
def test_what_cannot_be_measured_is_said_and_left_empty(rows, note):
    figures = report(Ratings.from_tallies(rows))
    assert (figures.fleiss_kappa, figures.krippendorff_alpha) == (None, None)
    assert note in figures.notes[0]
