"""Asking what rhymes with a word."""

from pydantic import BaseModel, Field

from rapback.engine.schemas.base import Endpoint, LanguageCode, Request, ShortText


class RhymesRequest(Request):
    word: ShortText
    """A word or a short phrase."""
    language: LanguageCode | None = None
    limit: int = Field(default=20, ge=1, le=200)
    """The most words of each kind."""


class Rhymes(BaseModel):
    """Each list has its commonest words first."""

    word: str
    language: LanguageCode
    perfect: list[str]
    slant: list[str]
    multi: list[str]
    """Words that share the last two vowels or more."""


RHYMES = Endpoint("/v1/rhymes", RhymesRequest, Rhymes)
