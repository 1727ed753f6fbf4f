"""The rules of a match, the same in Discord and in the terminal."""

from pydantic import BaseModel, Field

from rapback.engine.schemas.errors import BadRequestError
from rapback.engine.schemas.judgements import (
    SIDES,
    Exchange,
    Judgement,
    JudgementRequest,
    Side,
    ahead,
)
from rapback.engine.schemas.verses import MAX_TOPIC, ReplyRequest, Round

MAX_MATCH_ROUNDS = 5
MAX_VERSE = 1000
MAX_VERSE_LINES = 16
CROWD_POINTS = 30
"""What the crowd shares out for each round, beside the judge's 100 a side."""
_QUORUM = 3
"""A smaller crowd has fewer points to give, so that one friend can't overrule the judge."""


def check_verse(text: str) -> None:
    if not any(map(str.isalnum, text)):
        raise BadRequestError("There are no words in that. Give me a line or more.")
    if len(text) > MAX_VERSE or sum(map(bool, text.splitlines())) > MAX_VERSE_LINES:
        raise BadRequestError(
            f"Keep a turn to {MAX_VERSE_LINES} lines and {MAX_VERSE:,} characters: "
            "length wins nothing."
        )


class Match(BaseModel):
    """In each round `first` raps, `second` answers, and the judge scores both."""

    rounds: int = Field(default=3, ge=1, le=MAX_MATCH_ROUNDS)
    topic: str | None = Field(default=None, max_length=MAX_TOPIC)
    verses: list[str] = []
    judgements: list[Judgement] = []
    crowd: dict[Side, int] = {}
    """How many people back each side."""

    @property
    def round(self) -> int:
        """The round being played, from 1."""
        return len(self.judgements) + 1

    @property
    def awaits_judge(self) -> bool:
        return len(self.verses) == 2 * self.round

    @property
    def is_played(self) -> bool:
        return self.round > self.rounds

    @property
    def turn(self) -> Side | None:
        return None if self.awaits_judge or self.is_played else SIDES[len(self.verses) % 2]

    def reply_request(self) -> ReplyRequest:
        """Ask for the bot's verse. The bot always answers, so it is `second`."""
        past = [Round(text=each.first, reply=each.second) for each in self._exchanges()]
        return ReplyRequest(text=self.verses[-1], topic=self.topic, rounds=past)

    def judgement_request(self) -> JudgementRequest:
        *past, last = self._exchanges()
        return JudgementRequest(first=last.first, second=last.second, rounds=past, topic=self.topic)

    def _exchanges(self) -> list[Exchange]:
        pairs = zip(self.verses[::2], self.verses[1::2], strict=False)
        return [Exchange(first=first, second=second) for first, second in pairs]

    def judge_points(self, side: Side) -> int:
        return sum(judgement.card(side).total for judgement in self.judgements)

    def crowd_points(self, side: Side) -> int:
        share = self.crowd.get(side, 0) / max(_QUORUM, sum(self.crowd.values()))
        return round(CROWD_POINTS * len(self.judgements) * share)

    def points(self, side: Side) -> int:
        return self.judge_points(side) + self.crowd_points(side)

    @property
    def leader(self) -> Side | None:
        return ahead(*map(self.points, SIDES))
