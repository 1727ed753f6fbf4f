"""One step of a tree of tokens, in torch's own operators."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from rapback.engine.model.linear import careful_with
from rapback.engine.model.transformer import Transformer

# All but cuDNN's, which plans afresh for each shape, and a search's shapes never settle.
_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
_RESERVED = 2048
"""Slots that a CPU's cache starts with. They take no memory until they are written."""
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


class PlainStepper:
    """Attends to the whole cache through a mask, which any device can do."""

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
        return _result(model, states, step.taps)


class SparseStepper:
    """Attends to a token's own ancestors alone, which are a twentieth of a wide search's cache."""

    def __init__(self, model: Transformer) -> None:
        self._model, shape = model, model.shape
        self._memory = torch.empty(shape.layers, 2, 0, shape.kv_heads, shape.head_size)
        self._slots = 0
        warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")

    def grow(self, slots: int) -> None:
        layers, pair, room, heads, size = self._memory.shape
        if slots > room:
            larger = torch.empty(layers, pair, max(2 * slots, _RESERVED), heads, size)
            larger[:, :, : self._slots] = self._memory[:, :, : self._slots]
            self._memory = larger
        self._slots = slots

    def run(self, step: Step) -> Result:
        model, shape = self._model, self._model.shape
        tokens, positions, paths = (torch.from_numpy(part).long() for part in step[:3])
        # A row for each head and token, of the rows of the cache that it sees.
        homes = torch.arange(shape.heads) // (shape.heads // shape.kv_heads)
        seen = paths * shape.kv_heads + homes[:, None, None]
        padding = torch.arange(paths.shape[1]) > positions[:, None]
        pattern = torch.sparse_csr_tensor(
            torch.arange(0, seen.numel() + 1, paths.shape[1]),
            seen.flatten(),
            torch.where(padding, -torch.inf, 0.0).expand_as(seen).flatten(),
            (shape.heads * len(tokens), self._slots * shape.kv_heads),
            check_invariants=False,  # Its columns need no order here.
        )
        seen, slots, scale = seen.flatten(0, 1), paths[:, -1], shape.head_size**-0.5

        def attend(layer: int, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
            memory = self._memory[layer, :, : self._slots]
            memory[0].index_copy_(0, slots, keys.transpose(0, 1))
            memory[1].index_copy_(0, slots, values.transpose(0, 1))
            all_keys, all_values = memory.flatten(1, 2)
            rows = queries.flatten(0, 1).contiguous()
            scores = torch.sparse.sampled_addmm(pattern, rows, all_keys.T, alpha=scale)
            weights = scores.values().view_as(seen).softmax(1)
            heard = functional.embedding_bag(
                seen, all_values, mode="sum", per_sample_weights=weights
            )
            return heard.view(queries.shape)

        # A text's first token has a few channels so large that the rest would round to nothing.
        with careful_with((positions == 0).nonzero()[:, 0]):
            return _result(model, model(tokens, positions, attend), step.taps)


def _result(model: Transformer, states: list[Tensor], taps: Sequence[int]) -> Result:
    logits, tapped = model.logits(states[-1]), [states[tap] for tap in taps]
    odds = torch.log_softmax(logits, -1, out=logits)
    return odds, torch.stack(tapped, 1).float().cpu() if tapped else None
