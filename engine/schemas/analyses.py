"""Asking how a text sounds."""

from typing import Literal

from pydantic import BaseModel, Field

from rapback.engine.schemas.base import Endpoint, LanguageCode, Request
from rapback.engine.schemas.lines import Line

MAX_TEXT = 60_000
MAX_LINES = 1000

Grade = Literal["perfect", "slant", "assonance", "identical"]
"""`identical` is the same sound again, as in right and write: one letter, but no rhyme."""


class AnalysisRequest(Request):
    text: str = Field(max_length=MAX_TEXT)
    language: LanguageCode | None = None
    """By default, the language that the text seems to be in."""
    picture: bool = False


class HeardWord(BaseModel):
    text: str
    span: tuple[int, int]
    syllables: int
    stress: str
    family: str | None
    """The letter of the word's rhyme family."""


class HeardLine(Line):
    stanza: int
    """From 0."""
    words: list[HeardWord]


class Rhyme(BaseModel):
    """One word or several that rhyme with others."""

    line: int
    """From 0."""
    span: tuple[int, int]
    """Where in the line's text it starts and stops, in characters."""
    text: str
    depth: int
    """How many syllables rhyme."""
    grade: Grade
    at_end: bool


class Family(BaseModel):
    letter: str
    rhymes: list[Rhyme]


class Analysis(BaseModel):
    language: LanguageCode
    scheme: str
    """A letter a line, in order of first appearance. After Z come A2, B2 and so on."""
    meter: str
    """Such as `iambic-pentameter`; `iambic` if the lengths vary; else `free`."""
    rhyme_density: float
    """The share of syllables that rhyme, from 0 to 1."""
    lines: list[HeardLine]
    families: list[Family]
    picture: str | None = None
    """A PNG in base64, if one was asked for."""


ANALYSES = Endpoint("/v1/analyses", AnalysisRequest, Analysis)
