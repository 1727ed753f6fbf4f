"""All that must be saved for a match or a tournament to go on after a restart."""

from typing import Literal

from pydantic import BaseModel

from rapback.engine.schemas.judgements import Side
from rapback.engine.schemas.matches import Match


class Terms(BaseModel):
    turn_seconds: int
    vote_seconds: int


class Outcome(BaseModel):
    winner: Side | None = None
    how: Literal["points", "forfeit", "time", "off"]
    why: str = ""
    """For a match that was called off."""
    ratings: list[tuple[float, float] | None] = []
    """Each player's, before and after."""
    told: bool = False


class BoutState(BaseModel):
    match: Match
    terms: Terms
    home_id: int
    """The channel of the match's card."""
    channel_id: int | None = None
    """Where it is played, once it has begun."""
    night_id: int | None = None
    title: str = "Rap battle"
    accepted: bool = True
    card_id: int | None = None
    prompt_id: int | None = None
    """The message that calls for a verse or for votes."""
    prompted_after: int = 0
    """How many verses there were when it was posted."""
    posts: list[tuple[int, int]] = []
    """The channel and message of each verse."""
    outcome: Outcome | None = None


class Pairing(BaseModel):
    players: tuple[int | None, int | None]
    """Entrants' numbers. None is a bye."""
    match_id: int
    decided: bool = False
    winner: int | None = None


class NightState(BaseModel):
    rounds: int
    terms: Terms
    channel_id: int
    topics: list[str]
    """One for each round of the bracket."""
    card_id: int | None = None
    bracket: list[list[Pairing]] = []
    announced: int = 0
    """How many of the bracket's rounds have been posted."""
    paused: bool = False
    ending: str | None = None
    """Why it was called off."""
    told: bool = False
