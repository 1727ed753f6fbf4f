"""Training the default English voice: on verses, then loose bars, then its own graded lines."""

import random
from collections.abc import Callable, Sequence
from itertools import cycle
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor
from torch.nn import functional

from rapback.engine.model.source import Source
from rapback.engine.sound.english.language import english
from rapback.engine.training import critic
from rapback.engine.training.bars import sheets_of
from rapback.engine.training.english_words import write_words
from rapback.engine.training.loop import Schedule, train
from rapback.engine.training.lora import Adapted, Sheet
from rapback.engine.training.taste import Tasting
from rapback.engine.training.verses import Example, sheet_of
from rapback.engine.writing.copies import save_lines
from rapback.engine.writing.critic import GRADES, SURPRISES

Report = Callable[[str], None]
_BATCH = 6
_ROWS = 4
"""Rows of loose bars in a batch, beside one verse."""
_CHUNKS = 3
"""Chunks of graded lines in a batch, beside one row of loose bars."""
_FIRST_FIT = 200
"""The critic starts from a fit to so many chunks."""
_VALIDATION_BATCHES = 8


def syllabus(examples: list[Example], most: int | None = None) -> list[Example]:
    """Shuffle the verses, with the plain ones last: the default style is the one to end on."""
    chosen = random.Random(0).sample(examples, len(examples))[:most]
    return sorted(chosen, key=lambda example: example.style == "plain")


def encode(example: Example, source: Source, chance: random.Random) -> list[Sheet]:
    """Lay out a verse, or a row of loose bars, as `Adapted.loss` takes it."""
    if example.scheme:
        header, sheet = sheet_of(example, chance)
        sheets = [sheet]
    else:
        header, sheets = sheets_of(example, chance)
    head = len(source.tokenizer.encode(header).ids) + 1
    return [(source.tokenizer.encode(sheet).ids, head) for sheet in sheets]


def sheet_batches(
    examples: list[Example], source: Source, chance: random.Random, size: int = _BATCH
) -> list[list[Sheet]]:
    encoded = [encode(example, source, chance) for example in examples]
    return [
        [sheet for sheets in encoded[at : at + size] for sheet in sheets]
        for at in range(0, len(encoded), size)
    ]


def new_adapter(source: Source, rank: int, device: torch.device) -> Adapted:
    torch.manual_seed(0)
    # The lowest third of the layers has little to learn, and skipping it saves time.
    return Adapted(source, rank, source.shape.layers - source.shape.layers // 3, device)


def corpus_batches(verses: list[Example], bars: list[Example], source: Source) -> list[list[Sheet]]:
    """One pass: the verses, then the loose bars with a plain verse among each few rows."""
    chance = random.Random(0)
    rows = sheet_batches(chance.sample(bars, len(bars)), source, chance, _ROWS)
    reminders = cycle([verse for verse in verses if verse.style == "plain"] or verses)
    mixed = [batch + encode(next(reminders), source, chance) for batch in rows]
    return sheet_batches(verses, source, chance) + mixed


def train_adapter(
    model: Adapted, batches: list[list[Sheet]], path: Path, rate: float, report: Report
) -> None:
    """A run that was interrupted resumes."""
    taught = len(batches) - min(_VALIDATION_BATCHES, len(batches) // 10)
    checkpoint = path.with_name("unfinished.safetensors")
    train(
        model,
        batches[:taught],
        model.loss,
        Schedule(rate, warmup=15),
        validation=batches[taught:],
        checkpoint=checkpoint,
        report=report,
    )
    model.save(path)
    checkpoint.unlink()


def train_taste(
    model: Adapted,
    choices: Sequence[critic.Choice],
    bars: list[Example],
    source: Source,
    rate: float,
    checkpoint: Path,
    report: Report,
) -> dict[str, Tensor]:
    """Train the adapter further on graded lines, and give the critic that learnt beside it."""
    chance = random.Random(0)
    chunks = _taught_chunks(choices, source)
    chance.shuffle(chunks)
    rows, grades = critic.measure(model, chunks[-_FIRST_FIT:])
    tasting = Tasting(model, critic.fit(rows, grades), rows)
    reminders = cycle(sheet_batches(chance.sample(bars, len(bars)), source, chance, 1) or [[]])
    lessons = [
        (chunks[at : at + _CHUNKS], next(reminders)) for at in range(0, len(chunks), _CHUNKS)
    ]
    train(tasting, lessons, tasting.loss, Schedule(rate), checkpoint=checkpoint, report=report)
    checkpoint.unlink()
    return {name: weights.detach() for name, weights in tasting.critic().items()}


def fit_critic(
    model: Adapted, choices: Sequence[critic.Choice], source: Source
) -> dict[str, Tensor]:
    """Fit a critic to an adapter, which stays as it is."""
    return critic.fit(*critic.measure(model, _taught_chunks(choices, source)))


def _taught_chunks(choices: Sequence[critic.Choice], source: Source) -> list[list[critic.Graded]]:
    taught = [choice for choice in choices if not critic.is_held_out(choice)]
    return critic.graded_chunks(taught, source.tokenizer)


def save_critic(
    weights: dict[str, Tensor],
    model: Adapted,
    choices: Sequence[critic.Choice],
    source: Source,
    path: Path,
    report: Report,
) -> None:
    """Save a critic, and say how it does on the prompts that it never saw."""
    save_file({name: part.cpu().contiguous() for name, part in weights.items()}, path)
    if held := critic.graded_chunks(list(filter(critic.is_held_out, choices)), source.tokenizer):
        rows, grades = critic.measure(model, held)
        verdicts = functional.linear(rows, **weights)[:, GRADES.index(critic.SENSIBLE)]
        for name, scores in (("critic", verdicts), ("likelihood", rows[:, -SURPRISES])):
            right = critic.share_in_order(scores, grades)
            report(f"Held out, the {name} puts a sensible line first in {right:.0%} of pairs.")


def write_word_lists(examples: list[Example], source: Source, folder: Path) -> None:
    """Write the lexicon, and the hashes that keep the voice from repeating a training line."""
    lines = [line for example in examples for line in example.lines]
    folder.mkdir(parents=True, exist_ok=True)
    write_words(lines, source.tokenizer, folder / "words.tsv")
    keys = ([word.key for word in english().words(line)] for line in lines)
    save_lines(keys, folder / "lines.safetensors")
