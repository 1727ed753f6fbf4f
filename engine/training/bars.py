"""Loose bars: for a topic or a message, an opener and one-liners that owe each other no rhyme."""

import random
from collections.abc import Iterator
from pathlib import Path

from rapback.engine.training.verses import Example, end_word, header_of, read_rows
from rapback.engine.writing.sheet import continuing, write_sheet

_ANSWERS = 3
"""A reply's row opens with so many lines that rhyme with the message."""
_ANNOUNCED = 0.15
"""The share of bars that close no rhyme and are announced anyway, to practise landing a word."""
_LATE = 0.2
"""The share of bars that follow other bars, as they do after a verse's first lines."""


def read_bars(folder: Path) -> Iterator[Example]:
    """Read `loose/*.tsv`: rows of prompt, mood, and lines joined by ` / `."""
    for path in sorted(folder.glob("loose/*.tsv")):
        for prompt, mood, lines in read_rows(path, ("prompt", "mood", "lines")):
            yield Example(prompt, "", mood, tuple(lines.split(" / ")), "plain", path.stem)


def sheets_of(example: Example, chance: random.Random) -> tuple[str, list[str]]:
    """Give the header, and a sheet that ends with each bar."""
    replies = example.kind == "replies"
    header = header_of(example, "AABB" if replies else chance.choice(["AABB", "ABAB"]), chance)
    lines = [continuing(line) for line in example.lines]
    openers, bars = (lines[:_ANSWERS], lines[_ANSWERS:]) if replies else (lines[:1], lines[1:])
    chance.shuffle(openers)
    first, *others = openers
    sheets = []
    for before, answer in zip(([first], []), others, strict=False):
        endings = {len(before): end_word(answer)} if chance.random() < 0.5 else {}
        sheets.append(write_sheet(header, [*before, answer], endings))
    before = [first]
    for bar in chance.sample(bars, len(bars)):
        at = len(before)
        endings = {at: end_word(bar)} if chance.random() < _ANNOUNCED else {}
        # Where a later bar builds on this one, it reads as an ordinary line of the verse.
        leads = not endings and chance.random() < _LATE
        loose = set() if leads else {at}
        sheets.append(write_sheet(header, [*before, bar], endings, loose))
        before = [*before, bar] if leads else before
    return header, sheets
