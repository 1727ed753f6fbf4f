import json

import numpy as np
import pytest
import safetensors.torch
import torch
from exploring import CPU, exact, explore
from tiny import make_tiny_model

from rapback.engine.model import decoder, linear, loading
from rapback.engine.model.decoder import Decoder
from rapback.engine.model.loading import load_model
from rapback.engine.model.source import Source
from rapback.engine.schemas.errors import SetupError
from rapback.engine.training.loop import Schedule, train
from rapback.engine.training.lora import Adapted

needs_int8 = pytest.mark.skipif(not linear.has_int8(CPU), reason="int8 is for x86 processors")
LLAMA3 = {
    "rope_type": "llama3",
    "rope_theta": 500.0,
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 16,
}


def following(model, tokens):
    return torch.from_numpy(Decoder(model).feed([(None, tokens)])[0][-1].following)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("llama", {}),
        ("llama", {"tie_word_embeddings": True, "rope_parameters": LLAMA3}),
        ("mistral", {}),
        ("qwen2", {}),
        ("qwen3", {"head_dim": 32}),
    ],
)
def test_a_tree_of_tokens_agrees_with_transformers(tmp_path, kind, options):
    reference = make_tiny_model(tmp_path, kind, **options)
    decoder = Decoder(exact(Source(str(tmp_path))))
    root = decoder.feed([(None, [5, 6, 7])])[0][-1]
    left, _ = decoder.feed([(root, [8, 9]), (root, [8, 10, 11])])
    decoder.keep([left[-1]])
    # More than the cache holds, so that it reuses the freed slots and grows.
    leaves = decoder.feed([(left[-1], [12, token]) for token in range(600)])
    for token in (0, 599):
        logits = reference(torch.tensor([[5, 6, 7, 8, 9, 12, token]])).logits[0, -1]
        ours = torch.from_numpy(leaves[token][-1].following)
        assert torch.allclose(ours, logits.log_softmax(0), atol=1e-3)


def test_int8_survives_an_outlier_channel():
    torch.manual_seed(0)
    weight, rows = torch.randn(128, 256), torch.randn(4, 256)
    rows[:, 3], weight[:, 3] = 40, 0
    exact = rows @ weight.T
    assert (linear.frozen_linear(weight, CPU)(rows) - exact).norm() / exact.norm() < 0.05


@needs_int8
def test_a_spiky_row_keeps_its_faint_channels():
    torch.manual_seed(0)
    weight, rows = torch.randn(128, 4096), torch.randn(3, 4096)
    rows[1, 3], weight[:, :64] = 2000, 0
    layer, truth = linear.frozen_linear(weight, CPU), rows @ weight.T
    with linear.careful_with(torch.tensor([1])):
        careful = (layer(rows) - truth).norm() / truth.norm()
    assert careful < 0.04 < 0.2 < (layer(rows) - truth).norm() / truth.norm()


@needs_int8
@pytest.mark.parametrize("harm", ["none", "cut short", "another processor's"])
def test_cached_weights_are_used_only_if_they_are_sound(tiny_model, tmp_path, monkeypatch, harm):
    before = following(load_model(Source(tiny_model), None, CPU, tmp_path), [1, 2, 3])
    for path in (paths := list(tmp_path.glob("packed/*/*"))):
        if harm == "cut short":
            path.write_bytes(path.read_bytes()[:-9])
        elif harm != "none":
            kept = safetensors.torch.load(path.read_bytes())
            kept["layout"][2] += 1
            safetensors.torch.save_file(kept | {"bytes": kept["bytes"].flip(0)}, path)
    made = []
    monkeypatch.setattr(loading, "quantise", lambda one: made.append(1) or linear.quantise(one))
    after = following(load_model(Source(tiny_model), None, CPU, tmp_path), [1, 2, 3])
    assert torch.equal(before, after)
    assert len(made) == (0 if harm == "none" else len(paths))


def test_attention_through_a_mask_is_the_same(tiny_model, monkeypatch):
    model = exact(Source(tiny_model))
    sparse = explore(model, 1100)  # Wide enough to outgrow the cache.
    monkeypatch.setattr(decoder, "SparseStepper", decoder.PlainStepper)
    assert np.allclose(sparse[0], explore(model, 1100)[0], atol=1e-4)


def test_an_adapter_learns_and_is_merged_on_loading(tiny_model, tmp_path):
    source, path = Source(tiny_model), tmp_path / "adapter.safetensors"
    model = Adapted(source, 4, 2, CPU)
    train(model, [[([1, 2, 3, 77], 3)]] * 30, model.loss, Schedule(3e-3, 1), report=lambda _: None)
    model.save(path)
    assert following(load_model(source, None, CPU, tmp_path), [1, 2, 3]).argmax() != 77
    assert following(load_model(source, path, CPU, tmp_path), [1, 2, 3]).argmax() == 77


def test_interrupted_training_resumes_to_the_same_weights(tmp_path):
    def run(checkpoint, stop_at=None):
        torch.manual_seed(0)
        model, seen = torch.nn.Linear(1, 1), []

        def loss(step):
            if step == stop_at:
                raise KeyboardInterrupt
            seen.append(step)
            return (model(torch.ones(1)) - step).square().sum()

        train(model, range(8), loss, Schedule(0.1, 2, report_every=2), checkpoint=checkpoint)
        return model.weight.item(), seen

    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "run.safetensors", stop_at=5)
    assert run(tmp_path / "run.safetensors") == (run(None)[0], [4, 5, 6, 7])


def test_another_architecture_is_refused_by_name(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "gpt2"}))
    (tmp_path / "tokenizer.json").touch()
    (tmp_path / "model.safetensors").touch()
    with pytest.raises(SetupError, match=r"gpt2.*llama"):
        Source(str(tmp_path))
