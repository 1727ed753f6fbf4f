"""CUDA agrees with the CPU. These are skipped where there is no GPU."""

import gc
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from exploring import CPU, assert_alike, exact, explore
from form_check import faults
from tiny import make_tiny_model

from rapback.engine.model import decoder, gpu_stepper, linear, loading
from rapback.engine.model.loading import load_model
from rapback.engine.model.source import Source
from rapback.engine.sound.english.language import english
from rapback.engine.training.lora import Adapted
from rapback.engine.writing.brief import Brief
from rapback.engine.writing.english import english_voice
from rapback.engine.writing.form import Form

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
GPU = torch.device("cuda")


@pytest.mark.parametrize(("kind", "options"), [("qwen2", {}), ("qwen3", {"head_dim": 64})])
def test_steps_agree_within_a_graph_and_past_the_largest(tmp_path, kind, options):
    make_tiny_model(tmp_path, kind, **options)
    model = load_model(source := Source(str(tmp_path)), None, GPU)
    assert gpu_stepper.lane_for(model)
    for width in (1, 150, 600):
        assert_alike(explore(model, width), explore(exact(source), width))


def test_steps_agree_without_triton(tiny_model, monkeypatch):
    monkeypatch.setattr(decoder, "lane_for", lambda model: None)
    source = Source(tiny_model)
    assert_alike(explore(load_model(source, None, GPU)), explore(exact(source)))


def test_searches_that_share_steps_get_their_own_answers(tiny_model, monkeypatch):
    model = load_model(source := Source(tiny_model), None, GPU)
    run, shared, widths = gpu_stepper.Lane._run, [], range(1, 200, 5)

    def counted(lane, steps):
        shared.append(len(steps))
        return run(lane, steps)

    monkeypatch.setattr(gpu_stepper.Lane, "_run", counted)
    with ThreadPoolExecutor(12) as pool:
        answers = list(pool.map(lambda width: explore(model, width), widths))
    assert max(shared) > 1
    for width, answer in zip(widths, answers, strict=True):
        assert_alike(answer, explore(exact(source), width))


def test_a_model_that_is_dropped_gives_its_memory_back(tiny_model):
    model = load_model(Source(tiny_model), None, GPU)
    explore(model)
    gc.collect()
    lanes, used = len(gpu_stepper._lanes), torch.cuda.memory_allocated()
    del model
    gc.collect()
    assert len(gpu_stepper._lanes) == lanes - 1
    assert torch.cuda.memory_allocated() < used


def test_a_training_step_agrees_and_its_adapter_loads(tiny_model, tmp_path, monkeypatch):
    for module in (linear, loading):
        monkeypatch.setattr(module, "has_int8", lambda device: False)
    source, path = Source(tiny_model), tmp_path / "adapter.safetensors"
    start = Adapted(source, 4, 2, CPU)
    for up in start.ups.values():
        up.data.normal_(0, 0.01)
    start.save(path)
    sheets, found = [(list(range(5, 30)), 3), ([*range(5, 15), *range(90, 99)], 3)], []
    for device in (CPU, GPU):
        model = Adapted.continuing(source, path, device)
        (loss := model.loss(sheets)).backward()
        found.append((loss.item(), torch.cat([p.grad.flatten().cpu() for p in model.parameters()])))
    (true_loss, true_slope), (loss, slope) = found
    assert loss == pytest.approx(true_loss, abs=0.02)
    assert (slope - true_slope).norm() / true_slope.norm() < 0.05
    assert_alike(*(explore(load_model(source, path, device)) for device in (GPU, CPU)))


def test_a_verse_keeps_form_and_its_seed(tiny_settings):
    voice = english_voice(tiny_settings.model_copy(update={"device": "cuda"}))
    first, again = (voice.write(Form(english(), "ABAB"), Brief(seed=3)) for _ in range(2))
    assert first == again
    assert faults("\n".join(first.lines), "ABAB", "flow") == []
