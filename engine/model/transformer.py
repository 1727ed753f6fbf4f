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
        self._norm = source.tensor("model.norm.weight").to(device, self.dtype)
        self._head = linear("head")
        self._layers = [_Layer(source, at, linear, device) for at in range(self.shape.layers)]

    def __call__(self, tokens: Tensor, positions: Tensor, attend: Attend) -> list[Tensor]:
        """Give every layer's output, each [tokens, hidden]."""
        angles = (positions[:, None] * self._frequencies)[:, None]
        cos = angles.cos().repeat(1, 1, 2).to(self.dtype)
        sin = torch.cat([-angles.sin(), angles.sin()], -1).to(self.dtype)
        states = [self._embedding[tokens].to(self.dtype)]
        for layer in self._layers:
            states.append(layer(states[-1], cos, sin, attend))
        return states[1:]

    def logits(self, state: Tensor) -> Tensor:
        return self._head(_normalise(state, self._norm, self.shape.epsilon)).float()


def _normalise(rows: Tensor, weight: Tensor, epsilon: float) -> Tensor:
    return functional.rms_norm(rows, rows.shape[-1:], weight, epsilon)


class _Layer:
    def __init__(
        self, source: Source, at: int, linear: Callable[[str], Linear], device: torch.device
    ) -> None:
        def norm(name: str) -> Tensor:
            weight = source.tensor(f"model.layers.{at}.{name}.weight")
            return weight.to(device, float_type(device))

        def biased(name: str) -> Linear:
            project, bias = linear(name), source.bias(name)
            if bias is None:
                return project
            shift = bias.to(device, float_type(device))
            return lambda rows: project(rows) + shift

        self._at, self._shape = at, source.shape
        self._qkv, self._out, self._gate_up, self._down = (
            biased(f"{at}.{kind}") for kind in PROJECTIONS
        )
        self._before, self._between = norm("input_layernorm"), norm("post_attention_layernorm")
        self._head_norm = None
        if f"model.layers.{at}.self_attn.q_norm.weight" in source:
            self._head_norm = torch.stack(
                [norm("self_attn.q_norm")] * self._shape.heads
                + [norm("self_attn.k_norm")] * self._shape.kv_heads
            )

    def __call__(self, state: Tensor, cos: Tensor, sin: Tensor, attend: Attend) -> Tensor:
        count, shape = len(state), self._shape
        size, epsilon = shape.head_size, shape.epsilon
        heads = self._qkv(_normalise(state, self._before, epsilon)).view(count, -1, size)
        turning, values = heads.split([shape.heads + shape.kv_heads, shape.kv_heads], 1)
        if self._head_norm is not None:
            turning = functional.rms_norm(turning, (size,), eps=epsilon) * self._head_norm
        turned = torch.addcmul(turning * cos, turning.roll(size // 2, -1), sin)
        queries, keys = turned.split([shape.heads, shape.kv_heads], 1)
        heard = attend(self._at, *(part.transpose(0, 1) for part in (queries, keys, values)))
        state = state + self._out(heard.transpose(0, 1).flatten(1))
        gate, up = self._gate_up(_normalise(state, self._between, epsilon)).chunk(2, 1)
        return state + self._down(functional.silu(gate) * up)
