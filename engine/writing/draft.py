"""A verse part-written, and how a voice scores it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from torch import Tensor

from rapback.engine.model.odds import Node
from rapback.engine.writing.form import Rhyme
from rapback.engine.writing.goals import Heard


@dataclass(frozen=True, eq=False)
class Draft:
    lines: Mapping[int, Heard]
    """The lines known so far, by position: the user's own, and those written."""
    node: Node
    """Where the model has read up to."""
    score: float = 0.0
    near: frozenset[Rhyme] = frozenset()

    @property
    def text(self) -> list[str]:
        return [self.lines[at].text for at in sorted(self.lines)]


@dataclass(frozen=True)
class Reading:
    """A line as the model read it cold, with no ending announced."""

    lines: Sequence[str]
    """The verse so far, this line last."""
    logprobs: Sequence[float]
    """Of each token, the line break last."""
    ending: int
    """How many of those tokens are the rhyme word and what follows it."""
    state: Tensor | None
    """[taps, hidden], at the last word."""


class Taste(Protocol):
    @property
    def taps(self) -> Sequence[int]:
        """The layers whose outputs it reads."""

    def __call__(self, readings: Sequence[Reading]) -> list[float]:
        """Score lines, in nats."""


@dataclass(frozen=True)
class Likelihood:
    """Prefer lines that the model finds natural, above all in their last word."""

    per_token: float = 0.9
    """Given back for each token, so that short lines don't win by having fewer."""
    ending_weight: float = 2.5
    taps: Sequence[int] = ()

    def __call__(self, readings: Sequence[Reading]) -> list[float]:
        return [
            sum(logprob + self.per_token for logprob in reading.logprobs)
            + self.ending_weight * sum(reading.logprobs[-reading.ending :])
            for reading in readings
        ]
