"""Matches and tournaments while they last, and the ratings that outlast them."""

from typing import Any

from sqlalchemy import Double
from sqlalchemy.ext.asyncio import AsyncSession
from sqlalchemy.orm import Mapped, mapped_column

from rapback.db.base import Base, Holds


class StoredMatch(Base):
    __tablename__ = "matches"
    holds = Holds("battles that you are in", ("first_user_id", "second_user_id"), "guild_id")

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    guild_id: Mapped[int | None]
    first_user_id: Mapped[int]
    second_user_id: Mapped[int]
    state: Mapped[dict[str, Any]]

    @classmethod
    async def export_user(cls, session: AsyncSession, user_id: int) -> list[dict[str, Any]]:
        """Leave out the opponent and their verses."""
        return [
            {
                "guild_id": row["guild_id"],
                "verses": row["state"]["match"]["verses"][row["second_user_id"] == user_id :: 2],
            }
            for row in await super().export_user(session, user_id)
        ]


class CrowdVote(Base):
    __tablename__ = "crowd_votes"
    holds = Holds("your votes in battles still open", ("user_id",), "guild_id")

    match_id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(primary_key=True)
    guild_id: Mapped[int | None]
    side: Mapped[str]


class StoredTournament(Base):
    __tablename__ = "tournaments"
    holds = Holds("tournaments that you host", ("user_id",), "guild_id", {"user_id": None})

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    guild_id: Mapped[int]
    user_id: Mapped[int | None]
    state: Mapped[dict[str, Any]]
    """It knows players only by their numbers in `entrants`."""


class Entrant(Base):
    __tablename__ = "entrants"
    holds = Holds("tournaments that you are in", ("user_id",), "guild_id")

    tournament_id: Mapped[int] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    guild_id: Mapped[int]
    user_id: Mapped[int]


class Standing(Base):
    __tablename__ = "standings"
    holds = Holds("your places on leaderboards", ("user_id",), "guild_id")

    guild_id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(primary_key=True)
    rating: Mapped[float] = mapped_column(Double)
    wins: Mapped[int]
    losses: Mapped[int]
    draws: Mapped[int]
