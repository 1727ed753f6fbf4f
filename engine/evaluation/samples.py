"""Verses written for judging, kept as JSON Lines."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from rapback.engine.corpus.files import read_text
from rapback.engine.schemas.errors import BadRequestError, explain

Row = TypeVar("Row", bound=BaseModel)


class Sample(BaseModel):
    system: str
    prompt: str
    """What the user asked for, as a judge should read it."""
    text: str
    seconds: float | None = None


def read_rows(path: Path) -> list[tuple[int, str]]:
    """Give a text file's rows that aren't blank, with their numbers."""
    rows = read_text(path).splitlines()
    return [(number, row.strip()) for number, row in enumerate(rows, 1) if row.strip()]


def read_jsonl(path: Path, kind: type[Row]) -> list[Row]:
    rows = []
    for number, row in read_rows(path):
        try:
            rows.append(kind.model_validate_json(row))
        except ValidationError as error:
            raise BadRequestError(f"{path}, row {number}: {explain(error)}") from error
    return rows


def write_samples(samples: list[Sample], path: Path) -> None:
    path.write_text("".join(sample.model_dump_json() + "\n" for sample in samples), "utf-8")
