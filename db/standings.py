"""A server's leaderboard, by Elo."""

from collections.abc import Collection, Sequence

from sqlalchemy import delete, func, select
from sqlalchemy.ext.asyncio import AsyncSession

from rapback.db.database import upsert
from rapback.db.tables.battles import Standing

START = 1000.0
_STAKE = 32


def gain(rating: float, opponent: float, score: float) -> float:
    """Give Elo's change for a win (1), a draw (0.5) or a loss (0).

    >>> gain(1000, 1000, 1), round(gain(1400, 1000, 1), 1)
    (16.0, 2.9)
    """
    return _STAKE * (score - 1 / (1 + 10 ** ((opponent - rating) / 400)))


async def ratings(
    session: AsyncSession, guild_id: int, user_ids: Collection[int]
) -> dict[int, float]:
    rows = await session.scalars(
        select(Standing).filter_by(guild_id=guild_id).where(Standing.user_id.in_(user_ids))
    )
    return dict.fromkeys(user_ids, START) | {row.user_id: row.rating for row in rows}


async def record(
    session: AsyncSession, guild_id: int, players: tuple[int, int], score: float, unranked: int
) -> list[tuple[float, float] | None]:
    """Rate a match by the first player's score, and give each one's rating before and after.

    The `unranked` player, the bot, stays at the starting rating: beating it pays ever less.
    """
    before = await ratings(session, guild_id, players)
    moves: list[tuple[float, float] | None] = []
    for player, opponent, own in zip(players, players[::-1], (score, 1 - score), strict=True):
        if player == unranked:
            moves.append(None)
            continue
        change = gain(before[player], before[opponent], own)
        tally = {"wins": int(own == 1), "losses": int(own == 0), "draws": int(own == 0.5)}
        added = {name: getattr(Standing, name) + n for name, n in tally.items()}
        await session.execute(
            upsert(session, Standing)
            .values(guild_id=guild_id, user_id=player, rating=START + change, **tally)
            .on_conflict_do_update(
                index_elements=["guild_id", "user_id"],
                set_={"rating": Standing.rating + change, **added},
            )
        )
        moves.append((before[player], before[player] + change))
    return moves


async def board(
    session: AsyncSession, guild_id: int, size: int, user_id: int
) -> Sequence[tuple[int, Standing]]:
    """Give the top places, and one person's own if it is further down."""
    order = (Standing.rating.desc(), Standing.user_id)
    place = func.row_number().over(order_by=order).label("place")
    places = select(Standing.user_id, place).filter_by(guild_id=guild_id).subquery()
    rows = await session.execute(
        select(places.c.place, Standing)
        .join(places, places.c.user_id == Standing.user_id)
        .where(Standing.guild_id == guild_id)
        .where((places.c.place <= size) | (Standing.user_id == user_id))
        .order_by(places.c.place)
    )
    return [(number, standing) for number, standing in rows]


async def reset(session: AsyncSession, guild_id: int) -> None:
    await session.execute(delete(Standing).filter_by(guild_id=guild_id))
