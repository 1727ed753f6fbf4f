"""Every way of running a step gives what torch's plain operators give in full precision."""

import numpy as np
import pytest
import torch
from exploring import CPU, assert_alike, exact, explore
from tiny import make_tiny_model

from rapback.engine.model import linear, native
from rapback.engine.model.loading import load_model
from rapback.engine.model.native_stepper import runs_natively
from rapback.engine.model.source import Source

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


@pytest.mark.parametrize(("kind", "options"), [("qwen2", {}), ("qwen3", {"head_dim": 64})])
def test_the_fused_step_agrees(tmp_path, kernels, kind, options):
    make_tiny_model(tmp_path, kind, **options)
    model = load_model(source := Source(str(tmp_path)), None, CPU)
    assert runs_natively(model)
    assert_alike(explore(model), explore(exact(source)))


def test_without_a_compiler_the_same_cached_weights_serve(tiny_model, tmp_path, compiler):
    load_model(source := Source(tiny_model), None, CPU, tmp_path)
    compiler(CC="no-such-compiler")
    model = load_model(source, None, CPU, tmp_path)
    assert isinstance(model.head, linear.OneDnnLinear)
    assert_alike(explore(model), explore(exact(source)))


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
