"""The papers' two networks. Each turns tokens [windows, length] into logits for the next."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import save_file
from torch import Tensor, nn

from rapback.engine.recipes import report_every
from rapback.engine.recipes.words import UNKNOWN, Tokens
from rapback.engine.training import loop

WEIGHTS = "model.safetensors"
_HELD_OUT, _MOST_HELD_OUT = 20, 20_000


class Network(nn.Module):
    output: nn.Linear
    context: int
    """The most tokens that it reads when it writes."""
    temperature: float

    def states(self, tokens: Tensor) -> Tensor:
        raise NotImplementedError

    def loss(self, windows: Tensor) -> Tensor:
        windows = windows.to(device := self.output.weight.device)
        states = self.states(windows[:, :-1]).flatten(0, 1)
        # Casting the weights pays only for a large batch.
        with loop.mixed_precision(device) if len(windows) > 1 else nullcontext():
            logits, following = self.output(states), windows[:, 1:].flatten()
            return nn.functional.cross_entropy(logits, following, reduction="none").float().mean()

    @torch.no_grad()
    def odds(self, written: Sequence[int]) -> NDArray[np.float64]:
        """Weigh each token as the next one."""
        logits = self.output(self.states(torch.tensor([written[-self.context :]]))[0, -1])
        logits[UNKNOWN] = -torch.inf
        return (logits.double() / self.temperature).softmax(0).numpy()

    def fit(
        self,
        batches: Sequence[Tensor],
        validation: Sequence[Tensor],
        optimiser: torch.optim.Optimizer,
        checkpoint: Path | None,
        report: Callable[[str], None],
        steady: bool = True,
    ) -> float | None:
        """Train at the optimiser's rate: steady, as in the papers, or rising and falling."""
        rate, every = optimiser.defaults["lr"], report_every(len(batches))
        warmup, decay = (1, 0.0) if steady else (20, 0.6)
        return loop.train(
            self,
            batches,
            self.loss,
            loop.Schedule(rate, warmup, decay, report_every=every),
            validation=validation,
            checkpoint=checkpoint,
            optimiser=optimiser,
            report=report,
        )

    def save(self, folder: Path) -> None:
        weights = {name: weight.half().cpu() for name, weight in self.state_dict().items()}
        save_file(weights, folder / WEIGHTS)


class Gru(Network):
    """GROVER's, at the size in its code."""

    WIDTH = 100
    context, temperature = 64, 0.8

    def __init__(self, words: int, attention: bool) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, self.WIDTH)
        self.layer = nn.GRU(self.WIDTH, self.WIDTH, batch_first=True)
        self.output = nn.Linear(self.WIDTH, words)
        self.attention = nn.Linear(self.WIDTH, 1, bias=False) if attention else None

    def states(self, tokens: Tensor) -> Tensor:
        inputs = self.embedding(tokens)
        if self.attention is not None:
            inputs = self.attend(self.attention(inputs)) @ inputs
        return self.layer(inputs)[0]

    def attend(self, scores: Tensor) -> Tensor:
        """Turn words' scores [windows, length, 1] into each step's weights on the words so far.

        The paper joins the hidden state to each word before its linear layer. That adds one number
        to all of a step's scores, which the softmax cancels, so every step can be done at once.
        """
        length = scores.shape[1]
        later = scores.new_full((length, length), -torch.inf).triu(1)
        return (scores.mT + later).softmax(-1)


class Lstm(Network):
    """Bollyrics', at the paper's sizes."""

    EMBEDDING, WIDTH = 50, 128
    context, temperature = 25, 0.6

    def __init__(self, words: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, self.EMBEDDING)
        self.layers = nn.LSTM(self.EMBEDDING, self.WIDTH, num_layers=2, batch_first=True)
        self.dense = nn.Linear(self.WIDTH, self.WIDTH)
        self.output = nn.Linear(self.WIDTH, words)
        for weight in (*self.layers.parameters(), self.dense.weight, self.output.weight):
            if weight.ndim == 2:
                nn.init.orthogonal_(weight)

    def states(self, tokens: Tensor) -> Tensor:
        return self.dense(self.layers(self.embedding(tokens))[0]).relu()


def hold_out(tokens: Tokens) -> tuple[Tensor, Tensor]:
    """Keep a twentieth, from the middle, to validate on."""
    middle, size = len(tokens) // 2, min(_MOST_HELD_OUT, max(2, len(tokens) // _HELD_OUT))
    held = slice(middle, middle + size)
    return torch.from_numpy(np.delete(tokens, held)), torch.from_numpy(tokens[held])


def windows_of(tokens: Tensor, length: int, stride: int) -> Tensor:
    """Give windows of so many inputs, each with the token after them."""
    return tokens.unfold(0, min(length + 1, len(tokens)), stride)
