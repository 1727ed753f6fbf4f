"""Asking for a verse or a reply."""

from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    field_validator,
    model_validator,
)

from rapback.engine.schemas.base import Endpoint, LanguageCode, Request, Seed, ShortText
from rapback.engine.schemas.errors import BadRequestError
from rapback.engine.schemas.forms import parse_meter, parse_scheme
from rapback.engine.schemas.lines import Line

MAX_TOPIC = 200
MAX_LINE = 200
MAX_STANZAS = 8
MAX_CHALLENGE = 4000
MAX_ROUNDS = 20

Effort = Literal["fast", "normal", "best"]
Name = Annotated[ShortText, AfterValidator(str.lower)]
LineText = Annotated[str, StringConstraints(max_length=MAX_LINE)]
ChallengeText = Annotated[str, StringConstraints(max_length=MAX_CHALLENGE)]


class WritingRequest(Request):
    language: LanguageCode | None = None
    """By default, the language of the voice, else of the user's own line, else English."""
    voice: Name | None = None
    seed: Seed | None = None
    effort: Effort = "normal"


class VerseRequest(WritingRequest):
    scheme: str = Field(default="ABAB", max_length=128)
    topic: str | None = Field(default=None, max_length=MAX_TOPIC)
    line: LineText | None = None
    meter: str = Field(default="flow", max_length=64)
    stanzas: int = Field(default=1, ge=1, le=MAX_STANZAS)
    mood: Name | None = None
    style: Name | None = None
    era: Name | None = None
    keep: dict[int, LineText] = Field(default={}, max_length=256)
    """Lines to hold fixed, by position from 1, counted through all stanzas."""

    @field_validator("scheme")
    @classmethod
    def _letters(cls, typed: str) -> str:
        return parse_scheme(typed)

    @field_validator("meter", mode="before")
    @classmethod
    def _count_as_text(cls, typed: object) -> object:
        return str(typed) if type(typed) is int else typed

    @field_validator("meter")
    @classmethod
    def _meter_name(cls, typed: str) -> str:
        return parse_meter(typed).name

    @model_validator(mode="after")
    def _lines_have_places(self) -> Self:
        size = len(self.scheme) * self.stanzas
        if self.line and self.keep.get(1, self.line) != self.line:
            raise BadRequestError("`line` and `keep` both give line 1: leave one out.")
        for number, line in self.own_lines().items():
            if not 1 <= number <= size:
                raise BadRequestError(f"`keep` names line {number}, but the lines are 1 to {size}.")
            if len(line.splitlines()) > 1:
                raise BadRequestError(f"Line {number} holds a line break: give one line at a time.")
        return self

    def own_lines(self) -> dict[int, str]:
        return self.keep | ({1: self.line} if self.line else {})


class Round(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: ChallengeText
    reply: ChallengeText


class ReplyRequest(WritingRequest):
    text: ChallengeText
    topic: str | None = Field(default=None, max_length=MAX_TOPIC)
    rounds: list[Round] = Field(default=[], max_length=MAX_ROUNDS)


class Verse(BaseModel):
    text: str
    lines: list[Line]
    scheme: str
    """One stanza's letters."""
    meter: str
    language: LanguageCode
    voice: str
    model: str
    seed: int
    notes: list[str] = []
    performable: bool = False
    """Whether this engine has a voice for its language, and it has few enough lines."""


class VoiceInfo(BaseModel):
    name: str
    language: LanguageCode
    model: str
    description: str
    moods: list[str] = []
    styles: list[str] = []
    eras: list[str] = []
    featured: bool = False
    """Whether the bot may pick it, in one of `featured_styles`, when a user names no voice."""
    featured_styles: list[str] = []


class Voices(BaseModel):
    voices: list[VoiceInfo]


VERSES = Endpoint("/v1/verses", VerseRequest, Verse)
REPLIES = Endpoint("/v1/replies", ReplyRequest, Verse)
VOICES_PATH = "/v1/voices"
