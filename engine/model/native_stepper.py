"""One step of a tree of tokens, on rapback's own kernels for x86 processors."""

import math
import weakref
from collections import deque
from functools import cache, partial
from typing import cast

import numpy as np
import torch
from torch import Tensor

from rapback.engine.model import native
from rapback.engine.model.linear import NativeLinear
from rapback.engine.model.stepper import BLOCK, Blocks, Result, Step
from rapback.engine.model.transformer import Layer, Transformer

_SPARE_BLOCKS = 12


@cache
def _spare_blocks(shape: tuple[int, ...]) -> deque[Tensor]:
    """The next search reuses them, since new memory costs more to clear than to fill."""
    return deque(maxlen=_SPARE_BLOCKS)


def _block(shape: tuple[int, ...]) -> Tensor:
    try:
        return _spare_blocks(shape).pop()
    except IndexError:
        return _room(np.float16, *shape)


def runs_natively(model: Transformer) -> bool:
    linears = [model.head, *(one for layer in model.layers for one in layer.projections.values())]
    return (
        all(isinstance(linear, NativeLinear) for linear in linears)
        and native.kernels(model.shape.head_size)
        and not any(len(bias) % 32 for layer in model.layers for bias in layer.biases.values())
    )


class NativeStepper:
    def __init__(self, model: Transformer) -> None:
        self._model, shape = model, model.shape
        self._head = cast(NativeLinear, model.head)
        self._layers = [_described(layer) for layer in model.layers]
        block = shape.layers, shape.kv_heads, BLOCK, 2 * shape.head_size
        self._blocks = Blocks(partial(_block, block))
        weakref.finalize(self, _spare_blocks(block).extend, self._blocks.held)

    def grow(self, slots: int) -> None:
        self._blocks.grow(slots)

    def run(self, step: Step) -> Result:
        model, shape, first = self._model, self._model.shape, self._layers[0]
        count, size = len(step.tokens), shape.head_size
        columns = step.tokens, step.positions, self._blocks.addresses[step.paths]
        tokens, positions, paths = map(torch.from_numpy, columns)
        cos, sin = model.rotation(positions)
        wide = _room(np.float32, count, max(first.qkv.outputs, first.gate_up.outputs))
        heard = _room(np.float32, count, first.out.inputs)
        widest = max(first.qkv.inputs, first.out.inputs, first.down.inputs)
        coded = native.room_for_codes(2 * count, widest)
        used = torch.tensor(count)
        described = native.Step(
            *(torch.get_num_threads(), count, shape.heads, shape.kv_heads),
            *(BLOCK, paths.shape[1], shape.epsilon),
            *map(native.at, (positions, paths, cos, sin, wide, heard, coded, used)),
        )
        state, tapped = model.embed(tokens), dict.fromkeys(tap % shape.layers for tap in step.taps)
        for at, layer in enumerate(self._layers):
            native.call("run_layer", described, layer, at, state, head=size)
            if at in tapped:
                tapped[at] = state.clone()
        head, following = self._head, _room(np.float32, count, self._head.padded)
        native.call(
            "run_head", described, head.described(), model.norm, head.outputs, state, following
        )
        states = [cast(Tensor, tapped[tap % shape.layers]) for tap in step.taps]
        return following[:, : head.outputs], torch.stack(states, 1) if states else None


def _described(layer: Layer) -> native.Layer:
    linears = [
        cast(NativeLinear, linear).described(layer.biases.get(kind))
        for kind, linear in layer.projections.items()
    ]
    return native.Layer(*linears, *map(native.at, (layer.before, layer.between, layer.head_norm)))


def _room(kind: type[np.floating], *shape: int) -> Tensor:
    """From numpy, which asks for huge pages: small ones take longer to map than to fill."""
    count = math.prod(shape)
    flat = np.empty(count + 32, kind)
    start = -flat.ctypes.data % 64 // flat.itemsize
    return torch.from_numpy(flat[start : start + count].reshape(shape))
