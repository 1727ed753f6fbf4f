"""The project's own verses: reading them, and laying them out as sheets to learn from."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median_high

from rapback.engine.schemas.errors import BadRequestError
from rapback.engine.schemas.forms import FEET, Meter
from rapback.engine.sound.english.language import english
from rapback.engine.writing.brief import Brief
from rapback.engine.writing.english_header import STYLES, english_header
from rapback.engine.writing.form import LOOSE_SPREAD, Form
from rapback.engine.writing.goals import hear
from rapback.engine.writing.sheet import continuing, write_sheet
from rapback.engine.writing.verifier import Verdict, syllables, verify

_ANNOUNCED = 0.5
"""The share of closing lines that are announced. The rest teach the model to judge a line cold."""
_WITHOUT_TOPIC = 0.12
"""The share of verses shown with no topic, as when a user gives only a line."""


@dataclass(frozen=True)
class Example:
    prompt: str
    scheme: str
    mood: str
    lines: tuple[str, ...]
    style: str
    """The folder's name."""
    kind: str
    """The file's name: `replies`, a foot, or anything else for topics in flow."""

    def verdict(self, meter: Meter | None = None) -> Verdict:
        challenge = self.prompt if self.kind == "replies" else None
        form = Form(
            english(), self.scheme, meter or Meter(), challenge=challenge, spread=LOOSE_SPREAD
        )
        return verify(form, self.lines)


def read_verses(folder: Path) -> Iterator[Example]:
    """Read each style's `.tsv` files: rows of prompt, scheme, mood, and lines joined by ` / `."""
    if not (paths := [path for style in STYLES for path in sorted(folder.glob(f"{style}/*.tsv"))]):
        raise BadRequestError(f"{folder} holds no verses, such as plain/topics.tsv.")
    for path in paths:
        for prompt, scheme, mood, verse in read_rows(path, ("prompt", "scheme", "mood", "verse")):
            lines = tuple(verse.split(" / "))
            yield Example(prompt, scheme.upper(), mood, lines, path.parent.name, path.stem)


def read_rows(path: Path, columns: tuple[str, ...]) -> Iterator[list[str]]:
    for number, row in enumerate(path.read_text("utf-8-sig").splitlines(), 1):
        if not row.strip():
            continue
        if len(cells := [cell.strip() for cell in row.split("\t")]) != len(columns):
            raise BadRequestError(
                f"{path.name}, row {number}: give {', '.join(columns)}, between tabs."
            )
        yield cells


def header_of(example: Example, scheme: str, chance: random.Random) -> str:
    form = Form(english(), scheme)
    length = median_high(syllables(hear(form, line).sounds) for line in example.lines)
    if example.kind == "replies":
        brief = Brief(challenge=example.prompt, style=example.style)
    else:
        topic = example.prompt if chance.random() > _WITHOUT_TOPIC else None
        brief = Brief(topic, mood=example.mood, style=example.style)
    return english_header(brief, scheme, length, FEET.get(example.kind, "") * 2)


def end_word(line: str) -> str:
    last = english().words(line)[-1]
    return line[last.start : last.end]


def sheet_of(example: Example, chance: random.Random) -> tuple[str, str]:
    """Give a verse's header, and the whole sheet."""
    header = header_of(example, example.scheme, chance)
    lines = [continuing(line) for line in example.lines]
    endings = {}
    for at, line in enumerate(lines):
        answers = at == 0 and example.kind == "replies"
        if (answers or example.scheme[at] in example.scheme[:at]) and chance.random() < _ANNOUNCED:
            endings[at] = end_word(line)
    return header, write_sheet(header, lines, endings)
