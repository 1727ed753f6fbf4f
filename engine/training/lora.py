"""Low-rank adapters over a frozen model, which runs in int8 both ways where the CPU allows."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import functional

from rapback.engine.model.linear import frozen_linear
from rapback.engine.model.source import Source
from rapback.engine.model.transformer import Linear, Transformer
from rapback.engine.training.forest import Forest

Sheet = tuple[list[int], int]
"""Tokens, and how many of the first are given rather than learnt."""

# `up` starts at zero, and learns best at a higher rate than `down`.
_GAIN = 8


class _Through(torch.autograd.Function):
    """Pass gradients through a frozen layer by its transpose."""

    @staticmethod
    def forward(context: Any, rows: Tensor, layer: Linear, transpose: Linear) -> Tensor:
        context.transpose = transpose
        return layer(rows)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return context.transpose(gradient), None, None


class Adapted(torch.nn.Module):
    """A model whose upper layers learn `weight + up @ down`. Gradients stop below them."""

    def __init__(self, source: Source, rank: int, layers: int, device: torch.device) -> None:
        super().__init__()
        self.downs, self.ups = torch.nn.ParameterDict(), torch.nn.ParameterDict()
        self._source, self._rank, self._device = source, rank, device
        self._lowest = source.shape.layers - layers
        self.transformer = Transformer(source, self._linear, device)

    @classmethod
    def continuing(cls, source: Source, path: Path, device: torch.device) -> "Adapted":
        """Start from a saved adapter, at its own rank and on its own layers."""
        saved = load_file(path)
        lowest = min(int(name.split(".")[0]) for name in saved)
        rank = min(next(iter(saved.values())).shape)
        model = cls(source, rank, source.shape.layers - lowest, device)
        for side, weights, gain in (("down", model.downs, 1), ("up", model.ups, _GAIN)):
            for key, weight in weights.items():
                weight.data.copy_(saved[f"{key.replace('-', '.')}.{side}"].float() / gain)
        return model

    def _linear(self, name: str) -> Linear:
        weight = self._source.projection(name)
        layer = frozen_linear(weight, self._device)
        if name != "head" and int(name.split(".")[0]) < self._lowest:
            return layer
        transpose = frozen_linear(weight.T.contiguous(), self._device)
        if name == "head":
            return lambda rows: _Through.apply(rows, layer, transpose)
        outputs, inputs = weight.shape
        key = name.replace(".", "-")
        start = torch.randn(self._rank, inputs, device=self._device) / inputs**0.5
        self.downs[key] = down = torch.nn.Parameter(start)
        self.ups[key] = up = torch.nn.Parameter(start.new_zeros(outputs, self._rank))
        return lambda rows: _Through.apply(rows, layer, transpose).addmm_(
            rows @ down.T.to(rows.dtype), _GAIN * up.T.to(rows.dtype)
        )

    def read(self, sheets: Sequence[Sheet]) -> tuple[list[Tensor], list[list[int]], list[Tensor]]:
        """Give each layer's output; and by sheet, its rows and its learnt tokens' logprobs."""
        states, paths, steps, logprobs = self._read(sheets)
        return states, paths, [logprobs[rows] for rows in steps]

    def loss(self, sheets: Sequence[Sheet]) -> Tensor:
        """What several sheets share is learnt once."""
        return -self._read(sheets)[-1].mean()

    def _read(
        self, sheets: Sequence[Sheet]
    ) -> tuple[list[Tensor], list[list[int]], list[list[int]], Tensor]:
        forest = Forest([tokens[:-1] for tokens, _ in sheets], self._device)
        states = self.transformer(forest.tokens, forest.positions, forest.attend)
        distinct: dict[tuple[int, int], int] = {}
        steps = [
            [
                distinct.setdefault(step, len(distinct))
                for step in zip(path[head - 1 :], tokens[head:], strict=True)
            ]
            for (tokens, head), path in zip(sheets, forest.paths, strict=True)
        ]
        rows, following = torch.tensor(list(distinct), device=self._device).T
        logits = self.transformer.logits(states[-1][rows])
        logprobs = -functional.cross_entropy(logits, following, reduction="none")
        return states, forest.paths, steps, logprobs

    def save(self, path: Path) -> None:
        save_file(
            {
                f"{key.replace('-', '.')}.{side}": (gain * weight.detach()).half().cpu()
                for side, weights, gain in (("down", self.downs, 1), ("up", self.ups, _GAIN))
                for key, weight in weights.items()
            },
            path,
        )
