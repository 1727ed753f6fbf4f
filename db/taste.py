"""A server's taste in voices and styles, and Thompson sampling on it."""

import random
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import Double, case, cast, func, select
from sqlalchemy.ext.asyncio import AsyncSession

from rapback.db.base import now
from rapback.db.labels import POINTS
from rapback.db.tables.ratings import Verdict
from rapback.db.tables.verses import StoredVerse

MEMORY = timedelta(days=90)


class Writer(NamedTuple):
    voice: str
    style: str = ""


class Opinion(NamedTuple):
    people: int = 0
    points: float = 0
    """The sum of each person's mean points, from 0 to 1 a person."""


async def opinions(session: AsyncSession, guild_id: int) -> dict[Writer, Opinion]:
    """Sum a server's verdicts. A person has one vote on a writer, however much they rate."""
    points = cast(case(POINTS, value=Verdict.label), Double)
    people = (
        select(StoredVerse.voice, StoredVerse.style, func.avg(points).label("mean"))
        .join(Verdict, Verdict.verse_id == StoredVerse.id)
        .where(StoredVerse.guild_id == guild_id, StoredVerse.created_at >= now() - MEMORY)
        .group_by(StoredVerse.voice, StoredVerse.style, Verdict.user_id)
        .subquery()
    )
    figures = (each(people.c.mean) for each in (func.count, func.sum, func.min, func.max))
    rows = await session.execute(
        select(people.c.voice, people.c.style, *figures).group_by(people.c.voice, people.c.style)
    )
    return {Writer(voice, style): trimmed(*votes) for voice, style, *votes in rows}


def trimmed(people: int, total: float, lowest: float, highest: float) -> Opinion:
    """Drop the kindest vote and the harshest, so that no one person's is felt."""
    return Opinion(people - 2, total - lowest - highest) if people > 2 else Opinion()


def choose(
    writers: Sequence[Writer], taste: Mapping[Writer, Opinion], rng: random.Random
) -> Writer:
    """Pick each writer as often as it is likely to be the server's favourite."""

    def draw(writer: Writer) -> float:
        people, points = taste.get(writer, Opinion())
        return rng.betavariate(1 + points, 1 + people - points)

    return max(writers, key=draw)
