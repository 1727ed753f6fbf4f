"""A voice's search settings. Rewards are in nats, like log-probabilities."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rapback.engine.writing.brief import Brief
from rapback.engine.writing.draft import Likelihood, Taste


class Breadth(NamedTuple):
    width: int
    """Hypotheses in a step."""
    endings: int
    """Announced endings that are written towards."""
    shortlist: int
    """Finished lines that are read again and scored."""
    drafts: int
    """Drafts that go on to the next line."""
    stock: int = 0
    """Hypotheses in a step that gathers loose bars."""


@dataclass(frozen=True)
class Craft:
    """How a voice writes."""

    header: Callable[[Brief, str, int, str], str]
    """Takes the brief, the scheme, the syllables in a line and the meter's pattern."""
    taste: Taste = field(default_factory=Likelihood)
    is_copy: Callable[[Sequence[str]], bool] = lambda keys: False
    """Whether a line, as keys, is in the training text."""
    announced: bool = True
    """Whether to try choosing a rhyme word before its line, which a model must be trained for."""
    unannounced: bool = False
    """Whether to try meeting a rhyme word at the end of a line. Each way finds other lines."""
    stocks: Callable[[Brief], bool] = lambda brief: False
    """Whether to draw on a stock of loose bars, which a model must be trained for."""
    strangers: Callable[[Sequence[Sequence[str]]], frozenset[str]] = lambda lines: frozenset()
    """The words that the lines so far, as keys, rule out for the rest."""
    forced: float = -22.0
    """What the best line written to a rhyme tends to score. A stocked bar must beat it."""
    length: int = 10
    """Syllables in a natural line."""
    first_noise: float = 0.6
    noise: float = 0.25
    """How much luck shakes the beam: in the first line written, and after it."""
    flair: Callable[[str | None, Sequence[str], str], float] = lambda style, before, key: 0.0
    """Reward for a word, given the style and the words before it."""
    ending_weight: float = 0.0
    """How much more than the others a rhyme word's log-probability counts in the shortlist."""
    freshness: float = 0.0
    """Charge for ending on a word that the training text wears out."""
    promise_weight: float = 0.5
    """Reward for opening a rhyme that has many natural answers."""
    nearness_weight: float = 6.0
    depth_weight: float = 0.7
    """Reward for each further syllable whose vowel a rhyme word shares with its partner."""
