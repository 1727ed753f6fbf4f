"""The Bollyrics paper's two models. Each guesses the word to the left of what is written."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from random import Random

import torch
from torch import nn

from rapback.engine.training.hindi_corpus import Song
from rapback.engine.training.loop import Schedule, train

START, UNKNOWN = "<start>", "<unknown>"
EMBEDDING, SEQUENCE, WIDTH = 50, 25, 128
BATCH, RATE = 64, 0.01
TEMPERATURE = 0.5


def backwards(songs: Sequence[Song]) -> list[str]:
    """List each song's words from last to first, with a mark where a line starts."""
    return [word for song in songs for line in song.lines[::-1] for word in (*line[::-1], START)]


class Trigram:
    def __init__(self, songs: Sequence[Song]) -> None:
        words = backwards(songs)
        self.before: dict[tuple[str, str], list[str]] = defaultdict(list)
        for far, near, word in zip(words, words[1:], words[2:], strict=False):
            self.before[far, near].append(word)

    def draw(self, written: Sequence[str], random: Random) -> str:
        return random.choice(self.before[written[-2], written[-1]])


class Lstm(nn.Module):
    def __init__(self, words: Sequence[str]) -> None:
        super().__init__()
        self.words = [UNKNOWN, *words]
        self.numbers = {word: at for at, word in enumerate(self.words)}
        self.embedding = nn.Embedding(len(self.words), EMBEDDING)
        self.layers = nn.LSTM(EMBEDDING, WIDTH, num_layers=2, batch_first=True)
        self.dense = nn.Linear(WIDTH, WIDTH)
        self.output = nn.Linear(WIDTH, len(self.words))
        for weight in (*self.layers.parameters(), self.dense.weight, self.output.weight):
            if weight.ndim == 2:
                nn.init.orthogonal_(weight)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        """Turn tokens [windows, length] into logits [windows, length, words]."""
        hidden, _ = self.layers(self.embedding(tokens))
        return self.output(self.dense(hidden).relu())

    def encode(self, words: Sequence[str]) -> torch.Tensor:
        return torch.tensor([self.numbers.get(word, 0) for word in words])

    @torch.no_grad()
    def draw(self, written: Sequence[str], random: Random) -> str:
        logits = self(self.encode(written[-SEQUENCE:])[None])[0, -1, 1:]  # never UNKNOWN
        return random.choices(self.words[1:], (logits / TEMPERATURE).softmax(0).tolist())[0]


def commonest(songs: Sequence[Song], count: int) -> list[str]:
    return [word for word, _ in Counter(backwards(songs)).most_common(count)]


def fit(model: Lstm, learnt: Sequence[Song], held_out: Sequence[Song], passes: int) -> None:
    has_bf16 = torch.cpu.get_capabilities().get("avx512_bf16", False)

    def loss_of(windows: torch.Tensor) -> torch.Tensor:
        with torch.autocast("cpu", torch.bfloat16, enabled=has_bf16):
            logits = model(windows[:, :-1]).flatten(0, 1)
        following = windows[:, 1:].flatten()
        return nn.functional.cross_entropy(logits, following, reduction="none").float().mean()

    tokens = model.encode(backwards(learnt))
    # Starting from the words' frequencies spares the steps that it takes to learn them.
    model.output.bias.data = (
        tokens.bincount(minlength=len(model.words)) / len(tokens) + 1e-7
    ).log()
    batches = [batch for at in range(passes) for batch in _batches(tokens.roll(7 * at))]
    validation = _batches(model.encode(backwards(held_out)))
    schedule = Schedule(RATE, weight_decay=0.05, report_every=500)
    train(model, batches, loss_of, schedule, validation=validation)


def _batches(tokens: torch.Tensor) -> list[torch.Tensor]:
    if len(tokens) <= SEQUENCE:
        return [tokens[None]]
    windows = tokens.unfold(0, SEQUENCE + 1, SEQUENCE)
    return list(windows[torch.randperm(len(windows))].split(BATCH))
