"""Asking for a verse to be mended, or for one of its lines to be written again."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from rapback.engine.schemas.base import Endpoint
from rapback.engine.schemas.errors import BadRequestError
from rapback.engine.schemas.forms import parse_meter, parse_scheme
from rapback.engine.schemas.verses import (
    MAX_TOPIC,
    ChallengeText,
    LineText,
    Name,
    Verse,
    WritingRequest,
)

MAX_TEXT = 60_000
MAX_AVOIDED = 20

Scheme = Annotated[str, Field(max_length=128), AfterValidator(parse_scheme)]
MeterName = Annotated[
    str,
    Field(max_length=64, coerce_numbers_to_str=True),
    AfterValidator(lambda typed: parse_meter(typed).name),
]


class RepairRequest(WritingRequest):
    text: str = Field(max_length=MAX_TEXT)
    scheme: Scheme | None = None
    """One stanza's letters. By default, the scheme that the text comes nearest to."""
    meter: MeterName = "flow"
    topic: str | None = Field(default=None, max_length=MAX_TOPIC)
    mood: Name | None = None
    style: Name | None = None
    era: Name | None = None
    redo: int | None = Field(default=None, ge=1)
    """A line to write again, from 1, counted through all stanzas. No other line changes."""
    avoid: list[LineText] = Field(default=[], max_length=MAX_AVOIDED)
    """Lines that a new one must differ from, such as earlier tries."""
    challenge: ChallengeText | None = None
    """With `redo`, the message that the verse answers."""

    @model_validator(mode="after")
    def _challenge_needs_redo(self) -> Self:
        if self.challenge and not self.redo:
            raise BadRequestError("`challenge` goes with `redo`: name a line, or leave it out.")
        return self


REPAIRS = Endpoint("/v1/repairs", RepairRequest, Verse)
