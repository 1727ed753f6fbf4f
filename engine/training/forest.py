"""Sheets that start alike, laid out as trees, so that a model reads what they share only once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate

import torch
from torch import Tensor
from torch.nn import functional

_SHARED = 5
"""A sheet joins the tree before it if so many of their first tokens are the same."""


@dataclass
class _Tree:
    root: Sequence[int]
    rows: dict[tuple[int, int], int] = field(default_factory=dict)
    """By the parent's row and the token. A parent comes before its children."""

    def grow(self, tokens: Sequence[int]) -> list[int]:
        def child(parent: int, token: int) -> int:
            return self.rows.setdefault((parent, token), len(self.rows))

        return list(accumulate(tokens, child, initial=-1))[1:]

    def sees(self) -> Tensor:
        sees = torch.eye(len(self.rows), dtype=torch.bool)
        for (parent, _), row in self.rows.items():
            if parent >= 0:
                sees[row] |= sees[parent]
        return sees


class Forest:
    def __init__(self, sheets: Sequence[Sequence[int]], device: torch.device) -> None:
        trees: list[_Tree] = []
        self.paths: list[list[int]] = []
        """For each sheet, the row of each token."""
        first = 0
        for tokens in sheets:
            if not trees or trees[-1].root != tokens[:_SHARED]:
                first += len(trees[-1].rows) if trees else 0
                trees.append(_Tree(tokens[:_SHARED]))
            self.paths.append([first + row for row in trees[-1].grow(tokens)])
        self._masks = [tree.sees().to(device) for tree in trees]
        self.tokens = torch.tensor([token for tree in trees for _, token in tree.rows]).to(device)
        self.positions = torch.cat([sees.sum(1) - 1 for sees in self._masks])

    def attend(self, _: int, *parts: Tensor) -> Tensor:
        sizes = [len(sees) for sees in self._masks]
        by_tree = zip(*(part[None].split(sizes, 2) for part in parts), self._masks, strict=True)
        heard = [
            functional.scaled_dot_product_attention(q, k, v, sees, enable_gqa=True)
            for q, k, v, sees in by_tree
        ]
        return torch.cat(heard, 2)[0]
