import numpy as np
import pytest
import torch

from rapback.engine.model import odds
from rapback.engine.model.odds import Choices, Node, logprobs_of, rank_few, rank_many

VOCABULARY, MOST = 60, 5


def question(seed):
    """Nodes from three steps, shuffled, each with its own tokens: none, few or many."""
    chance, seeded = np.random.default_rng(seed), torch.Generator().manual_seed(seed)
    steps = [torch.randn(4, VOCABULARY, generator=seeded) - level for level in (5, 11, 20)]
    places = chance.integers((3, 4), size=(seed * 3, 2)).tolist()
    nodes = [Node(0, row, odds=steps[step]) for step, row in places]
    return nodes, [chance.permutation(VOCABULARY)[: chance.choice([0, 2, 30])] for _ in nodes]


def as_on_a_gpu(nodes, choices, most):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(odds, "_rank_here", odds._rank_on_device)
        return rank_many(nodes, choices, most)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("rank", [rank_few, rank_many, as_on_a_gpu])
def test_a_ranking_is_each_nodes_own_tokens_sorted(rank, seed):
    nodes, own = question(seed)
    ranking = rank(nodes, own if rank is rank_few else list(map(Choices, own)), MOST)
    for node, allowed, tokens, logprobs in zip(nodes, own, *ranking, strict=True):
        best = sorted(allowed, key=lambda token: -node.following[token])[:MOST]
        assert list(tokens[: len(best)]) == best
        assert list(logprobs) == [*node.following[best], *[-np.inf] * (MOST - len(best))]


@pytest.mark.parametrize("seed", range(6))
def test_logprobs_come_in_the_order_asked(seed):
    nodes, own = question(seed)
    wanted = [node.following[t] for node, tokens in zip(nodes, own, strict=True) for t in tokens]
    assert list(logprobs_of(nodes, own)) == wanted
