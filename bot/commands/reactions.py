"""Reactions become ratings.

Events are recorded as they come. They can be lost, repeated or reordered, and they carry no
time, so once a verse has gone quiet its reactions are read back from Discord, which is the truth.
"""

import asyncio
import time
from datetime import timedelta
from itertools import islice, takewhile

import aiohttp
import discord
from discord.ext import tasks

from rapback.bot.core import PATIENTLY, Rapback
from rapback.bot.feature import Feature
from rapback.db import verses
from rapback.db.changes import Cleared, Deleted, Mark, Reacted, Reread
from rapback.db.database import DatabaseDownError
from rapback.db.labels import Kind, label_of
from rapback.db.verses import Address

_GONE = (10003, 10008)  # Unknown channel, unknown message.
# Few enough that catching up leaves most of Discord's rate limit to the commands.
_AT_ONCE = 4
_A_ROUND = 200


class Reactions(Feature):
    help = ("React 🔥 (fire), 👍 (makes sense) or 👎 (doesn't) to rate a verse.",)
    help_order = 10

    def __init__(self, rapback: Rapback) -> None:
        super().__init__(rapback)
        self._touched: dict[int, float] = {}
        """When each message last had an event, oldest first."""
        self._backlog: dict[int, Address] = {}
        self._missed_events = True
        self._reading = asyncio.Lock()

    async def cog_load(self) -> None:
        self._tick.change_interval(seconds=min(5, self.rapback.settings.reread_seconds))
        self._tick.add_exception_type(Exception)
        self._tick.start()

    async def cog_unload(self) -> None:
        self._tick.cancel()

    @Feature.listener("on_raw_reaction_add")
    @Feature.listener("on_raw_reaction_remove")
    async def on_reaction(self, event: discord.RawReactionActionEvent) -> None:
        me = self.bot.user.id if self.bot.user else None
        if (
            label_of(emoji := str(event.emoji)) is None
            or event.user_id == me
            or event.message_author_id not in (None, me)
            or (event.member and event.member.bot)
        ):
            return
        self._record(
            Reacted(
                verse_id=event.message_id,
                guild_id=event.guild_id,
                mark=Mark(event.user_id, emoji, "burst" if event.burst else "normal"),
                added=event.event_type == "REACTION_ADD",
            )
        )

    @Feature.listener()
    async def on_raw_reaction_clear(self, event: discord.RawReactionClearEvent) -> None:
        self._record(Cleared(verse_id=event.message_id, guild_id=event.guild_id))

    @Feature.listener()
    async def on_raw_reaction_clear_emoji(self, event: discord.RawReactionClearEmojiEvent) -> None:
        if label_of(emoji := str(event.emoji)):
            self._record(Cleared(verse_id=event.message_id, guild_id=event.guild_id, emoji=emoji))

    @Feature.listener()
    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        self.rapback.journal.record(Deleted(verse_id=event.message_id, guild_id=event.guild_id))

    @Feature.listener()
    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        for message_id in event.message_ids:
            self.rapback.journal.record(Deleted(verse_id=message_id, guild_id=event.guild_id))

    @Feature.listener("on_ready")
    @Feature.listener("on_shard_ready")
    async def on_new_session(self, shard_id: int | None = None) -> None:
        """A resumed session replays what it missed, but a new one does not."""
        self._missed_events = True
        await self._catch_up()

    def _record(self, change: Reacted | Cleared) -> None:
        self.rapback.journal.record(change)
        self._touch(change.verse_id)

    def _touch(self, verse_id: int) -> None:
        self._touched.pop(verse_id, None)
        self._touched[verse_id] = time.monotonic()

    @tasks.loop()
    async def _tick(self) -> None:
        if self.bot.is_ready() and not self._reading.locked():
            await self._catch_up()

    async def _catch_up(self) -> None:
        async with self._reading:
            try:
                while due := await self._due():
                    for start in range(0, len(due), _AT_ONCE):
                        await asyncio.gather(*map(self._reread, due[start : start + _AT_ONCE]))
            except DatabaseDownError:
                return

    async def _due(self) -> list[Address]:
        """Give the next verses to read: those gone quiet, then those from before the downtime."""
        settings = self.rapback.settings
        due: list[Address] = []
        while not due and (self._missed_events or self._quiet()):
            quiet = self._quiet()
            async with self.rapback.caught_up(PATIENTLY) as session:
                due = await verses.addresses(session, quiet)
                if self._missed_events:
                    span = timedelta(days=settings.reconcile_days)
                    recent = await verses.recent(session, span, self.rapback.shards)
                    self._backlog = {address.verse_id: address for address in recent}
                    self._missed_events = False
            for verse_id, touched_at in quiet.items():
                if self._touched[verse_id] == touched_at:
                    del self._touched[verse_id]
        return due + [self._backlog.pop(key) for key in list(islice(self._backlog, _A_ROUND))]

    def _quiet(self) -> dict[int, float]:
        before = time.monotonic() - self.rapback.settings.reread_seconds
        quiet = takewhile(lambda touch: touch[1] <= before, self._touched.items())
        return dict(islice(quiet, _A_ROUND))

    async def _reread(self, address: Address) -> None:
        verse_id, channel_id, guild_id = address
        if verse_id in self._touched or not self._may_read(address):
            return
        channel = self.bot.get_partial_messageable(channel_id, guild_id=guild_id)
        try:
            marks = await marks_on(await channel.fetch_message(verse_id))
        except (discord.DiscordServerError, aiohttp.ClientError, OSError):
            self._touch(verse_id)
        except discord.HTTPException as error:
            if error.code in _GONE:
                self.rapback.journal.record(Deleted(verse_id=verse_id, guild_id=guild_id))
            elif error.status == 429:
                self._touch(verse_id)
        else:
            # An event that came meanwhile may be newer than what was read, and brings its own turn.
            if verse_id not in self._touched:
                self.rapback.journal.record(
                    Reread(verse_id=verse_id, guild_id=guild_id, marks=marks)
                )

    def _may_read(self, address: Address) -> bool:
        """Ask only where it may work: Discord bans an address that is refused too often."""
        if address.guild_id is None:
            return True
        if (guild := self.bot.get_guild(address.guild_id)) is None:
            return False
        # An archived thread is in no cache, and can still be read.
        channel = guild.get_channel(address.channel_id)
        return channel is None or channel.permissions_for(guild.me).read_message_history


async def marks_on(message: discord.Message) -> set[Mark]:
    marks = set()
    for reaction in message.reactions:
        if label_of(emoji := str(reaction.emoji)) is None:
            continue
        # The bot's own seed is no reason to ask who reacted.
        others: dict[Kind, int] = {
            "normal": reaction.count - reaction.burst_count - reaction.me,
            "burst": reaction.burst_count,
        }
        for kind, count in others.items():
            if count > 0:
                users = reaction.users(type=discord.ReactionType[kind])
                marks |= {Mark(user.id, emoji, kind) async for user in users if not user.bot}
    return marks
