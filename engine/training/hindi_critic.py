"""Fit the Hindi critic to model-labelled lines."""

import json
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

import torch
from tokenizers import Tokenizer
from transformers import LlamaForCausalLM

from rapback.engine.training.hindi_corpus import Words
from rapback.engine.writing.copies import save_lines
from rapback.engine.writing.hindi_critic import FEATURES, PLAIN, SUNG, Phrasebook, phrases
from rapback.engine.writing.hindi_header import VERSE, write_header
from rapback.engine.writing.sheet import write_sheet

LABELS = Path(__file__).with_name("hindi_labels.tsv")


def save_phrases(
    sung: Sequence[Words], plain: Sequence[Words], lexicon: Collection[str], out: Path
) -> None:
    usual = {
        phrase
        for source, lines in ((SUNG, [*sung, *plain]), (PLAIN, plain))
        for line in lines
        for phrase in phrases(line, source)
        if all(word in lexicon or not word.isalpha() for word in phrase[1:])
    }
    save_lines(usual, out / "phrases.safetensors")


@torch.no_grad()
def _features(folder: Path, rows: Sequence[Sequence[str]]) -> torch.Tensor:
    model = LlamaForCausalLM.from_pretrained(folder, dtype=torch.float32)
    tokenizer, phrasebook = Tokenizer.from_file(str(folder / "tokenizer.json")), Phrasebook(folder)
    sheets = [
        write_sheet(write_header(VERSE, None, None, [topic]), [line]) for _, topic, line in rows
    ]
    tokenizer.enable_padding()
    tokens = torch.tensor([each.ids for each in tokenizer.encode_batch(sheets)])
    logprobs = torch.cat(
        [
            model(some[:, :-1]).logits.log_softmax(-1).gather(2, some[:, 1:, None])[:, 2:, 0]
            for some in tokens.split(64)
        ]
    )
    found = [
        phrasebook.features(line.split(), odds[: len(line.split()) + 1])
        for (_, _, line), odds in zip(rows, logprobs.tolist(), strict=True)
    ]
    return torch.tensor([[each[name] for name in FEATURES] for each in found])


def _regress(features: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Logistic regression by Newton's method, with a light pull towards zero."""
    weights, pull = torch.zeros(len(FEATURES)), torch.eye(len(FEATURES))
    for _ in range(20):
        chance = (features @ weights).sigmoid()
        curve = features.T @ (features * (chance * (1 - chance))[:, None]) + pull
        weights += torch.linalg.solve(curve, features.T @ (labels - chance) - pull @ weights)
    return weights


def fit_critic(folder: Path, report: Callable[[str], None]) -> None:
    rows = [row.split("\t") for row in LABELS.read_text("utf-8").splitlines()[1:]]
    features, labels = _features(folder, rows), torch.tensor([float(row[0]) for row in rows])
    topics = sorted({row[1] for row in rows})[::4]
    held = torch.tensor([row[1] in topics for row in rows])
    scores = features[held] @ _regress(features[~held], labels[~held])
    ordered = scores[labels[held] == 1][:, None] > scores[labels[held] == 0]
    report(f"critic's area under the curve on held-out topics {ordered.float().mean():.3f}")
    weights = [round(weight, 4) for weight in _regress(features, labels).tolist()]
    named = json.dumps(dict(zip(FEATURES, weights, strict=True)), indent=2)
    (folder / "critic.json").write_text(named + "\n", "utf-8")
