"""Reading and changing the rules that a server has set."""

import secrets
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncSession

from rapback.db.database import upsert
from rapback.db.tables.servers import BlockedUser, ServerSettings

_BATCH = 500
_COLUMNS = ServerSettings.__table__.c


@dataclass
class Rules:
    guild_id: int = 0
    stamp: int = 0
    language: str | None = None
    report_channel_id: int | None = None
    channel_ids: list[int] = field(default_factory=list)
    """Empty for every channel."""
    blocked_words: list[str] = field(default_factory=list)
    pronunciations: dict[str, str] = field(default_factory=dict)
    blocked_users: set[int] = field(default_factory=set)


async def stamps(session: AsyncSession) -> dict[int, int]:
    """Give each server's stamp: its rules have changed if that has."""
    rows = await session.execute(select(ServerSettings.guild_id, ServerSettings.stamp))
    return {guild_id: stamp for guild_id, stamp in rows}  # noqa: C416


async def load(session: AsyncSession, guild_ids: Sequence[int]) -> dict[int, Rules]:
    found: dict[int, Rules] = {}
    for start in range(0, len(guild_ids), _BATCH):
        # Stamps are read before blocks, so a change between the two is seen at the next look.
        wanted = ServerSettings.guild_id.in_(guild_ids[start : start + _BATCH])
        rows = await session.execute(select(*_COLUMNS).where(wanted))
        batch = {row["guild_id"]: Rules(**row) for row in rows.mappings()}
        blocks = await session.scalars(select(BlockedUser).where(BlockedUser.guild_id.in_(batch)))
        for block in blocks:
            batch[block.guild_id].blocked_users.add(block.user_id)
        found |= batch
    return found


@asynccontextmanager
async def changing(session: AsyncSession, guild_id: int) -> AsyncIterator[Rules]:
    """Give a server's rules to edit, and save them on leaving."""
    # Writing first takes the row's lock, so that two admins at once lose nothing.
    stamp = secrets.randbits(63)
    await session.execute(
        upsert(session, ServerSettings)
        .values(guild_id=guild_id, stamp=stamp)
        .on_conflict_do_update(index_elements=["guild_id"], set_={"stamp": stamp})
    )
    rules = (await load(session, [guild_id]))[guild_id]
    blocked = set(rules.blocked_users)
    yield rules
    await session.merge(ServerSettings(**{c.name: getattr(rules, c.name) for c in _COLUMNS}))
    session.add_all(
        BlockedUser(guild_id=guild_id, user_id=user_id) for user_id in rules.blocked_users - blocked
    )
    if lifted := blocked - rules.blocked_users:
        await session.execute(
            delete(BlockedUser).filter_by(guild_id=guild_id).where(BlockedUser.user_id.in_(lifted))
        )
