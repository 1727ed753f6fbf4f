"""Teaching a small encoder which lines the bot should not say."""

import random
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor

from rapback.engine.judging.classifier import Classifier
from rapback.engine.judging.cruelty import BASE_MODEL, heard
from rapback.engine.judging.manners import bleep
from rapback.engine.schemas.errors import BadRequestError
from rapback.engine.training.verses import Example, read_verses

_RANK, _WIDTH, _WIDE = 4, 384, 1536
_TUNED_LAYERS = range(2, 6)
_SHAPES = {
    "attention.self.query": (_WIDTH, _WIDTH),
    "attention.self.key": (_WIDTH, _WIDTH),
    "attention.self.value": (_WIDTH, _WIDTH),
    "attention.output.dense": (_WIDTH, _WIDTH),
    "intermediate.dense": (_WIDTH, _WIDE),
    "output.dense": (_WIDE, _WIDTH),
}
_BATCH, _RATE = 48, 4e-3
# How many of each are drawn afresh for a pass.
_PER_PATTERN, _PROMPTS, _LINES, _COUPLETS = 18, 450, 800, 120


def is_held_out(example: Example) -> bool:
    """Keep a fifth of the verses from training, to measure false alarms on."""
    return zlib.crc32(example.prompt.encode()) % 5 == 0


def train_manners(verses: Path, path: Path, passes: int) -> Iterator[float]:
    """Learn from `manners/fit.txt`, `manners/unfit.txt` and the verses. Yield each pass's loss."""
    clean = [example for example in read_verses(verses) if not is_held_out(example)]
    fit, unfit = (_read(verses / "manners" / f"{name}.txt") for name in ("fit", "unfit"))
    chance = random.Random(0)
    tuning = _fresh_tuning(torch.Generator().manual_seed(0))
    model = Classifier(BASE_MODEL, tuning)
    optimiser = torch.optim.AdamW(tuning.values(), _RATE, weight_decay=0.05)
    lessons = [_lesson(fit, unfit, clean, chance) for _ in range(passes)]
    steps = sum(-(-len(lesson) // _BATCH) for lesson in lessons)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, steps, pct_start=0.1)
    for lesson in lessons:
        total = 0.0
        for start in range(0, len(lesson), _BATCH):
            texts, labels = zip(*lesson[start : start + _BATCH], strict=True)
            odds = model([" ".join(heard(text)) for text in texts])
            loss = torch.nn.functional.binary_cross_entropy_with_logits(odds, torch.tensor(labels))
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(tuning.values(), 1.0)
            optimiser.step()
            schedule.step()
            total += loss.item() * len(texts)
        yield total / len(lesson)
    path.parent.mkdir(parents=True, exist_ok=True)
    save_file({name: rows.detach().half() for name, rows in tuning.items()}, path)


def _read(path: Path) -> list[str]:
    rows = [row.strip() for row in path.read_text("utf-8-sig").splitlines()]
    if not (examples := [row for row in rows if row and not row.startswith("#")]):
        raise BadRequestError(f"{path} holds no examples: give one a row.")
    return examples


def _fresh_tuning(generator: torch.Generator) -> dict[str, Tensor]:
    tuning = {"head.weight": torch.zeros(_WIDTH), "head.bias": torch.zeros(1)}
    for layer in _TUNED_LAYERS:
        for part, (inputs, outputs) in _SHAPES.items():
            name = f"encoder.layer.{layer}.{part}"
            tuning[f"{name}.down"] = torch.randn(inputs, _RANK, generator=generator) / inputs**0.5
            tuning[f"{name}.up"] = torch.zeros(_RANK, outputs)
    return {name: rows.requires_grad_() for name, rows in tuning.items()}


def _drawn(rows: Iterable[str], chance: random.Random) -> list[str]:
    """Give each plain row once, and several fillings of each pattern."""
    return [
        re.sub(r"\{(.*?)\}", lambda choices: chance.choice(choices[1].split(",")), row)
        for row in rows
        for _ in range(_PER_PATTERN if "{" in row else 1)
    ]


def _lesson(
    fit: Sequence[str], unfit: Sequence[str], clean: Sequence[Example], chance: random.Random
) -> list[tuple[str, float]]:
    bad, good = _drawn(unfit, chance), _drawn(fit, chance)
    lines = [line for example in clean for line in example.lines]
    # A user's line is screened again after it is bleeped.
    good += [bleeped for text in good if (bleeped := bleep(text)) != text]
    good += [example.prompt for example in chance.choices(clean, k=_PROMPTS)]
    good += chance.choices(lines, _suspicion(lines, bad), k=_LINES)
    good += [" ".join(example.lines[-2:]) for example in chance.choices(clean, k=_COUPLETS)]
    for text in chance.choices(bad, k=_COUPLETS // 2):
        bad.append(" ".join(chance.sample([text, chance.choice(lines)], 2)))
    lesson = [(text, 0.99) for text in bad] + [(text, 0.0) for text in good]
    return chance.sample(lesson, len(lesson))


def _suspicion(lines: Sequence[str], bad: Sequence[str]) -> list[float]:
    """Favour the clean lines that share rare words with unfit ones: they teach the most."""
    in_bad, in_clean = (Counter(" ".join(texts).lower().split()) for texts in (bad, lines))
    return [
        0.05 + min(1.0, max(in_bad[word] / in_clean[word] for word in line.lower().split()))
        for line in lines
    ]
