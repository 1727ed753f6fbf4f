"""What a server's admins and moderators have chosen."""

from sqlalchemy import JSON
from sqlalchemy.ext.asyncio import AsyncSession
from sqlalchemy.orm import Mapped, mapped_column

from rapback.db.base import Base, Holds


class ServerSettings(Base):
    __tablename__ = "server_settings"
    holds = Holds("a server's settings and taught words", (), "guild_id")

    guild_id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    stamp: Mapped[int]
    """Drawn afresh at each change, here or in the server's blocks, for other processes to see."""
    language: Mapped[str | None]
    report_channel_id: Mapped[int | None]
    channel_ids: Mapped[list[int]] = mapped_column(JSON, default=list)
    blocked_words: Mapped[list[str]] = mapped_column(JSON, default=list)
    pronunciations: Mapped[dict[str, str]] = mapped_column(JSON, default=dict)


class BlockedUser(Base):
    __tablename__ = "blocked_users"
    holds = Holds("blocks on you, which only a server's admins can erase", ("user_id",), "guild_id")

    guild_id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(primary_key=True)

    @classmethod
    async def erase_user(cls, session: AsyncSession, user_id: int) -> None:
        """Keep the block, or anyone could lift their own."""
