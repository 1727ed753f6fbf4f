"""Putting verses and verdicts in a database, the way the bot does."""

from sqlalchemy import select

from kit.scripted import make_verse
from rapback.db import ledger
from rapback.db.changes import Mark, Posted, Reacted


def posted(verse_id, guild_id=1, user_id=99, style="", blind=False, **verse):
    where = {"verse_id": verse_id, "guild_id": guild_id, "channel_id": 5, "user_id": user_id}
    asked = {"endpoint": "/v1/verses", "request": {"topic": "a private topic"}}
    return Posted(**where, **asked, verse=make_verse(**verse), style=style, blind=blind)


def reacted(verse_id, user_id, emoji, kind="normal", added=True, guild_id=1):
    mark = Mark(user_id, emoji, kind)
    return Reacted(verse_id=verse_id, guild_id=guild_id, mark=mark, added=added)


def rated(verse_id, emoji, guild_id=1, **fields):
    """Give a verse, and a reaction by users 1, 2 and so on for each of the emoji."""
    reactions = (reacted(verse_id, n, each, guild_id=guild_id) for n, each in enumerate(emoji, 1))
    return [posted(verse_id, guild_id, **fields), *reactions]


async def apply(database, *changes):
    async with database.session() as session:
        await ledger.apply(session, changes)


async def rows(database, *columns):
    async with database.session() as session:
        return sorted(tuple(row) for row in await session.execute(select(*columns)))
