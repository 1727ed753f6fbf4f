"""Showing and erasing what every table holds about a person or a server."""

from collections.abc import Collection
from datetime import timedelta
from typing import Any

from sqlalchemy import delete, exists, select, union
from sqlalchemy.ext.asyncio import AsyncSession

from rapback.db import ledger
from rapback.db.base import now
from rapback.db.changes import Forgotten
from rapback.db.database import Database, upsert
from rapback.db.pseudonyms import pseudonyms
from rapback.db.tables import tables
from rapback.db.tables.privacy import Departure, Erasure
from rapback.db.tables.ratings import Reaction
from rapback.db.tables.verses import TERMINAL, StoredVerse


async def export_user(session: AsyncSession, user_id: int) -> dict[str, list[dict[str, Any]]]:
    """Give a person's rows, under each table's own account of them."""
    found: dict[str, list[dict[str, Any]]] = {}
    for table in tables():
        if rows := await table.export_user(session, user_id):
            found.setdefault(table.holds.what, []).extend(rows)
    return found


async def erase_user(database: Database, user_id: int) -> None:
    async with database.session() as session:
        await ledger.lock(session)
        # Through the ledger first, so that totals and scores lose these verdicts too.
        rated = await session.scalars(select(Reaction.verse_id).filter_by(user_id=user_id))
        changes = [Forgotten(verse_id=verse_id, user_id=user_id) for verse_id in set(rated)]
        for start in range(0, len(changes), ledger.BATCH):
            await ledger.apply(session, changes[start : start + ledger.BATCH])
        for table in reversed(tables()):
            await table.erase_user(session, user_id)
        pseudonym = await pseudonyms(session)
        await session.merge(Erasure(pseudonym=pseudonym(user_id), erased_at=now()))
    await database.scrub()


async def erase_guild(database: Database, guild_id: int) -> None:
    async with database.session() as session:
        await ledger.lock(session)
        for table in reversed(tables()):
            await table.erase_guild(session, guild_id)
    await database.scrub()


async def known_guilds(session: AsyncSession) -> set[int]:
    columns = (table.__table__.c[table.holds.guild] for table in tables() if table.holds.guild)
    found = await session.scalars(union(*(select(column).distinct() for column in columns)))
    return set(found) - {None, TERMINAL}


async def note_departures(session: AsyncSession, guild_ids: Collection[int]) -> None:
    """Start the clock on servers' data, unless it is running already."""
    if rows := [{"guild_id": guild_id, "left_at": now()} for guild_id in guild_ids]:
        await session.execute(upsert(session, Departure).on_conflict_do_nothing(), rows)


async def drop_strays(session: AsyncSession) -> None:
    """Drop reactions that have waited a day for a verse: their message was something else."""
    await session.execute(
        delete(Reaction).where(
            Reaction.created_at < now() - timedelta(days=1),
            ~exists().where(StoredVerse.id == Reaction.verse_id),
        ),
        execution_options={"synchronize_session": False},
    )
