"""Reporting a verse, to the server's moderators and to the bot's host."""

import logging
from contextlib import suppress

import discord
from discord import app_commands

from rapback.bot.core import PATIENTLY
from rapback.bot.feature import NO_PINGS, Feature, RefusedError
from rapback.bot.guard import answering
from rapback.bot.reply import replying
from rapback.bot.text import shorten
from rapback.db.base import now
from rapback.db.database import upsert
from rapback.db.tables.privacy import Complaint
from rapback.engine.schemas.errors import RapbackError

log = logging.getLogger(__name__)


class ComplaintForm(discord.ui.Modal, title="Report this verse"):
    def __init__(self, complaints: "Complaints", message: discord.Message) -> None:
        super().__init__(timeout=900)
        self._complaints, self._message = complaints, message
        self._reason: discord.ui.TextInput[ComplaintForm] = discord.ui.TextInput(
            custom_id="reason", style=discord.TextStyle.paragraph, required=False, max_length=500
        )
        self.add_item(discord.ui.Label(text="What is wrong with it?", component=self._reason))

    @answering
    async def on_submit(self, interaction: discord.Interaction) -> None:
        await self._complaints.file(interaction, self._message, self._reason.value)


class Complaints(Feature):
    help = ("To report a verse, open its menu and choose Apps → Report verse.",)
    help_order = 91

    def menus(self) -> list[app_commands.ContextMenu]:
        return [app_commands.ContextMenu(name="Report verse", callback=self._open_form)]

    @answering
    async def _open_form(self, interaction: discord.Interaction, message: discord.Message) -> None:
        if message.author != self.bot.user:
            raise RefusedError("I take reports only on my own messages. Tell a moderator instead.")
        await interaction.response.send_modal(ComplaintForm(self, message))

    async def file(
        self, interaction: discord.Interaction, message: discord.Message, reason: str
    ) -> None:
        async with replying(self.rapback, interaction, private=True, cooldown=False) as reply:
            async with self.rapback.caught_up(PATIENTLY) as session:
                complaint = upsert(session, Complaint).values(
                    message_id=message.id,
                    user_id=interaction.user.id,
                    guild_id=interaction.guild_id,
                    link=message.jump_url,
                    reason=reason.replace("\0", ""),
                    created_at=now(),
                )
                is_new = await session.scalar(
                    complaint.on_conflict_do_nothing().returning(Complaint.message_id)
                )
            if not is_new:
                await reply.show("You have reported this one already.")
                return
            log.warning("Message %d was reported: see `rapback complaints`.", message.id)
            told = await self._tell_moderators(interaction.guild_id, message, reason)
            readers = "this server's moderators and the bot's host" if told else "the bot's host"
            await reply.show(f"Thank you. Your report has gone to {readers}.")

    async def _tell_moderators(
        self, guild_id: int | None, message: discord.Message, reason: str
    ) -> bool:
        if guild_id is None:
            return False
        named = [await feature.report_channel(guild_id) for feature in self.rapback.features]
        if not (channel_id := next(filter(None, named), None)):
            return False
        text = f"A member reported {message.jump_url}"
        with suppress(RapbackError):
            if reason.strip() and (await self.rapback.screen(guild_id, reason)).allowed:
                text += f"\n> {shorten(reason, 1500)}"
        try:
            await self.bot.get_partial_messageable(channel_id).send(text, allowed_mentions=NO_PINGS)
        except discord.HTTPException:
            return False
        return True
