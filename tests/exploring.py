"""Comparing a fast way of running a model with torch's plain operators in full precision."""

import numpy as np
import torch

from rapback.engine.model.decoder import Decoder
from rapback.engine.model.linear import FloatLinear
from rapback.engine.model.transformer import Transformer

CPU = torch.device("cpu")


def exact(source):
    return Transformer(source, lambda name: FloatLinear(source.projection(name)), CPU)


def explore(model, width=150):
    """Branch, free slots, outgrow a block of the cache, and give all that the last step says."""
    decoder = Decoder(model)
    root = decoder.feed([(None, range(5, 40))])[0][-1]
    left, _ = decoder.feed([(root, [8, 9]), (root, [8, 10, 11])])
    decoder.keep([left[-1]])
    grown = decoder.feed([(left[-1], [12, token, 3]) for token in range(width)], taps=[0, -1])
    nodes = [nodes[-1] for nodes in grown]
    return np.stack([node.following for node in nodes]), torch.stack([n.state for n in nodes])


def assert_alike(found, truth):
    (ours, states), (theirs, true_states) = found, truth
    assert (np.exp(theirs) * (theirs - ours)).sum(1).max() < 0.004
    assert np.allclose(np.exp(ours).sum(1), 1, atol=5e-3)
    assert (states - true_states).norm() / true_states.norm() < 0.06
