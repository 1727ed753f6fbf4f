"""Reactions as they stand, the verdicts that follow from them, and running totals."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from rapback.db.base import Base, Holds


class Reaction(Base):
    """No foreign key: a reaction can arrive before its verse is saved."""

    __tablename__ = "reactions"
    holds = Holds("reactions and rating buttons that you pressed", ("user_id",), "guild_id")

    verse_id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(primary_key=True, index=True)
    emoji: Mapped[str] = mapped_column(primary_key=True)
    """As Discord sent it, since each skin tone is added and removed by itself."""
    kind: Mapped[str] = mapped_column(primary_key=True)
    guild_id: Mapped[int | None]
    created_at: Mapped[datetime]


class Verdict(Base):
    __tablename__ = "verdicts"
    holds = Holds("verdicts that you gave", ("user_id",), "guild_id")

    verse_id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(primary_key=True, index=True)
    guild_id: Mapped[int | None]
    label: Mapped[str]


class Tally(Base):
    """How many verses of one sort have one split of verdicts: all that the statistics need."""

    __tablename__ = "tallies"
    holds = Holds("totals of verdicts", (), "guild_id")

    guild_id: Mapped[int] = mapped_column(primary_key=True)
    """Direct messages count with the terminal, under 0."""
    blind: Mapped[bool] = mapped_column(primary_key=True)
    voice: Mapped[str] = mapped_column(primary_key=True)
    language: Mapped[str] = mapped_column(primary_key=True)
    scheme: Mapped[str] = mapped_column(primary_key=True)
    fire: Mapped[int] = mapped_column(primary_key=True)
    sense: Mapped[int] = mapped_column(primary_key=True)
    nonsense: Mapped[int] = mapped_column(primary_key=True)
    verses: Mapped[int]
