"""Decoding many hypotheses at once, as a tree of tokens over one flat key-value cache.

A token attends to its ancestors through a mask, so nothing is copied when a search branches.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from rapback.engine.model.transformer import Transformer

# All but cuDNN's, which plans afresh for each shape, and a search's shapes never settle.
_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


@dataclass(slots=True, eq=False)
class Node:
    """A token in the tree."""

    slot: int
    position: int
    logprob: float = 0.0
    """Of this token, after its parent."""
    following: NDArray[np.float32] = None  # type: ignore[assignment]
    """The log-probability of each token that could come next."""
    state: Tensor | None = None
    """[taps, hidden]: the outputs of the layers that were asked for."""


class Decoder:
    def __init__(self, model: Transformer) -> None:
        self._model = model
        self._sees = np.zeros((0, 0), bool)  # [slot, slot]
        self._taken = np.zeros(0, bool)
        shape = model.shape
        self._memory = torch.empty(
            (shape.layers, 2, shape.kv_heads, 0, shape.head_size),
            dtype=model.dtype,
            device=model.device,
        )

    @torch.inference_mode()
    def feed(
        self, branches: Sequence[tuple[Node | None, Sequence[int]]], taps: Sequence[int] = ()
    ) -> list[list[Node]]:
        """Grow each node by its tokens, in one step. Branches that start alike share nodes."""
        free = iter(self._free_slots(sum(len(tokens) for _, tokens in branches)))
        fresh: dict[tuple[Node | None, int], Node] = {}
        grown: list[list[Node]] = []
        for parent, tokens in branches:
            grown.append([])
            for token in tokens:
                if (parent, token) not in fresh:
                    fresh[parent, token] = self._attach(parent, next(free))
                grown[-1].append(parent := fresh[parent, token])
        states = self._run([token for _, token in fresh], list(fresh.values()))
        following = self._model.logits(states[-1]).log_softmax(-1).cpu().numpy()
        tapped = torch.stack([states[tap] for tap in taps], 1).float().cpu() if taps else None
        for row, ((parent, token), node) in enumerate(fresh.items()):
            node.following = following[row]
            node.logprob = float(parent.following[token]) if parent else 0.0
            node.state = None if tapped is None else tapped[row]
        return grown

    def keep(self, nodes: Iterable[Node]) -> None:
        """Free every slot but those of these nodes and their ancestors."""
        self._taken[:] = self._sees[[node.slot for node in nodes]].any(0)

    def _attach(self, parent: Node | None, slot: int) -> Node:
        self._sees[slot] = self._sees[parent.slot] if parent else False
        self._sees[slot, slot] = self._taken[slot] = True
        return Node(slot, parent.position + 1 if parent else 0)

    def _free_slots(self, count: int) -> list[int]:
        """Lowest first: attention then spans few slots, and none that was never written."""
        if (short := count - int((~self._taken).sum())) > 0:
            size, more = len(self._taken), max(short, 384)
            self._sees = np.pad(self._sees, (0, more))
            self._taken = np.pad(self._taken, (0, more))
            layers, pair, heads, _, head_size = self._memory.shape
            larger = self._memory.new_empty((layers, pair, heads, size + more, head_size))
            larger[:, :, :, :size] = self._memory
            self._memory = larger
        return np.flatnonzero(~self._taken)[:count].tolist()

    def _run(self, tokens: list[int], nodes: list[Node]) -> list[Tensor]:
        model, shape = self._model, self._model.shape
        slots = [node.slot for node in nodes]
        span = int(np.flatnonzero(self._taken)[-1]) + 1
        sees = torch.from_numpy(self._sees[slots, :span]).to(model.device)
        # Heads that share keys are stacked as rows, so that the keys need no copies.
        mask = torch.where(sees, 0.0, -torch.inf).to(model.dtype)
        mask = mask.repeat(shape.heads // shape.kv_heads, 1)
        columns = [tokens, [node.position for node in nodes], slots]
        ids, positions, places = torch.tensor(columns, device=model.device)

        def attend(layer: int, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
            memory = self._memory[layer]
            memory[0].index_copy_(1, places, keys)
            memory[1].index_copy_(1, places, values)
            stacked = queries.reshape(1, shape.kv_heads, -1, shape.head_size)
            heard = functional.scaled_dot_product_attention(
                stacked, memory[:1, :, :span], memory[1:, :, :span], mask
            )
            return heard.reshape(queries.shape)

        with sdpa_kernel(_KERNELS):
            return model(ids, positions, attend)
