"""Asking for a verse to be rapped over a beat."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field

from rapback.engine.schemas.base import Endpoint, LanguageCode, Request, Seed

MAX_TEXT = 6000
MAX_LINES = 64
MAX_SYLLABLES = 64
"""In one line."""
MAX_SECONDS = 240
"""The most whose WAV, in base64, a client takes in one event."""
SLOWEST, FASTEST = 60, 160

_ANY_CASE = BeforeValidator(lambda name: name.strip().lower() if isinstance(name, str) else name)
Style = Literal["boom-bap", "trap", "lo-fi"]
Performer = Literal["ljspeech", "john"]
Format = Literal["wav", "ogg"]
DEFAULT_PERFORMER: Performer = "ljspeech"


class PerformanceRequest(Request):
    text: str = Field(max_length=MAX_TEXT)
    language: LanguageCode | None = None
    """By default, the language that the text seems to be in."""
    style: Annotated[Style, _ANY_CASE] = "boom-bap"
    tempo: int | None = Field(default=None, ge=SLOWEST, le=FASTEST)
    """Beats a minute. By default, the tempo at which the lines fill their bars."""
    voice: Annotated[Performer, _ANY_CASE] = DEFAULT_PERFORMER
    format: Annotated[Format, _ANY_CASE] = "wav"
    seed: Seed | None = None


class PerformedLine(BaseModel):
    text: str
    bar: int
    """The bar that it starts in. The intro is bar 0."""
    bars: int
    stress: str
    """A digit a syllable, `1` for those that are put on the grid."""
    hits: list[float]
    """When each of those syllables' vowels starts, in seconds. The last is the rhyme."""


class Performance(BaseModel):
    audio: str
    """The file, in base64."""
    format: Format
    seconds: float
    tempo: int
    style: Style
    voice: Performer
    seed: int
    lines: list[PerformedLine]
    notes: list[str] = []


PERFORMANCES = Endpoint("/v1/performances", PerformanceRequest, Performance)
