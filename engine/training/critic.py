"""Training the critic on the engine's own lines, model-labelled."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

import torch
from pydantic import BaseModel
from safetensors.torch import save_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from rapback.engine.evaluation.samples import read_jsonl
from rapback.engine.model.decoder import Decoder
from rapback.engine.model.transformer import Transformer
from rapback.engine.sound.english.language import english
from rapback.engine.writing.critic import GRADES, SURPRISES, features, taps_for
from rapback.engine.writing.draft import Reading
from rapback.engine.writing.sheet import continuing, write_sheet

_PENALTY = 1.0
_SURPRISE_SCALE = 20
"""A few telling numbers among thousands: scaled up, the penalty barely holds them back."""
_SENSIBLE = 2
_HELD_OUT = 5
"""One verse in so many is kept out of a first fit, to measure it."""


class Choice(BaseModel):
    """Candidates for one line of one draft."""

    header: str
    before: list[str]
    grades: dict[str, int]
    """By line: 0 broken, 1 doubtful, 2 makes sense, 3 good."""


def read_choices(
    choices: Sequence[Choice], model: Transformer, tokenizer: Tokenizer
) -> Iterator[Reading]:
    """Read every candidate as the search would."""

    def length(text: str) -> int:
        return len(tokenizer.encode(f" {text}", add_special_tokens=False).ids) + 1

    for header, group in groupby(choices, lambda choice: choice.header):
        verses = [[*choice.before, line] for choice in group for line in choice.grades]
        sheets = (write_sheet(header, [continuing(line) for line in lines]) for lines in verses)
        branches = [(None, tokenizer.encode(sheet).ids) for sheet in sheets]
        grown = Decoder(model).feed(branches, taps_for(model.shape.layers))
        for lines, nodes in zip(verses, grown, strict=True):
            line = continuing(lines[-1])
            ending = line[english().words(line)[-1].start :]
            yield Reading(lines, nodes[-length(line) :], length(ending))


def fit(rows: Tensor, grades: Tensor) -> dict[str, Tensor]:
    """Fit a logistic regression for each grade that a line may reach."""
    mean, spread = rows.mean(0), rows.std(0) + 1e-6
    spread[-SURPRISES:] /= _SURPRISE_SCALE
    scaled = (rows - mean) / spread
    reached = (grades[:, None] >= torch.tensor(GRADES)).float()
    weight = torch.zeros(len(GRADES), rows.shape[1], requires_grad=True)
    bias = torch.zeros(len(GRADES), requires_grad=True)
    optimiser = torch.optim.LBFGS([weight, bias], max_iter=40, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        misfit = functional.binary_cross_entropy_with_logits(scaled @ weight.T + bias, reached)
        total = misfit + _PENALTY * weight.square().mean(0).sum()
        total.backward()
        return total

    optimiser.step(loss)
    unscaled = weight.detach() / spread
    return {"weight": unscaled, "bias": bias.detach() - unscaled @ mean}


def train_critic(
    graded: Path, model: Transformer, tokenizer: Tokenizer, out: Path, report: Callable[[str], None]
) -> None:
    choices = read_jsonl(graded, Choice)
    rows = torch.stack([features(reading) for reading in read_choices(choices, model, tokenizer)])
    grades = torch.tensor([grade for choice in choices for grade in choice.grades.values()])
    held = torch.tensor([is_held_out(choice) for choice in choices for _ in choice.grades])
    if held.any() and not held.all():
        trial = fit(rows[~held], grades[~held])
        verdicts = functional.linear(rows[held], **trial)[:, GRADES.index(_SENSIBLE)]
        sensible = grades[held] >= _SENSIBLE
        for name, scores in (("critic", verdicts), ("likelihood", rows[held, -SURPRISES])):
            right = (scores[sensible, None] > scores[~sensible]).float().mean()
            report(f"Held out, the {name} puts a sensible line first in {right:.0%} of pairs.")
    save_file(fit(rows, grades), out)


def is_held_out(choice: Choice) -> bool:
    return zlib.crc32(choice.header.encode()) % _HELD_OUT == 0
