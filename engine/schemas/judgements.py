"""Asking who won a round."""

from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict, Field

from rapback.engine.schemas.base import Endpoint, LanguageCode, Request
from rapback.engine.schemas.verses import MAX_ROUNDS, MAX_TOPIC, ChallengeText

Side = Literal["first", "second"]
SIDES: tuple[Side, ...] = get_args(Side)
Criterion = Literal["rhyme", "multis", "flow", "answer", "sense"]
WORTH: dict[Criterion, int] = {"rhyme": 25, "multis": 15, "flow": 15, "answer": 20, "sense": 25}
TITLES: dict[Criterion, str] = {
    "rhyme": "End rhyme",
    "multis": "Multis and inner rhyme",
    "flow": "Flow",
    "answer": "Answer",
    "sense": "Sense",
}


def other(side: Side) -> Side:
    return "second" if side == "first" else "first"


def ahead(first: float, second: float) -> Side | None:
    return None if first == second else "first" if first > second else "second"


class Exchange(BaseModel):
    model_config = ConfigDict(extra="forbid")

    first: ChallengeText
    second: ChallengeText


class JudgementRequest(Request):
    first: ChallengeText
    second: ChallengeText
    """The verse that answered `first`."""
    rounds: list[Exchange] = Field(default=[], max_length=MAX_ROUNDS)
    """The earlier rounds, oldest first. `first` answers the last verse in them."""
    topic: str | None = Field(default=None, max_length=MAX_TOPIC)
    language: LanguageCode | None = None
    """By default, the language that each verse seems to be in."""


class Mark(BaseModel):
    criterion: Criterion
    points: int
    out_of: int
    evidence: list[str]
    """The words that earned the points, or what was measured."""


class Scorecard(BaseModel):
    total: int
    """Out of 100."""
    marks: list[Mark]
    faults: list[str]
    """Why lines lost their credit, in sentences that repeat none of the verse."""
    language: LanguageCode


class Judgement(BaseModel):
    first: Scorecard
    second: Scorecard
    winner: Side | None
    """None for a draw."""
    reason: str

    def card(self, side: Side) -> Scorecard:
        return self.first if side == "first" else self.second


JUDGEMENTS = Endpoint("/v1/judgements", JudgementRequest, Judgement)
