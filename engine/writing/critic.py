"""A critic that hears what likelihood can't: a stuck-on rhyme, a drift, a flat line.

It reads the writer's own hidden states, which the search has already paid for.
"""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from rapback.engine.writing.draft import Likelihood, Reading

GRADES = (1, 2, 3)
"""The critic gives the chance that a line is at least: grammatical, sensible, good."""
SURPRISES = 4
# For each grade, the nats that its log-probability is worth.
_WEIGHTS = (1.0, 9.0, 2.0)
_LIKELIHOOD_WEIGHT = 0.15


def taps_for(layers: int) -> list[int]:
    return [layers * share // 24 - 1 for share in (13, 17, 21)]


def features(reading: Reading) -> Tensor:
    """The line's states on average, at its last word and at its break; and its surprises."""
    states = torch.stack([node.state for node in reading.nodes if node.state is not None])
    states = functional.rms_norm(states, states.shape[-1:])  # [tokens, taps, hidden]
    logprobs = torch.tensor([node.logprob for node in reading.nodes])
    ending = logprobs[-reading.ending : -1].sum()
    surprises = torch.stack([logprobs.mean(), logprobs.min(), ending, logprobs[-1]])
    return torch.cat([torch.stack([states[:-1].mean(0), *states[-2:]]).flatten(), surprises])


class Critic:
    """Asks of each line: does it make sense here, and is it good?"""

    def __init__(self, path: Path, layers: int) -> None:
        weights = load_file(path)
        self._weight, self._bias = weights["weight"], weights["bias"]
        self.taps: Sequence[int] = taps_for(layers)

    def __call__(self, readings: Sequence[Reading]) -> list[float]:
        rows = torch.stack([features(reading) for reading in readings])
        verdicts = functional.logsigmoid(functional.linear(rows, self._weight, self._bias))
        likelihoods = torch.tensor(Likelihood()(readings))
        return (verdicts @ torch.tensor(_WEIGHTS) + _LIKELIHOOD_WEIGHT * likelihoods).tolist()
