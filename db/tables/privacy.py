"""What it takes to forget people and servers, and to hear complaints."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from rapback.db.base import Base, Holds


class Installation(Base):
    """One row, made with the database."""

    __tablename__ = "installation"
    holds = Holds("the key behind pseudonyms", (), None)

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    secret: Mapped[str]


class Erasure(Base):
    """Keeps an erased person's old reactions, which Discord still has, from being read again."""

    __tablename__ = "erasures"
    holds = Holds("when an erasure was made, under a pseudonym", (), None)

    pseudonym: Mapped[str] = mapped_column(primary_key=True)
    erased_at: Mapped[datetime]


class Departure(Base):
    __tablename__ = "departures"
    holds = Holds("servers that the bot has left", (), "guild_id")

    guild_id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    left_at: Mapped[datetime]


class Complaint(Base):
    __tablename__ = "complaints"
    holds = Holds("reports that you made", ("user_id",), "guild_id")

    message_id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(primary_key=True)
    guild_id: Mapped[int | None]
    link: Mapped[str]
    reason: Mapped[str]
    created_at: Mapped[datetime]
