"""Asking whether the bot may post a user's text."""

from pydantic import BaseModel, Field

from rapback.engine.schemas.base import Endpoint, Request

MAX_SCREENED = 6000


class ScreeningRequest(Request):
    text: str = Field(max_length=MAX_SCREENED)


class Screening(BaseModel):
    allowed: bool
    reason: str | None = None
    """Why not, in a sentence that repeats none of the text."""


SCREENINGS = Endpoint("/v1/screenings", ScreeningRequest, Screening)
