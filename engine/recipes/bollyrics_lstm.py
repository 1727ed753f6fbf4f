"""The Bollyrics paper's LSTM."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor

from rapback.engine.recipes import Job, Stored, Trained
from rapback.engine.recipes.bollyrics import BackwardsVoice, prepare
from rapback.engine.recipes.networks import WEIGHTS, Lstm, hold_out, windows_of
from rapback.engine.recipes.words import Vocabulary

_BATCH = 256
_PASSES, _FEWEST_STEPS = 20, 100


class _Passes(Sequence[Tensor]):
    """Shuffled batches, made a pass at a time. Each pass cuts its windows in other places."""

    def __init__(self, tokens: Tensor, passes: int | None) -> None:
        self._tokens, self._number = tokens, -1
        self._batches = self._cut(0)
        self._passes = passes or max(_PASSES, math.ceil(_FEWEST_STEPS / len(self._batches)))

    def _cut(self, number: int) -> Sequence[Tensor]:
        windows = windows_of(self._tokens.roll(7 * number), Lstm.context, Lstm.context)
        order = torch.randperm(len(windows), generator=torch.Generator().manual_seed(number))
        return windows[order.to(windows.device)].split(_BATCH)

    def __len__(self) -> int:
        return self._passes * len(self._batches)

    def __getitem__(self, step: Any) -> Any:
        number, at = divmod(range(len(self))[step], len(self._batches))
        if number != self._number:
            self._number, self._batches = number, self._cut(number)
        return self._batches[at]


def train(job: Job) -> Trained:
    words, tokens = prepare(job)
    learnt, held = hold_out(tokens)
    torch.manual_seed(0)
    network = Lstm(len(words))
    # Starting from the words' frequencies spares the steps that it takes to learn them.
    network.output.bias.data = (learnt.bincount(minlength=len(words)) + 0.5).div(len(learnt)).log()
    weights = network.to(job.device).parameters()
    loss = network.fit(
        _Passes(learnt.to(job.device), job.options.passes),
        windows_of(held, Lstm.context, Lstm.context).split(_BATCH),
        torch.optim.SGD(weights, 0.001, momentum=0.9)
        if job.options.sgd
        else torch.optim.AdamW(weights, 0.01, (0.9, 0.98), weight_decay=0.05, fused=True),
        job.work / "lstm.safetensors",
        job.report,
        steady=job.options.sgd,
    )
    network.save(job.out)
    return Trained("bollyrics-lstm", loss)


def load(stored: Stored) -> BackwardsVoice:
    words = Vocabulary.load(stored.folder)
    network, tokens = Lstm(len(words)), np.arange(len(words))
    network.load_state_dict(load_file(stored.folder / WEIGHTS))
    return BackwardsVoice(stored, words, lambda written, _: (tokens, network.odds(written)))
