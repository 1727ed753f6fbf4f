"""Train the network that scans English lines."""

import json
import random
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from rapback.engine.sound.english import scansion
from rapback.engine.sound.english.language import english
from rapback.engine.sound.english.scansion import GRIDS, HISTORIES, Habit
from rapback.engine.training.ear import regular_verse
from rapback.engine.training.ear.corpora import Row

BATCH = 32
_STRICTNESS = 0.4
"""Added to each strict rhythm's bonus: where labellers differ, it is the safest reading."""


class Reading(NamedTuple):
    traits: Tensor
    paths: Tensor
    """[syllable, path]: the steps of each strict rhythm, then of the label."""
    matches: Tensor
    """Which strict rhythms equal the label, then whether the label's length fits at all."""


class Network(nn.Module):
    def __init__(self, traits: int, words: int) -> None:
        super().__init__()
        self.words = nn.Embedding(words, 6)
        nn.init.normal_(self.words.weight, std=0.1)
        self.near = nn.Linear(5 * (traits - 1 + 6), 64)
        self.far = nn.Linear(3 * 64, 48)
        self.beats = nn.Linear(48 + traits - 1, 8)
        self.runs = nn.Parameter(torch.zeros(2 * HISTORIES))
        self.bonuses = nn.Parameter(torch.ones(len(GRIDS)))
        self.dropout = nn.Dropout(0.25)

    def forward(self, traits: Tensor, real: Tensor) -> Tensor:
        """Score each step: [reading, syllable, step]."""
        hidden = torch.cat([traits[..., 1:], self.dropout(self.words(traits[..., 0].long()))], -1)
        for layer, reach in ((self.near, 2), (self.far, 1)):
            padded = nn.functional.pad(hidden * real[..., None], (0, 0, reach, reach))
            windows = padded.unfold(1, 2 * reach + 1, 1).transpose(2, 3).flatten(2)
            hidden = self.dropout(layer(windows).relu())
        trigrams = self.beats(torch.cat([hidden, scansion.DIRECT * traits[..., 1:]], -1))
        return trigrams.repeat(1, 1, 4) + self.runs

    def loss(self, lines: Sequence[Sequence[Reading]]) -> Tensor:
        """Weigh each label against every scansion of every reading of its line."""
        readings = [reading for line in lines for reading in line]
        lengths = torch.tensor([len(reading.traits) for reading in readings])
        real = torch.arange(int(lengths.max())) < lengths[:, None]
        scores = self(pad_sequence([each.traits for each in readings], batch_first=True), real)
        paths = pad_sequence([each.paths for each in readings], batch_first=True)
        totals = (scores.gather(2, paths) * real[..., None]).sum(1).double()
        matches = torch.stack([each.matches for each in readings])

        reach = torch.eye(HISTORIES, dtype=torch.double)[0].expand(len(readings), -1)
        reached = []
        for row in scores.double().exp().unbind(1):
            reach = (reach.repeat_interleave(2, 1) * row).view(-1, 2, HISTORIES).sum(1)
            reached.append(reach)
        bonuses = self.bonuses.abs()
        every = torch.stack(reached).sum(2)[lengths - 1, torch.arange(len(readings))]
        every = every + (totals[:, :-1].exp() * bonuses.expm1()).sum(1)
        labelled = (totals[:, -1] + matches[:, :-1] @ bonuses).exp() * matches[:, -1]
        line = torch.repeat_interleave(torch.tensor([len(each) for each in lines]))
        sums = torch.zeros(len(lines), 2, dtype=torch.double)
        sums = sums.index_add(0, line, torch.stack([every, labelled], 1)).log()
        return (sums[:, 0] - sums[:, 1]).mean()


def _readings(row: Row, habits: Mapping[str, Habit]) -> list[Reading]:
    choices = [list(ways) for ways in english().ways([w.key for w in english().words(row["text"])])]
    found = []
    for pick in scansion.readings(choices):
        words = [ways[way] for ways, way in zip(choices, pick, strict=True)]
        traits = scansion.line_traits([scansion.word_traits(word, habits) for word in words])
        grids = [scansion.grid(rhythm, len(traits)) for rhythm in GRIDS]
        fits = len(traits) == len(row["stress"])
        paths = [scansion.steps(beats) for beats in (*grids, row["stress"] if fits else grids[0])]
        matches = [*(beats == row["stress"] for beats in grids), fits]
        found.append(
            Reading(torch.from_numpy(traits), torch.tensor(paths).T, torch.tensor(matches).float())
        )
    return found if any(reading.matches[-1] for reading in found) else []


def train(labelled: Sequence[Row], stanzas: Sequence[Row], path: Path, epochs: int = 10) -> None:
    torch.manual_seed(0)
    shuffler = random.Random(0)
    regular = regular_verse.regular_lines(stanzas)
    habits = regular_verse.habits(regular)
    rows = [*labelled, *regular_verse.rarer_feet(regular)]
    lines = [line for row in rows if (line := _readings(row, habits))]
    model = Network(lines[0][0].traits.shape[1], 1 + max(each.number for each in habits.values()))
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.15, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 8e-3, epochs * -(-len(lines) // BATCH), pct_start=0.1, cycle_momentum=False
    )
    for _ in range(epochs):
        shuffler.shuffle(lines)
        for at in range(0, len(lines), BATCH):
            optimiser.zero_grad()
            model.loss(lines[at : at + BATCH]).backward()
            nn.utils.clip_grad_norm_(model.parameters(), 2.0)
            optimiser.step()
            schedule.step()
    model.bonuses.data = model.bonuses.abs() + _STRICTNESS
    weights = {name: weight.half() for name, weight in model.state_dict().items()}
    save_file(weights, path, {"habits": json.dumps(habits, separators=(",", ":"))})
