"""A voice's search settings. Rewards are in nats, like log-probabilities."""

from collections.abc import Callable, Mapping, Sequence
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


@dataclass(frozen=True)
class Craft:
    """How a voice writes."""

    header: Callable[[Brief, str, int, str], str]
    """Takes the brief, the scheme, the syllables in a line and the meter's pattern."""
    taste: Taste = field(default_factory=Likelihood)
    is_copy: Callable[[Sequence[str]], bool] = lambda keys: False
    """Whether a line, as keys, is in the training text."""
    announces: bool = True
    """Whether the model was trained on announced endings."""
    length: int = 10
    """Syllables in a natural line."""
    first_noise: float = 0.6
    noise: float = 0.25
    """How much luck shakes the beam: in the first line written, and after it."""
    assonance: Mapping[str | None, float] = field(default_factory=dict)
    """By style, the reward for each vowel that an English word echoes."""
    promise_weight: float = 0.5
    """Reward for opening a rhyme that has many natural answers."""
    nearness_weight: float = 6.0
    depth_weight: float = 0.7
    """Reward for each further syllable whose vowel a rhyme word shares with its partner."""
