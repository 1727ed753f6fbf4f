"""Teaching an adapter from graded lines, together with its critic.

The writer learns to prefer its better lines, and its states learn to say which those are.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from rapback.engine.training.critic import Graded, misfit, read_graded
from rapback.engine.training.lora import Adapted, Sheet

Lesson = tuple[list[list[Graded]], list[Sheet]]
"""Chunks of graded lines, and sheets from the corpus, which keep the voice from drifting."""

_CRITIC_RATE = 0.2
"""A share of the adapter's: the critic has thousands of inputs, which all move its verdict."""
_CRITIC_WEIGHT = 3.0
_PREFERENCE_WEIGHT = 1.0
_CORPUS_WEIGHT = 0.5
_REWARDS = (0.0, 0.15, 0.7, 1.0)
"""By grade."""


class Tasting(torch.nn.Module):
    def __init__(self, writer: Adapted, critic: dict[str, Tensor], rows: Tensor) -> None:
        """`rows` are features of some lines, which set the scale of the critic's changes."""
        super().__init__()
        self.writer, self._first = writer, critic
        self._mean, self._spread = rows.mean(0), rows.std(0) + 1e-6
        self.change = torch.nn.Parameter(torch.zeros_like(critic["weight"]))
        self.shift = torch.nn.Parameter(torch.zeros_like(critic["bias"]))

    def critic(self) -> dict[str, Tensor]:
        change = _CRITIC_RATE * self.change / self._spread
        bias = self._first["bias"] + self.shift - change @ self._mean
        return {"weight": self._first["weight"] + change, "bias": bias}

    def loss(self, lesson: Lesson) -> Tensor:
        chunks, sheets = lesson
        lines = [line for chunk in chunks for line in chunk]
        rows, logprobs = read_graded(self.writer, lines)
        grades = rows.new_tensor([line.grade for line in lines])
        loss = _CRITIC_WEIGHT * misfit(functional.linear(rows, **self.critic()), grades)
        advantages = torch.cat([_advantages(chunk) for chunk in chunks]).to(rows.device)
        preference = advantages @ torch.stack([line.sum() for line in logprobs])
        loss -= _PREFERENCE_WEIGHT * preference / sum(map(len, logprobs))
        return loss + _CORPUS_WEIGHT * self.writer.loss(sheets) if sheets else loss


def _advantages(chunk: Sequence[Graded]) -> Tensor:
    """Lines are compared with their neighbours, so that words which they share cancel out."""
    rewards = torch.tensor([_REWARDS[line.grade] for line in chunk])
    return rewards - rewards.mean()
