"""The Llama family's forward pass, over a flat list of tokens.

A search's hypotheses and a training batch's verses are both such lists, with no padding. The
caller says who attends to whom.
"""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from rapback.engine.model.linear import float_type
from rapback.engine.model.source import PROJECTIONS, Source

Linear = Callable[[Tensor], Tensor]
Attend = Callable[[int, Tensor, Tensor, Tensor], Tensor]
"""Takes a layer's number and its queries, keys and values, each [heads, tokens, size]."""


class Transformer:
    def __init__(
        self, source: Source, linear: Callable[[str], Linear], device: torch.device
    ) -> None:
        """`linear` builds the layer for a projection's name."""
        self.shape, self.device, self.dtype = source.shape, device, float_type(device)
        self._embedding = source.tensor("model.embed_tokens.weight").to(device)
        self._frequencies = source.frequencies().to(device)
        self.norm = source.tensor("model.norm.weight").to(device, self.dtype)
        self.head = linear("head")
        self.layers = [Layer(source, at, linear, device) for at in range(self.shape.layers)]

    def __call__(self, tokens: Tensor, positions: Tensor, attend: Attend) -> list[Tensor]:
        """Give every layer's output, each [tokens, hidden]."""
        cos, sin = (part[:, None].to(self.dtype) for part in self.rotation(positions))
        states = [self.embed(tokens)]
        for layer in self.layers:
            states.append(layer(states[-1], cos, sin, attend))
        return states[1:]

    def embed(self, tokens: Tensor) -> Tensor:
        return self._embedding[tokens].to(self.dtype)

    def rotation(self, positions: Tensor) -> tuple[Tensor, Tensor]:
        """What a head's channel is multiplied by, and what its opposite is: [tokens, size]."""
        angles = positions[:, None] * self._frequencies
        return angles.cos().repeat(1, 2), torch.cat([-angles.sin(), angles.sin()], -1)

    def logits(self, state: Tensor) -> Tensor:
        return self.head(_normalise(state, self.norm, self.shape.epsilon)).float()


def _normalise(rows: Tensor, weight: Tensor, epsilon: float) -> Tensor:
    return functional.rms_norm(rows, rows.shape[-1:], weight, epsilon)


class Layer:
    def __init__(
        self, source: Source, at: int, linear: Callable[[str], Linear], device: torch.device
    ) -> None:
        def norm(name: str) -> Tensor:
            weight = source.tensor(f"model.layers.{at}.{name}.weight")
            return weight.to(device, float_type(device))

        self._at, self._shape = at, source.shape
        self.projections = {kind: linear(f"{at}.{kind}") for kind in PROJECTIONS}
        self.biases = {
            kind: bias.to(device, float_type(device))
            for kind in PROJECTIONS
            if (bias := source.bias(f"{at}.{kind}")) is not None
        }
        self.before, self.between = norm("input_layernorm"), norm("post_attention_layernorm")
        self.head_norm = None
        if f"model.layers.{at}.self_attn.q_norm.weight" in source:
            self.head_norm = torch.stack(
                [norm("self_attn.q_norm")] * self._shape.heads
                + [norm("self_attn.k_norm")] * self._shape.kv_heads
            )

    def project(self, kind: str, rows: Tensor) -> Tensor:
        result = self.projections[kind](rows)
        return result + self.biases[kind] if kind in self.biases else result

    def __call__(self, state: Tensor, cos: Tensor, sin: Tensor, attend: Attend) -> Tensor:
        count, shape = len(state), self._shape
        size, epsilon = shape.head_size, shape.epsilon
        heads = self.project("qkv", _normalise(state, self.before, epsilon)).view(count, -1, size)
        turning, values = heads.split([shape.heads + shape.kv_heads, shape.kv_heads], 1)
        if self.head_norm is not None:
            turning = functional.rms_norm(turning, (size,), eps=epsilon) * self.head_norm
        turned = torch.addcmul(turning * cos, turning.roll(size // 2, -1), sin)
        queries, keys = turned.split([shape.heads, shape.kv_heads], 1)
        heard = attend(self._at, *(part.transpose(0, 1) for part in (queries, keys, values)))
        state = state + self.project("out", heard.transpose(0, 1).flatten(1))
        gate, up = self.project("gate_up", _normalise(state, self.between, epsilon)).chunk(2, 1)
        return state + self.project("down", functional.silu(gate) * up)
