"""The Hindi model: a small word-level Llama, and the steps that train it."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from random import Random
from typing import Any

import torch
from tokenizers import Regex, Tokenizer, models, pre_tokenizers
from transformers import LlamaConfig, LlamaForCausalLM

from rapback.engine.sound.hindi.spelling import spellings
from rapback.engine.training.hindi_corpus import Song
from rapback.engine.training.loop import Schedule, mixed_precision, train
from rapback.engine.writing.hindi_header import TAGS, UNKNOWN
from rapback.engine.writing.sheet import CLOSE, COMMA, NEWLINE, OPEN

VOCABULARY = 5632
IGNORED = -100

Batch = tuple[torch.Tensor, torch.Tensor]
"""Tokens and the tokens that follow them, each [sheets, length]."""


def choose_vocabulary(songs: Iterable[Song]) -> list[str]:
    spread = Counter(word for song in songs for word in sorted(set().union(*song.lines)))
    words = [word for word, _ in spread.most_common() if word in spellings()]
    return [*TAGS, NEWLINE, OPEN, CLOSE, COMMA, *words][:VOCABULARY]


def build_tokenizer(tokens: Sequence[str]) -> Tokenizer:
    tokenizer = Tokenizer(models.WordLevel({token: at for at, token in enumerate(tokens)}, UNKNOWN))
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(" ", "removed"),
            pre_tokenizers.Split(Regex(r"[\n\[\],]"), "isolated"),
        ]
    )
    return tokenizer


def build_model(tokens: int) -> LlamaForCausalLM:
    shape: dict[str, Any] = {
        "vocab_size": tokens,
        "hidden_size": 256,
        "intermediate_size": 640,
        "num_hidden_layers": 4,
        "num_attention_heads": 4,
        "max_position_embeddings": 512,
        "tie_word_embeddings": True,
        "bos_token_id": None,
        "eos_token_id": None,
    }
    return LlamaForCausalLM(LlamaConfig(**shape))


def make_batches(
    sheets: Sequence[str], tokenizer: Tokenizer, random: Random, tokens_each: int
) -> list[Batch]:
    """Group sheets of like length, so that little is padding. Headers are read, not learnt."""
    newline = tokenizer.get_vocab()[NEWLINE]
    rows = [tokenizer.encode(sheet).ids for sheet in sheets]
    random.shuffle(rows)
    rows.sort(key=lambda row: len(row) // 4)
    batches = []
    while rows:
        size = max(1, tokens_each // len(rows[-1]))
        group, rows = rows[-size:], rows[:-size]
        # A few shapes only: the matrix library builds a kernel for each.
        length = max(map(len, group)) // 4 * 4 + 4
        tokens = torch.tensor([row + [IGNORED] * (length - len(row)) for row in group])
        in_header = tokens.eq(newline).cumsum(1)[:, :-1] == 0
        batches.append((tokens[:, :-1].clamp(min=0), tokens[:, 1:].masked_fill(in_header, IGNORED)))
    random.shuffle(batches)
    return batches


class MuonWithAdam(torch.optim.Optimizer):
    """Muon for the layers' matrices, which it trains in fewer passes, and AdamW for the rest."""

    def __init__(self, model: LlamaForCausalLM, weight_decay: float) -> None:
        super().__init__(model.parameters(), {})
        matrices = [weight for weight in model.model.layers.parameters() if weight.ndim == 2]
        gains = [weight for weight in model.parameters() if weight.ndim == 1]
        rest: list[dict[str, Any]] = [
            {"params": [model.lm_head.weight]},
            {"params": gains, "weight_decay": 0.0},
        ]
        self.parts = (
            torch.optim.Muon(matrices, weight_decay=weight_decay, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=weight_decay, fused=True),
        )
        self.param_groups = [group for part in self.parts for group in part.param_groups]
        for part in self.parts:
            part.state = self.state

    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for part in self.parts:
            part.step()


def fit(
    model: LlamaForCausalLM,
    batches: Sequence[Batch],
    validation: Sequence[Batch],
    schedule: Schedule,
    checkpoint: Path | None,
    report: Callable[[str], None],
) -> float | None:
    def loss_of(batch: Batch) -> torch.Tensor:
        tokens, following = (part.to(model.device) for part in batch)
        learnt = following != IGNORED
        with mixed_precision(model.device):
            embedded = torch.dropout(model.model.embed_tokens(tokens), 0.1, model.training)
            hidden = model.model(inputs_embeds=embedded, use_cache=False).last_hidden_state
            logits = model.lm_head(torch.dropout(hidden, 0.1, model.training)).flatten(0, 1)
        losses = torch.nn.functional.cross_entropy(logits, following.flatten(), reduction="none")
        return losses.float().sum() / learnt.sum()

    optimiser = MuonWithAdam(model, schedule.weight_decay)
    return train(
        model,
        batches,
        loss_of,
        schedule,
        validation=validation,
        checkpoint=checkpoint,
        optimiser=optimiser,
        report=report,
    )
