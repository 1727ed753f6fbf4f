"""Figures in words, for Discord and the terminal alike."""

from rapback.db.evaluation.report import ENOUGH_VERSES, Figures
from rapback.db.evaluation.splits import Share


def percent(share: Share) -> str:
    return f"{share.share:.0%} ({100 * share.low:.0f}–{share.high:.0%})"


def summary(figures: Figures) -> str:
    """Give a group's figures on a line, leaving out those that rest on too few verses."""
    if not figures.enough_data:
        return f"too little data ({figures.verses} of {ENOUGH_VERSES} verses)"
    parts = []
    kappa, alpha = figures.fleiss_kappa, figures.krippendorff_alpha
    if figures.makes_sense:
        parts.append(f"{percent(figures.makes_sense)} makes sense")
        kappa, alpha = figures.sense_fleiss_kappa, figures.sense_krippendorff_alpha
    if figures.shared_verses >= ENOUGH_VERSES:
        if figures.majority:
            parts.append(f"{percent(figures.majority)} by majority")
        if kappa is not None:
            parts.append(f"kappa {kappa:.2f}")
        elif alpha is not None:
            parts.append(f"alpha {alpha:.2f}")
    return ", ".join([*parts, f"{figures.verses:,} verses"])
