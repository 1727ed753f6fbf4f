"""Decoding many hypotheses at once, as a tree of tokens over one flat key-value cache.

A token attends only to its ancestors, so nothing is copied when a search branches.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import torch

from rapback.engine.model.gpu_stepper import GpuStepper, lane_for
from rapback.engine.model.odds import Node, logprobs_of
from rapback.engine.model.stepper import PlainStepper, SparseStepper, Step, Stepper
from rapback.engine.model.transformer import Transformer


def _fastest_stepper(model: Transformer) -> Stepper:
    if lane := lane_for(model):
        return GpuStepper(model, lane)
    return SparseStepper(model) if model.device.type == "cpu" else PlainStepper(model)


class Decoder:
    def __init__(self, model: Transformer) -> None:
        self._stepper = _fastest_stepper(model)
        self._paths = np.zeros((0, 0), np.int32)  # [slot, position], as in a `Step`
        self._taken = np.zeros(0, bool)

    @torch.inference_mode()
    def feed(
        self, branches: Sequence[tuple[Node | None, Sequence[int]]], taps: Sequence[int] = ()
    ) -> list[list[Node]]:
        """Grow each node by its tokens, in one step. Branches that start alike share nodes."""
        fresh: dict[tuple[Node | None, int], Node] = {}
        grown: list[list[Node]] = []
        for parent, tokens in branches:
            grown.append([])
            for token in tokens:
                if (parent, token) not in fresh:
                    fresh[parent, token] = Node(parent.position + 1 if parent else 0, len(fresh))
                grown[-1].append(parent := fresh[parent, token])
        if not fresh:
            return grown
        odds, states = self._stepper.run(self._place(fresh, taps))
        for node in fresh.values():
            node.odds, node.states = odds, states
        if children := [(*edge, node) for edge, node in fresh.items() if edge[0]]:
            parents, chosen, nodes = zip(*children, strict=True)
            logprobs = logprobs_of(parents, [(token,) for token in chosen]).tolist()
            for node, logprob in zip(nodes, logprobs, strict=True):
                node.logprob = logprob
        return grown

    def keep(self, nodes: Iterable[Node]) -> None:
        """Free every slot but those of these nodes and their ancestors."""
        self._taken[:] = False
        self._taken[self._paths[[node.slot for node in nodes]]] = True

    def _place(self, fresh: dict[tuple[Node | None, int], Node], taps: Sequence[int]) -> Step:
        positions = np.array([node.position for node in fresh.values()], np.int32)
        longest = int(positions.max()) + 1
        self._make_room(len(fresh), longest)
        # Lowest first, so that attention through a mask spans few slots.
        slots = np.flatnonzero(~self._taken)[: len(fresh)]
        self._taken[slots] = True
        paths = self._paths
        for ((parent, _), node), slot in zip(fresh.items(), slots.tolist(), strict=True):
            node.slot = slot
            if parent:
                paths[slot] = paths[parent.slot]
            paths[slot, node.position :] = slot
        tokens = np.array([token for _, token in fresh], np.int32)
        return Step(tokens, positions, np.ascontiguousarray(paths[slots, :longest]), taps)

    def _make_room(self, count: int, longest: int) -> None:
        slots, positions = self._paths.shape
        if longest > positions:
            edge = ((0, 0), (0, longest + 32 - positions))
            self._paths = np.pad(self._paths, edge, "edge" if positions else "constant")
        if (short := count - slots + int(self._taken.sum())) > 0:
            more = max(short, 128)
            self._paths = np.pad(self._paths, ((0, more), (0, 0)))
            self._taken = np.pad(self._taken, (0, more))
            self._stepper.grow(slots + more)
