"""A token in the tree, and asking many of them at once what is likely to follow.

The log-probabilities stay where the model left them. Only the answers cross from a GPU.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

Ids = NDArray[np.intp]
Logprobs = NDArray[np.float32]
Ranking = tuple[Ids, Logprobs]
"""Each [nodes, most]: tokens, likeliest first, and their log-probabilities. -inf fills a row."""
_LIKELY = -10.0


@dataclass(slots=True, eq=False)
class Node:
    position: int
    row: int
    """Its row in `odds` and `states`, which the nodes of one step share."""
    slot: int = 0
    logprob: float = 0.0
    """Of this token, after its parent."""
    odds: Tensor = None  # type: ignore[assignment]
    states: Tensor | None = None

    @property
    def following(self) -> Logprobs:
        """The log-probability of every token that could come next. On a GPU, this is a copy."""
        return self.odds[self.row].cpu().float().numpy()

    @property
    def state(self) -> Tensor | None:
        """[taps, hidden]: the outputs of the layers that were asked for."""
        return None if self.states is None else self.states[self.row]


class Choices:
    """Thousands of tokens that many nodes choose among. A GPU is sent them once."""

    def __init__(self, tokens: Ids) -> None:
        self.tokens = tokens
        self._mask: NDArray[np.bool_] | None = None
        self._barred: Tensor | None = None

    def mask(self, vocabulary: int) -> NDArray[np.bool_]:
        if self._mask is None:
            self._mask = np.zeros(vocabulary, bool)
            self._mask[self.tokens] = True
        return self._mask

    def barred(self, odds: Tensor) -> Tensor:
        if self._barred is None:
            barred = torch.from_numpy(~self.mask(odds.shape[1]))
            self._barred = barred.to(odds.device, non_blocking=True)
        return self._barred


def logprobs_of(nodes: Sequence[Node], tokens: Sequence[Collection[int]]) -> Logprobs:
    """Give, end to end, the log-probability of each node's own few tokens."""
    return _look_up(nodes, *_flat(tokens))


def rank_few(nodes: Sequence[Node], tokens: Sequence[Collection[int]], most: int) -> Ranking:
    """Give each node's likeliest among a few tokens of its own."""
    owners, flat = _flat(tokens)
    logprobs = _look_up(nodes, owners, flat)
    order = np.lexsort((-logprobs, owners))
    places = np.arange(len(owners)) - np.searchsorted(owners, owners)
    (ranked, values), kept = _blank(len(nodes), most), places < most
    cells = owners[kept], places[kept]
    ranked[cells], values[cells] = flat[order[kept]], logprobs[order[kept]]
    return ranked, values


def rank_many(nodes: Sequence[Node], choices: Sequence[Choices], most: int) -> Ranking:
    """Give each node's likeliest among its choices."""
    tokens, logprobs = _blank(len(nodes), most)
    for odds, members, rows in _by_step(nodes):
        rank = _rank_here if odds.is_cpu else _rank_on_device
        tokens[members], logprobs[members] = rank(odds, rows, [choices[at] for at in members], most)
    return tokens, logprobs


def _rank_here(odds: Tensor, rows: Ids, choices: list[Choices], most: int) -> Ranking:
    table, (tokens, logprobs) = odds.numpy(), _blank(len(rows), most)
    for at, (row, choice) in enumerate(zip(rows, choices, strict=True)):
        # Scanning a row for its few likely tokens is quicker than picking thousands out of it.
        likely = (table[row] > _LIKELY).nonzero()[0]
        if len(among := likely[choice.mask(table.shape[1])[likely]]) < most:
            among = choice.tokens
        found = table[row].take(among)
        top = found.argpartition(-most)[-most:] if len(among) > most else np.arange(len(among))
        top = top[(-found[top]).argsort()]
        tokens[at, : len(top)], logprobs[at, : len(top)] = among[top], found[top]
    return tokens, logprobs


def _rank_on_device(odds: Tensor, rows: Ids, choices: list[Choices], most: int) -> Ranking:
    distinct = {choice: at for at, choice in enumerate(dict.fromkeys(choices))}
    barred = torch.stack([choice.barred(odds) for choice in distinct])
    which, at = _sent(odds, [distinct[choice] for choice in choices], rows)
    logprobs, tokens = odds[at].masked_fill_(barred[which], -torch.inf).topk(most)
    return tokens.cpu().numpy(), logprobs.cpu().numpy()


def _look_up(nodes: Sequence[Node], owners: Ids, tokens: Ids) -> Logprobs:
    found = np.empty(len(tokens), np.float32)
    for odds, members, rows in _by_step(nodes):
        by_node = np.full(len(nodes), -1)
        by_node[members] = rows
        here = by_node[owners] >= 0
        at, columns = _sent(odds, by_node[owners[here]], tokens[here])
        found[here] = odds[at, columns].cpu().numpy()
    return found


def _by_step(nodes: Sequence[Node]) -> Iterator[tuple[Tensor, list[int], Ids]]:
    """Give each step's odds, which of the nodes are from that step, and their rows."""
    steps: dict[int, list[int]] = {}
    for at, node in enumerate(nodes):
        steps.setdefault(id(node.odds), []).append(at)
    for members in steps.values():
        yield nodes[members[0]].odds, members, np.array([nodes[at].row for at in members])


def _flat(tokens: Sequence[Collection[int]]) -> tuple[Ids, Ids]:
    owners = np.repeat(np.arange(len(tokens)), np.fromiter(map(len, tokens), np.intp))
    return owners, np.fromiter(chain.from_iterable(tokens), np.intp)


def _sent(odds: Tensor, *columns: Sequence[int] | Ids) -> tuple[Tensor, ...]:
    return torch.from_numpy(np.array(columns)).to(odds.device, non_blocking=True).unbind()


def _blank(count: int, most: int) -> Ranking:
    return np.zeros((count, most), np.intp), np.full((count, most), -np.inf, np.float32)
