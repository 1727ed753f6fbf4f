"""Every way of running a step gives what torch's plain operators give in full precision."""

import numpy as np
import pytest
import torch
from tiny import make_tiny_model

from rapback.engine.model import linear, native
from rapback.engine.model.decoder import Decoder
from rapback.engine.model.loading import load_model
from rapback.engine.model.native_stepper import runs_natively
from rapback.engine.model.source import Source
from rapback.engine.model.transformer import Transformer

CPU = torch.device("cpu")
pytestmark = pytest.mark.skipif(not linear.has_int8(CPU), reason="int8 is for x86 processors")


@pytest.fixture
def compiler(monkeypatch):
    def choose(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        native._library.cache_clear()

    yield choose
    native._library.cache_clear()


@pytest.fixture(params=["-march=native", "-march=haswell"])
def kernels(request, compiler):
    compiler(CFLAGS=request.param)
    if not native.kernels():
        pytest.skip("needs gcc and AVX2")


def exact(source):
    return Transformer(source, lambda name: linear.FloatLinear(source.projection(name)), CPU)


def explore(model):
    """Branch, free slots, outgrow a block of the cache, and give all that the last step says."""
    decoder = Decoder(model)
    root = decoder.feed([(None, range(5, 40))])[0][-1]
    left, _ = decoder.feed([(root, [8, 9]), (root, [8, 10, 11])])
    decoder.keep([left[-1]])
    grown = decoder.feed([(left[-1], [12, token, 3]) for token in range(150)], taps=[0, -1])
    nodes = [nodes[-1] for nodes in grown]
    return np.stack([node.following for node in nodes]), torch.stack([n.state for n in nodes])


def assert_alike(model, source):
    (ours, states), (theirs, true_states) = explore(model), explore(exact(source))
    assert (np.exp(theirs) * (theirs - ours)).sum(1).max() < 0.004
    assert np.allclose(np.exp(ours).sum(1), 1, atol=1e-4)
    assert (states - true_states).norm() / true_states.norm() < 0.06


@pytest.mark.parametrize(("kind", "options"), [("qwen2", {}), ("qwen3", {"head_dim": 64})])
def test_the_fused_step_agrees(tmp_path, kernels, kind, options):
    make_tiny_model(tmp_path, kind, **options)
    model = load_model(source := Source(str(tmp_path)), None, CPU)
    assert runs_natively(model)
    assert_alike(model, source)


def test_without_a_compiler_the_same_cached_weights_serve(tiny_model, tmp_path, compiler):
    load_model(source := Source(tiny_model), None, CPU, tmp_path)
    compiler(CC="no-such-compiler")
    model = load_model(source, None, CPU, tmp_path)
    assert isinstance(model.head, linear.OneDnnLinear)
    assert_alike(model, source)


@pytest.mark.parametrize("outputs", [1, 32, 77])
def test_a_product_of_any_shape_is_right(kernels, outputs):
    torch.manual_seed(0)
    weight = torch.randn(outputs, 192)
    layer = linear.frozen_linear(weight, CPU)
    for count in range(20):
        rows = torch.randn(192, count).T
        torch.testing.assert_close(layer(rows), rows @ weight.T, atol=1.2, rtol=0)


def test_threads_change_nothing(tiny_model, kernels):
    model, threads, answers = load_model(Source(tiny_model), None, CPU), torch.get_num_threads(), []
    for count in (1, 3, threads):
        torch.set_num_threads(count)
        answers.append(explore(model)[0])
    assert np.array_equal(answers[0], answers[1])


def test_a_damaged_cache_is_made_again(tiny_model, tmp_path):
    before = explore(load_model(Source(tiny_model), None, CPU, tmp_path))[0]
    for size, path in enumerate(tmp_path.glob("packed/*/*")):
        path.write_bytes(path.read_bytes()[: 100 * size])
    assert np.array_equal(before, explore(load_model(Source(tiny_model), None, CPU, tmp_path))[0])
