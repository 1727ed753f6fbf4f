"""A critic that hears what likelihood can't: a stuck-on rhyme, a drift, a flat line.

It reads the writer's own hidden states, which the search has already paid for.
"""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from rapback.engine.writing.draft import Likelihood, Reading

GRADES = (1, 2, 3)
"""The critic gives the chance that a line is at least: grammatical, sensible, good."""
SURPRISES = 4
# For each grade, the nats that its log-probability is worth.
_WEIGHTS = (1.0, 9.0, 3.5)
_LIKELIHOOD_WEIGHT = 0.15


def taps_for(layers: int) -> list[int]:
    return [layers * share // 24 - 1 for share in (13, 17, 21)]


def features(readings: Sequence[Reading]) -> Tensor:
    """For each line, the model's states at its last word, and its surprises."""
    states = torch.stack([reading.state for reading in readings if reading.state is not None])
    surprises = [
        [fmean(logprobs), min(logprobs), sum(logprobs[-reading.ending : -1]), logprobs[-1]]
        for reading in readings
        for logprobs in [reading.logprobs]
    ]
    states = functional.rms_norm(states.float(), states.shape[-1:]).flatten(1)
    return torch.cat([states, states.new_tensor(surprises)], 1)


class Critic:
    """Asks of each line: does it make sense here, and is it good?"""

    def __init__(self, path: Path, layers: int) -> None:
        weights = load_file(path)
        self._weight, self._bias = weights["weight"], weights["bias"]
        self.taps: Sequence[int] = taps_for(layers)

    def __call__(self, readings: Sequence[Reading]) -> list[float]:
        rows = features(readings)
        verdicts = functional.logsigmoid(functional.linear(rows, self._weight, self._bias))
        likelihoods = torch.tensor(Likelihood()(readings))
        return (verdicts @ torch.tensor(_WEIGHTS) + _LIKELIHOOD_WEIGHT * likelihoods).tolist()
