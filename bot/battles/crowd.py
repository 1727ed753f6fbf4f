"""Who the crowd backs: one voice a person, and none for the players."""

from collections import Counter, defaultdict
from contextlib import suppress
from typing import TYPE_CHECKING, cast

import discord
from sqlalchemy import select

from rapback.bot.commands.reactions import marks_on
from rapback.bot.feature import Asker, RefusedError
from rapback.db.database import upsert
from rapback.db.labels import Kind, Label, verdict
from rapback.db.tables.battles import CrowdVote
from rapback.engine.schemas.judgements import SIDES, Side, ahead

if TYPE_CHECKING:
    from rapback.bot.battles.bout import Bout

_CHEERS: dict[Label, int] = {"fire": 2, "sense": 1, "nonsense": -1}


async def vote(bout: "Bout", user_id: int, side: Side) -> None:
    if user_id in bout.players.values():
        raise RefusedError("Players don't vote in their own match.")
    if bout.is_over:
        raise RefusedError("The vote has closed.")
    async with bout.rapback.database.session() as session:
        await session.execute(
            upsert(session, CrowdVote)
            .values(match_id=bout.id, user_id=user_id, guild_id=bout.guild_id, side=side)
            .on_conflict_do_update(index_elements=["match_id", "user_id"], set_={"side": side})
        )


async def count(bout: "Bout") -> dict[Side, int]:
    """A person backs the side that they voted for, or else the one that they cheered more."""
    if bout.guild_id is None:
        return {}
    backs = {
        user_id: ahead(cheers["first"], cheers["second"])
        for user_id, cheers in (await _cheers(bout)).items()
        if user_id not in bout.players.values() and await _is_welcome(bout, user_id)
    }
    async with bout.rapback.database.session() as session:
        for ballot in await session.scalars(select(CrowdVote).filter_by(match_id=bout.id)):
            backs[ballot.user_id] = cast(Side, ballot.side)
    return Counter(side for side in backs.values() if side)


async def _cheers(bout: "Bout") -> dict[int, Counter[Side]]:
    """Read the reactions from Discord, which also has those made while the bot was down."""
    cheers: dict[int, Counter[Side]] = defaultdict(Counter)
    # A verse that was never answered would give its side an extra chance.
    for at, (channel_id, post_id) in enumerate(bout.state.posts[: 2 * bout.match.round - 2]):
        channel = bout.rapback.bot.get_partial_messageable(channel_id, guild_id=bout.guild_id)
        reactions: dict[int, list[tuple[str, Kind]]] = defaultdict(list)
        with suppress(discord.NotFound, discord.Forbidden):
            for mark in await marks_on(await channel.fetch_message(post_id)):
                reactions[mark.user_id].append((mark.emoji, mark.kind))
        for user_id, theirs in reactions.items():
            cheers[user_id][SIDES[at % 2]] += _CHEERS[verdict(theirs)]
    return cheers


async def _is_welcome(bout: "Bout", user_id: int) -> bool:
    """Someone who may not press the vote buttons may not vote by reaction either."""
    user = cast(discord.User, discord.Object(user_id))
    asker = Asker(user, bout.guild_id, bout.channel_id, bout.state.home_id, None)
    try:
        for feature in bout.rapback.features:
            await feature.check(asker)
    except RefusedError:
        return False
    return True
