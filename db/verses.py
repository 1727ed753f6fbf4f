"""Finding stored verses."""

from collections.abc import Collection, Sequence
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import ColumnElement, false, select
from sqlalchemy.ext.asyncio import AsyncSession

from rapback.db.shards import Shards
from rapback.db.tables.verses import StoredVerse


class Address(NamedTuple):
    """Where a verse's message is."""

    verse_id: int
    channel_id: int
    guild_id: int | None


async def find(session: AsyncSession, verse_id: int, guild_id: int | None) -> StoredVerse | None:
    """Give a verse only to the server that it belongs to, and only while it has its words."""
    verse = await session.get(StoredVerse, verse_id)
    return verse if verse and verse.guild_id == guild_id and not verse.withdrawn else None


async def top(session: AsyncSession, guild_id: int, limit: int) -> Sequence[StoredVerse]:
    best = await session.scalars(
        select(StoredVerse)
        .filter_by(guild_id=guild_id, blind=false(), withdrawn=false())
        .where(StoredVerse.score > 0.001)
        .order_by(StoredVerse.score.desc())
        .limit(limit)
    )
    return best.all()


async def recent(session: AsyncSession, span: timedelta, shards: Shards) -> list[Address]:
    """Count back from these shards' last activity: their downtime may be longer than `span`."""
    own = shards.holding(StoredVerse.guild_id)
    last = await session.scalar(
        select(StoredVerse.active_at)
        .where(own, StoredVerse.channel_id.is_not(None))
        .order_by(StoredVerse.active_at.desc())
        .limit(1)
    )
    return await _addresses(session, own & (StoredVerse.active_at > last - span)) if last else []


async def in_channel(session: AsyncSession, guild_id: int, channel_id: int) -> list[Address]:
    here = (StoredVerse.guild_id == guild_id) & (StoredVerse.channel_id == channel_id)
    return await _addresses(session, here)


async def addresses(session: AsyncSession, verse_ids: Collection[int]) -> list[Address]:
    return await _addresses(session, StoredVerse.id.in_(verse_ids))


async def _addresses(session: AsyncSession, condition: ColumnElement[bool]) -> list[Address]:
    rows = await session.execute(
        select(StoredVerse.id, StoredVerse.channel_id, StoredVerse.guild_id)
        .where(condition, StoredVerse.channel_id.is_not(None))
        .order_by(StoredVerse.active_at.desc())
    )
    return [Address._make(row) for row in rows]
