"""Removing a server's data some time after the bot has left it, and a deleted channel's words."""

import logging
from contextlib import suppress
from datetime import timedelta

import discord
from discord.ext import tasks
from sqlalchemy import delete, select

from rapback.bot.core import PATIENTLY
from rapback.bot.feature import Feature
from rapback.db import privacy, verses
from rapback.db.base import now
from rapback.db.changes import Deleted
from rapback.db.database import DatabaseDownError
from rapback.db.tables.privacy import Departure

log = logging.getLogger(__name__)


class Retention(Feature):
    """An outage hides no departure: each sweep compares the database with the bot's servers."""

    async def cog_load(self) -> None:
        self._sweeps.add_exception_type(Exception)
        self._sweeps.start()

    async def cog_unload(self) -> None:
        self._sweeps.cancel()

    @Feature.listener()
    async def on_guild_remove(self, guild: discord.Guild) -> None:
        with suppress(DatabaseDownError):
            async with self.rapback.database.session() as session:
                await privacy.note_departures(session, [guild.id])

    @Feature.listener()
    async def on_guild_join(self, guild: discord.Guild) -> None:
        with suppress(DatabaseDownError):
            async with self.rapback.database.session() as session:
                await session.execute(delete(Departure).filter_by(guild_id=guild.id))

    @Feature.listener()
    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        await self._withdraw(channel.guild.id, channel.id)

    @Feature.listener()
    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        await self._withdraw(event.guild_id, event.thread_id)

    async def _withdraw(self, guild_id: int, channel_id: int) -> None:
        """Discord sends no event for each message that goes with its channel."""
        with suppress(DatabaseDownError):
            async with self.rapback.caught_up(PATIENTLY) as session:
                gone = await verses.in_channel(session, guild_id, channel_id)
            for address in gone:
                self.rapback.journal.record(Deleted(verse_id=address.verse_id, guild_id=guild_id))

    @Feature.listener()
    async def on_ready(self) -> None:
        await self.sweep()

    @tasks.loop(hours=6)
    async def _sweeps(self) -> None:
        await self.sweep()

    async def sweep(self) -> None:
        # Until then, or without that intent, every server would look abandoned.
        if not (self.bot.is_ready() and self.bot.intents.guilds):
            return
        database = self.rapback.database
        deadline = now() - timedelta(days=self.rapback.settings.retention_days)
        with suppress(DatabaseDownError):
            async with database.session() as session:
                known = await privacy.known_guilds(session)
                await privacy.note_departures(session, [g for g in known if self._has_left(g)])
                departures = (await session.scalars(select(Departure))).all()
                for departure in departures:
                    if self.bot.get_guild(departure.guild_id):
                        await session.delete(departure)
                if self.rapback.serves(None):  # One process does it for all.
                    await privacy.drop_strays(session)
            for departure in departures:
                if departure.left_at <= deadline and self._has_left(departure.guild_id):
                    await privacy.erase_guild(database, departure.guild_id)
                    log.info("Erased the data of server %d.", departure.guild_id)

    def _has_left(self, guild_id: int) -> bool:
        return self.rapback.serves(guild_id) and self.bot.get_guild(guild_id) is None
