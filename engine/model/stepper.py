"""One step of a tree of tokens, in torch's own operators: the way that runs on any device."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from rapback.engine.model.transformer import Transformer

# All but cuDNN's, which plans afresh for each shape, and a search's shapes never settle.
_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
BLOCK = 136
"""Slots that are allocated together. A power of two would crowd the heads into one cache set."""
Result = tuple[Tensor, Tensor | None]
"""The log-probabilities of what follows each token; and, on the CPU, [tokens, taps, hidden]."""


class Step(NamedTuple):
    tokens: NDArray[np.int32]
    positions: NDArray[np.int32]
    paths: NDArray[np.integer]
    """[tokens, longest]: the slot at each position, up to a token's own, which then repeats."""
    taps: Sequence[int]


class Stepper(Protocol):
    """Holds one search's keys and values, by slot."""

    def grow(self, slots: int) -> None:
        """Have at least so many."""

    def run(self, step: Step) -> Result: ...


class Blocks:
    """A cache that grows without a copy. A block is [layers, kv_heads, BLOCK, key and value]."""

    def __init__(self, allocate: Callable[[], Tensor]) -> None:
        self._allocate = allocate
        self.held: list[Tensor] = []
        self.addresses = np.zeros(0, np.int64)
        """Of each slot's first key."""

    def grow(self, slots: int) -> None:
        while len(self.addresses) < slots:
            self.held.append(block := self._allocate())
            more = block.data_ptr() + np.arange(BLOCK) * block.stride(2) * block.itemsize
            self.addresses = np.concatenate([self.addresses, more])


class PlainStepper:
    def __init__(self, model: Transformer) -> None:
        self._model, shape = model, model.shape
        self._memory = model.norm.new_empty((shape.layers, 2, shape.kv_heads, 0, shape.head_size))

    def grow(self, slots: int) -> None:
        if (more := slots - self._memory.shape[3]) > 0:
            self._memory = functional.pad(self._memory, (0, 0, 0, max(more, 384)))

    def run(self, step: Step) -> Result:
        model, shape = self._model, self._model.shape
        tokens, positions, paths = (torch.from_numpy(part).to(model.device) for part in step[:3])
        paths, span = paths.long(), int(step.paths.max()) + 1
        mask = self._memory.new_full((len(tokens), span), -torch.inf).scatter_(1, paths, 0)
        # Heads that share keys are stacked as rows, so that the keys need no copies.
        mask = mask.repeat(shape.heads // shape.kv_heads, 1)

        def attend(layer: int, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
            memory = self._memory[layer]
            memory[0].index_copy_(1, paths[:, -1], keys)
            memory[1].index_copy_(1, paths[:, -1], values)
            stacked = queries.reshape(1, shape.kv_heads, -1, shape.head_size)
            heard = functional.scaled_dot_product_attention(
                stacked, memory[:1, :, :span], memory[1:, :, :span], mask
            )
            return heard.reshape(queries.shape)

        with sdpa_kernel(_KERNELS):
            states = model(tokens, positions, attend)
        tapped = [states[tap] for tap in step.taps]
        odds = model.logits(states[-1]).log_softmax(-1)
        return odds, torch.stack(tapped, 1).float().cpu() if tapped else None
