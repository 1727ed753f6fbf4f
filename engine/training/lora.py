"""Low-rank adapters over a frozen model, which runs in int8 both ways where the CPU allows."""

from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import functional

from rapback.engine.model.linear import frozen_linear
from rapback.engine.model.source import Source
from rapback.engine.model.transformer import Linear, Transformer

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

    def loss(self, sheets: list[tuple[list[int], int]]) -> Tensor:
        """Take sheets, each as its tokens and how many of them are the header."""

        def column(rows: list[Any]) -> Tensor:
            return torch.tensor([cell for row in rows for cell in row], device=self._device)

        tokens = column([tokens[:-1] for tokens, _ in sheets])
        following = column([tokens[1:] for tokens, _ in sheets])
        positions = column([range(len(tokens) - 1) for tokens, _ in sheets])
        counted = positions >= column([[head - 1] * (len(tokens) - 1) for tokens, head in sheets])
        lengths = [len(tokens) - 1 for tokens, _ in sheets]

        def attend(_: int, *parts: Tensor) -> Tensor:
            by_sheet = zip(*(part[None].split(lengths, 2) for part in parts), strict=True)
            heard = [
                functional.scaled_dot_product_attention(q, k, v, is_causal=True, enable_gqa=True)
                for q, k, v in by_sheet
            ]
            return torch.cat(heard, 2)[0]

        state = self.transformer(tokens, positions, attend)[-1]
        logits = self.transformer.logits(state[counted])
        return functional.cross_entropy(logits, following[counted])

    def save(self, path: Path) -> None:
        save_file(
            {
                f"{key.replace('-', '.')}.{side}": (gain * weight.detach()).half().cpu()
                for side, weights, gain in (("down", self.downs, 1), ("up", self.ups, _GAIN))
                for key, weight in weights.items()
            },
            path,
        )
