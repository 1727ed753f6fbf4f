"""Train the model that pronounces words which the dictionary lacks."""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from rapback.engine.sound.english import dictionary
from rapback.engine.sound.english.guesser import LETTERS
from rapback.engine.training.ear.alignment import align

BATCH = 96
RARE = 8
"""A letter's sound that is seen less often is a typing slip or an abbreviation."""


class Speller(nn.Module):
    """Reads a word both ways, then sounds its letters from the last, where stress is decided."""

    def __init__(self, sounds: int) -> None:
        super().__init__()
        self.letters = nn.Embedding(len(LETTERS), 32)
        self.reader = nn.LSTM(32, 160, num_layers=2, bidirectional=True)
        self.sounds = nn.Embedding(sounds + 1, 32)
        self.speaker = nn.LSTM(352, 192)
        self.choice = nn.Linear(512, sounds)

    def forward(self, letters: Tensor, sounds: Tensor) -> Tensor:
        read, _ = self.reader(self.letters(letters))  # [letter, word, 320]
        before = torch.cat([torch.zeros_like(sounds[:1]), sounds[:-1] + 1])
        spoken, _ = self.speaker(torch.cat([read, self.sounds(before).to(read.dtype)], -1))
        return self.choice(torch.cat([read, spoken], -1))


def train(
    words: Sequence[str], path: Path, epochs: int = 12, log: Callable[[str], None] = print
) -> None:
    torch.manual_seed(0)
    shuffler = random.Random(0)
    aligned = align([(word, dictionary.entries(word)[0]) for word in words])
    seen = Counter(sound for _, sounds in aligned for sound in sounds)
    number = {sound: at for at, sound in enumerate(sorted(s for s in seen if seen[s] >= RARE))}
    by_length = defaultdict(list)
    for word, sounds in aligned:
        if all(sound in number for sound in sounds):
            pairs = [(LETTERS.index(a), number[b]) for a, b in zip(word, sounds, strict=True)]
            by_length[len(word)].append(pairs[::-1])
    groups = [torch.tensor(group) for group in by_length.values()]  # [word, letter, 2]

    model = Speller(len(number))
    optimiser = torch.optim.AdamW(
        model.parameters(), betas=(0.9, 0.98), weight_decay=0.1, fused=True
    )
    steps = epochs * sum(-(-len(group) // BATCH) for group in groups)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 5e-3, steps, pct_start=0.05, anneal_strategy="linear", cycle_momentum=False
    )
    for epoch in range(1, epochs + 1):
        batches = [b for group in groups for b in group[torch.randperm(len(group))].split(BATCH)]
        shuffler.shuffle(batches)
        total = 0.0
        for batch in batches:
            letters, said = batch.permute(2, 1, 0)
            with torch.autocast("cpu", torch.bfloat16, torch.cpu._is_avx512_bf16_supported()):
                scores = model(letters, said)
            loss = nn.functional.cross_entropy(
                scores.float().flatten(0, 1), said.flatten(), reduction="sum"
            ) / (BATCH * 8)
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            total += loss.item()
        log(f"Epoch {epoch} of {epochs}: loss {total / len(batches):.3f}")
    weights = {name: weight.half() for name, weight in model.state_dict().items()}
    save_file(weights, path, {"sounds": json.dumps(list(number))})
