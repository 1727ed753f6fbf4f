"""Training the default English voice on the project's verses."""

import random
from collections.abc import Callable
from pathlib import Path

import torch

from rapback.engine.model.source import Source
from rapback.engine.sound.english.language import english
from rapback.engine.training.english_words import write_words
from rapback.engine.training.loop import Schedule, train
from rapback.engine.training.lora import Adapted
from rapback.engine.training.verses import Example, sheet_of
from rapback.engine.writing.copies import save_lines

_BATCH = 6
_VALIDATION_BATCHES = 8


def syllabus(examples: list[Example], most: int | None = None) -> list[Example]:
    """Shuffle the verses, with the plain ones last: the default style is the one to end on."""
    chosen = random.Random(0).sample(examples, len(examples))[:most]
    return sorted(chosen, key=lambda example: example.style == "plain")


def sheet_batches(
    examples: list[Example], source: Source, chance: random.Random
) -> list[list[tuple[list[int], int]]]:
    """Lay verses out, in order, as `Adapted.loss` takes them."""
    sheets = [sheet_of(example, chance) for example in examples]
    encoded = [
        (source.tokenizer.encode(sheet).ids, len(source.tokenizer.encode(header).ids) + 1)
        for header, sheet in sheets
    ]
    return [encoded[at : at + _BATCH] for at in range(0, len(encoded), _BATCH)]


def train_adapter(
    examples: list[Example],
    source: Source,
    path: Path,
    *,
    rank: int,
    rate: float,
    device: torch.device,
    report: Callable[[str], None] = print,
) -> None:
    """Take one pass over the verses, in order. A run that was interrupted resumes."""
    chance = random.Random(0)
    torch.manual_seed(0)
    batches = sheet_batches(examples, source, chance)
    taught = len(batches) - min(_VALIDATION_BATCHES, len(batches) // 10)
    # The lowest third of the layers has little to learn, and skipping it saves time.
    layers = source.shape.layers - source.shape.layers // 3
    model = Adapted(source, rank, layers, device)
    checkpoint = path.with_name("unfinished.safetensors")
    train(
        model,
        batches[:taught],
        model.loss,
        Schedule(rate, warmup=15, decay=0.7),
        validation=batches[taught:],
        checkpoint=checkpoint,
        report=report,
    )
    model.save(path)
    checkpoint.unlink()


def write_word_lists(examples: list[Example], source: Source, folder: Path) -> None:
    """Write the lexicon, and the hashes that keep the voice from repeating a training line."""
    lines = [line for example in examples for line in example.lines]
    folder.mkdir(parents=True, exist_ok=True)
    write_words(lines, source.tokenizer, folder / "words.tsv")
    keys = ([word.key for word in english().words(line)] for line in lines)
    save_lines(keys, folder / "lines.safetensors")
