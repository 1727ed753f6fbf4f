"""Every verse that was shown."""

from datetime import datetime
from typing import Any

from sqlalchemy import Double, Index
from sqlalchemy.orm import Mapped, mapped_column

from rapback.db.base import Base, Holds
from rapback.engine.schemas.verses import Verse

TERMINAL = 0
"""Stands for the server and the user of `rapback chat`."""

# A prompt shows through its verse, so both go. What stays describes the writer, for statistics.
WITHDRAWN: dict[str, Any] = {"user_id": None, "request": {}, "answer": {}, "withdrawn": True}


class StoredVerse(Base):
    __tablename__ = "verses"
    __table_args__ = (
        Index(None, "guild_id", "blind", "withdrawn", "score"),
        Index(None, "guild_id", "created_at"),
    )
    holds = Holds(
        "verses that you asked for, with your prompts", ("user_id",), "guild_id", WITHDRAWN
    )

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    """The message's ID, where the verse has a message of its own."""
    guild_id: Mapped[int | None]
    channel_id: Mapped[int | None]
    """None where there is no message to react to."""
    user_id: Mapped[int | None] = mapped_column(index=True)
    endpoint: Mapped[str]
    request: Mapped[dict[str, Any]]
    """As the user made it, without the server's fields."""
    answer: Mapped[dict[str, Any]]
    voice: Mapped[str]
    style: Mapped[str]
    model: Mapped[str]
    seed: Mapped[int]
    language: Mapped[str]
    scheme: Mapped[str]
    blind: Mapped[bool]
    """Written for the blind study."""
    withdrawn: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[datetime]
    active_at: Mapped[datetime] = mapped_column(index=True)
    """When it was posted or its verdicts last changed."""
    fire: Mapped[int] = mapped_column(default=0)
    sense: Mapped[int] = mapped_column(default=0)
    nonsense: Mapped[int] = mapped_column(default=0)
    score: Mapped[float] = mapped_column(Double, default=0)

    @property
    def verse(self) -> Verse:
        return Verse.model_validate(self.answer)
