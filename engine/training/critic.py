"""Fitting the critic to the engine's own lines, model-labelled."""

import zlib
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import torch
from pydantic import BaseModel
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from rapback.engine.training.lora import Adapted, Sheet
from rapback.engine.training.verses import end_word
from rapback.engine.writing.critic import GRADES, SURPRISES, features, taps_for
from rapback.engine.writing.draft import Reading
from rapback.engine.writing.sheet import continuing, write_sheet

_PENALTY = 1.0
_SURPRISE_SCALE = 20
"""A few telling numbers among thousands: scaled up, the penalty barely holds them back."""
SENSIBLE = 2
_CHUNK = 16
_HELD_OUT = 10
"""One prompt in so many is kept out of training, to measure it."""


class Choice(BaseModel):
    """Candidates for one line of one draft."""

    header: str
    before: list[str]
    loose: bool = False
    """Whether they were written as loose bars."""
    grades: dict[str, int]
    """By line: 0 broken, 1 doubtful, 2 makes sense, 3 good."""


class Graded(NamedTuple):
    sheet: Sheet
    """The candidate is what is learnt."""
    ending: int
    grade: int


def graded_chunks(choices: Sequence[Choice], tokenizer: Tokenizer) -> list[list[Graded]]:
    """Cut each prompt's lines into chunks that start alike, so that little is read twice."""
    chunks = []
    for _, group in groupby(choices, lambda choice: choice.header):
        lines = sorted(line for choice in group for line in _graded(choice, tokenizer))
        chunks += [lines[at : at + _CHUNK] for at in range(0, len(lines), _CHUNK)]
    return chunks


def _graded(choice: Choice, tokenizer: Tokenizer) -> Iterator[Graded]:
    def length(text: str) -> int:
        return len(tokenizer.encode(f" {text}", add_special_tokens=False).ids) + 1

    for candidate, grade in choice.grades.items():
        *before, line = map(continuing, [*choice.before, candidate])
        loose = {len(before)} if choice.loose else set()
        tokens = tokenizer.encode(write_sheet(choice.header, [*before, line], loose=loose)).ids
        yield Graded((tokens, len(tokens) - length(line)), length(end_word(line)), grade)


@torch.no_grad()
def measure(model: Adapted, chunks: Sequence[Sequence[Graded]]) -> tuple[Tensor, Tensor]:
    """Give every line's features and its grade."""
    rows = torch.cat([read_graded(model, chunk)[0] for chunk in chunks])
    return rows, rows.new_tensor([line.grade for chunk in chunks for line in chunk])


def read_graded(model: Adapted, lines: Sequence[Graded]) -> tuple[Tensor, list[Tensor]]:
    """Give the features as the search would find them, and each line's log-probabilities."""
    states, paths, logprobs = model.read([line.sheet for line in lines])
    ends = [path[-1] for path in paths]
    tapped = torch.stack([states[tap][ends] for tap in taps_for(len(states))], 1)
    readings = [
        Reading((), of_line.tolist(), line.ending, state)
        for line, of_line, state in zip(lines, logprobs, tapped, strict=True)
    ]
    return features(readings), logprobs


def misfit(verdicts: Tensor, grades: Tensor) -> Tensor:
    reached = grades[:, None] >= grades.new_tensor(GRADES)
    return functional.binary_cross_entropy_with_logits(verdicts, reached.float())


def fit(rows: Tensor, grades: Tensor) -> dict[str, Tensor]:
    """Fit a logistic regression for each grade that a line may reach."""
    mean, spread = rows.mean(0), rows.std(0) + 1e-6
    spread[-SURPRISES:] /= _SURPRISE_SCALE
    scaled = (rows - mean) / spread
    weight = rows.new_zeros(len(GRADES), rows.shape[1], requires_grad=True)
    bias = rows.new_zeros(len(GRADES), requires_grad=True)
    optimiser = torch.optim.LBFGS([weight, bias], max_iter=40, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        total = misfit(scaled @ weight.T + bias, grades) + _PENALTY * weight.square().mean(0).sum()
        total.backward()
        return total

    optimiser.step(loss)
    unscaled = weight.detach() / spread
    return {"weight": unscaled, "bias": bias.detach() - unscaled @ mean}


def share_in_order(scores: Tensor, grades: Tensor) -> float:
    """Of all pairs of a sensible line and a senseless one, the share that is scored rightly."""
    sensible = grades >= SENSIBLE
    return float((scores[sensible, None] > scores[~sensible]).float().mean())


def is_held_out(choice: Choice) -> bool:
    return zlib.crc32(choice.header.encode()) % _HELD_OUT == 0
