"""The blind study's stock of verses."""

from collections import Counter
from collections.abc import Collection

from sqlalchemy import exists, false, func, select, true
from sqlalchemy.ext.asyncio import AsyncSession

from rapback.db.tables.ratings import Verdict
from rapback.db.tables.verses import StoredVerse

PANEL = 4
"""Raters for each verse, as in Bollyrics."""


async def next_verse(
    session: AsyncSession, guild_id: int, language: str, user_id: int, skip: Collection[int] = ()
) -> StoredVerse | None:
    """Deal the verse that is nearest to a full panel, of those that this person hasn't rated."""
    raters = StoredVerse.fire + StoredVerse.sense + StoredVerse.nonsense
    rated = exists().where(Verdict.verse_id == StoredVerse.id, Verdict.user_id == user_id)
    return await session.scalar(
        select(StoredVerse)
        .filter_by(guild_id=guild_id, blind=true(), withdrawn=false(), language=language)
        .where(raters < PANEL, ~rated, StoredVerse.id.not_in(skip))
        .order_by(raters.desc(), func.random())
        .limit(1)
    )


async def written(session: AsyncSession, guild_id: int, language: str) -> Counter[str]:
    """Count the study's verses in a language, by voice."""
    rows = await session.execute(
        select(StoredVerse.voice, func.count())
        .filter_by(guild_id=guild_id, blind=true(), language=language)
        .group_by(StoredVerse.voice)
    )
    return Counter(dict(rows.all()))
