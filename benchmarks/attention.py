"""Whether GROVER's input attention helps, and whether it makes words repeat.

    python benchmarks/attention.py LYRICS GENERAL [--seeds 3] [--workers 1]

Trains the network at the paper's budget three ways: with no attention; with attention as the paper
describes it; and as its published code has it, where the softmax runs over an axis of length one,
so that every weight is 1. Each then writes 100 lines with no constraint.
"""

import argparse
import math
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import groupby, product
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean

import torch

from rapback.engine.corpus.lyrics import read_lyrics
from rapback.engine.recipes import grover
from rapback.engine.recipes.networks import Gru
from rapback.engine.recipes.words import BREAK, Tokens

KINDS = ("none", "as described", "as coded")


class Summing(Gru):
    def attend(self, scores: torch.Tensor) -> torch.Tensor:
        return (scores.mT.softmax(1) * torch.ones_like(scores)).tril()


def repeats(lines: list[list[int]]) -> tuple[float, float]:
    """Give the shares of words that repeat the one before, and in runs of three or more."""
    runs = [len(list(run)) for line in lines for _, run in groupby(line)]
    return 1 - len(runs) / sum(runs), sum(run for run in runs if run >= 3) / sum(runs)


def trial(
    size: int, general: Tokens, own: Tokens, chunks: int, lines: int, run: tuple[str, int]
) -> tuple[float, ...]:
    kind, seed = run
    torch.manual_seed(seed)
    network = (Summing if kind == "as coded" else Gru)(size, attention=kind != "none")
    loss = grover.learn(network, general, own, chunks, None, lambda news: None)
    return math.exp(loss or 0), *repeats(grover.unconstrained(network, lines, seed))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lyrics", type=Path)
    parser.add_argument("general", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--chunks", type=int, default=grover.CHUNKS)
    parser.add_argument("--lines", type=int, default=100)
    given = parser.parse_args()
    words, general, own = grover.encode(read_lyrics(given.lyrics), read_lyrics(given.general))
    sung = [list(line) for is_break, line in groupby(own.tolist(), BREAK.__eq__) if not is_break]
    print(
        f"{len(words):,} words. The lyrics: {{:.1%}} repeats, {{:.1%}} in runs".format(
            *repeats(sung)
        )
    )
    runs = list(product(KINDS, range(given.seeds)))
    with ProcessPoolExecutor(given.workers, get_context("spawn")) as pool:
        results = list(
            pool.map(partial(trial, len(words), general, own, given.chunks, given.lines), runs)
        )
    for at, kind in enumerate(KINDS):
        columns = zip(*results[at * given.seeds : (at + 1) * given.seeds], strict=True)
        named = zip(
            ("perplexity", "repeats", "in runs"), (".0f", ".1%", ".1%"), columns, strict=True
        )
        cells = (
            f"{n} {fmean(c):{form}} ({min(c):{form}} to {max(c):{form}})" for n, form, c in named
        )
        print(f"{kind}: {', '.join(cells)}", flush=True)


if __name__ == "__main__":
    main()
