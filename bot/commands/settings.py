"""/settings. It passes no checks but its own, so admins can't lock themselves out."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, Self, cast

import discord
from discord import app_commands
from discord.app_commands import Range
from discord.ui import Button, DynamicItem, Item, View

from rapback.bot.buttons import view_of
from rapback.bot.commands.house_rules import house_rules, tidy
from rapback.bot.commands.rap import LANGUAGES
from rapback.bot.core import PATIENTLY
from rapback.bot.feature import Feature, RefusedError
from rapback.bot.guard import answering, rapback_of
from rapback.bot.listing import listing
from rapback.bot.reply import Reply, replying
from rapback.bot.text import COLOUR, escape
from rapback.db import standings
from rapback.db.changes import Deleted
from rapback.db.servers import Rules
from rapback.engine.schemas.errors import BadRequestError

_FIELD = 1024
_SEPARATORS = re.compile("[,;，；、\r\n\t]")
# A link ends in its message's ID, and so does what Discord's "Copy ID" gives.
_MESSAGE_ID = re.compile(r"(?:^|[/-])([0-9]{15,19})[/>\s]*$")


@asynccontextmanager
async def _as_admin(interaction: discord.Interaction) -> AsyncIterator[Reply]:
    if not interaction.permissions.manage_guild:
        raise RefusedError("That needs the Manage Server permission.")
    async with replying(
        rapback_of(interaction), interaction, private=True, cooldown=False
    ) as reply:
        yield reply


@asynccontextmanager
async def _editing(interaction: discord.Interaction) -> AsyncIterator[Rules]:
    """Give the rules to edit, then save them and show them as they stand."""
    async with _as_admin(interaction) as reply:
        async with house_rules(rapback_of(interaction)).changing(reply.guild_id) as rules:
            yield rules
        embed, files = _summary(rules)
        await reply.show("Saved.", embed=embed, files=files)


class ResetButton(DynamicItem[Button[View]], template="rapback:settings:reset"):
    def __init__(self) -> None:
        style = discord.ButtonStyle.danger
        super().__init__(Button(custom_id="rapback:settings:reset", label="Reset it", style=style))

    @classmethod
    async def from_custom_id(
        cls, interaction: discord.Interaction, item: Item[Any], match: re.Match[str]
    ) -> Self:
        return cls()

    @answering
    async def callback(self, interaction: discord.Interaction) -> None:
        await interaction.response.edit_message(view=None)
        async with _as_admin(interaction) as reply:
            async with rapback_of(interaction).caught_up(PATIENTLY) as session:
                await standings.reset(session, cast(int, reply.guild_id))
            await reply.show("The leaderboard is empty again.")


class Settings(Feature):
    help = ("`/settings` lets admins choose my channels and language, and block words or people.",)
    help_order = 80
    dynamic_items = (ResetButton,)
    settings = app_commands.Group(
        name="settings",
        description="Set me up for this server",
        guild_only=True,
        default_permissions=discord.Permissions(manage_guild=True),
    )
    channels = app_commands.Group(name="channels", description="Where I work", parent=settings)

    @settings.command()
    @answering
    async def show(self, interaction: discord.Interaction) -> None:
        """See this server's settings."""
        async with _as_admin(interaction) as reply:
            embed, files = _summary(house_rules(self.rapback).of(reply.guild_id))
            await reply.show(embed=embed, files=files)

    @channels.command()
    @app_commands.describe(channel="A channel with its threads, or a whole category")
    @answering
    async def add(
        self, interaction: discord.Interaction, channel: discord.abc.GuildChannel
    ) -> None:
        """Work here. Once there is a list, I keep out of every other channel."""
        async with _editing(interaction) as rules:
            # A deleted channel can't be picked for removal, so it goes now.
            standing = filter(channel.guild.get_channel, rules.channel_ids)
            rules.channel_ids = list(dict.fromkeys([*standing, channel.id]))

    @channels.command(name="remove")
    @app_commands.describe(channel="A channel or category on the list")
    @answering
    async def drop(
        self, interaction: discord.Interaction, channel: discord.abc.GuildChannel
    ) -> None:
        """Take a channel off the list."""
        async with _editing(interaction) as rules:
            if channel.id not in rules.channel_ids:
                raise BadRequestError("That one isn't on the list. Add the ones where I may work.")
            if rules.channel_ids == [channel.id]:
                raise BadRequestError(
                    "That is my only channel. Add another first, or choose /settings channels all."
                )
            rules.channel_ids.remove(channel.id)

    @channels.command(name="all")
    @answering
    async def everywhere(self, interaction: discord.Interaction) -> None:
        """Clear the list, and work in every channel."""
        async with _editing(interaction) as rules:
            rules.channel_ids = []

    @settings.command()
    @app_commands.describe(language="Leave it out to clear the setting")
    @app_commands.choices(language=LANGUAGES)
    @answering
    async def language(self, interaction: discord.Interaction, language: str | None = None) -> None:
        """Choose the language that I write in when a request names none."""
        async with _editing(interaction) as rules:
            rules.language = language

    @settings.command()
    @app_commands.describe(words="Words or phrases, with commas between them", user="A person")
    @answering
    async def block(
        self,
        interaction: discord.Interaction,
        words: Range[str, 1, 6000] | None = None,
        user: discord.User | None = None,
    ) -> None:
        """Keep words out of all that I post, or stop a person from using me."""
        entries, users = _blocks(words, user)
        async with _editing(interaction) as rules:
            rules.blocked_words = sorted(entries.union(rules.blocked_words))
            rules.blocked_users |= users

    @settings.command()
    @app_commands.describe(words="Words or phrases, with commas between them", user="A person")
    @answering
    async def unblock(
        self,
        interaction: discord.Interaction,
        words: Range[str, 1, 6000] | None = None,
        user: discord.User | None = None,
    ) -> None:
        """Lift a block on words or on a person."""
        entries, users = _blocks(words, user)
        async with _editing(interaction) as rules:
            if unknown := entries.difference(rules.blocked_words):
                raise BadRequestError(
                    f'"{min(unknown)[:64]}" is not on this server\'s list. Nothing was changed.'
                )
            if users - rules.blocked_users:
                raise BadRequestError("That person isn't blocked here. Nothing was changed.")
            rules.blocked_words = sorted(set(rules.blocked_words) - entries)
            rules.blocked_users -= users

    @settings.command()
    @app_commands.describe(channel="Leave it out to send reports only to the bot's host")
    @answering
    async def reports(
        self, interaction: discord.Interaction, channel: discord.TextChannel | None = None
    ) -> None:
        """Name the channel that hears of reported verses."""
        if channel and not channel.permissions_for(channel.guild.me).send_messages:
            raise BadRequestError("I can't post there. Let me view it and send messages first.")
        async with _editing(interaction) as rules:
            rules.report_channel_id = channel.id if channel else None

    @settings.command(name="remove-verse")
    @app_commands.describe(link="The verse's message link, or its ID")
    @answering
    async def remove_verse(
        self, interaction: discord.Interaction, link: Range[str, 1, 200]
    ) -> None:
        """Delete one of my verses, and erase its words."""
        found = _MESSAGE_ID.search(link.strip())
        if not found or int(found[1]).bit_length() > 63:
            raise BadRequestError("Give the verse's link: open its menu, and Copy Message Link.")
        async with _as_admin(interaction) as reply:
            if not (stored := await self.rapback.stored_verse(int(found[1]), reply.guild_id)):
                raise BadRequestError(
                    "I keep no such verse for this server. If its message is up, just delete it."
                )
            self.rapback.journal.record(Deleted(verse_id=stored.id, guild_id=stored.guild_id))
            channel = self.bot.get_partial_messageable(cast(int, stored.channel_id))
            try:
                await channel.get_partial_message(stored.id).delete()
            except discord.NotFound:
                pass
            except discord.HTTPException:
                await reply.show("I erased the verse, but can't reach its message. Delete that.")
                return
            await reply.show("Removed.")

    @settings.command(name="reset-leaderboard")
    @answering
    async def reset_leaderboard(self, interaction: discord.Interaction) -> None:
        """Start this server's leaderboard afresh."""
        async with _as_admin(interaction) as reply:
            question = "Erase everyone's rating and record in this server? This can't be undone."
            await reply.show(question, view=view_of([ResetButton()]))


def _blocks(words: str | None, user: discord.User | None) -> tuple[set[str], set[int]]:
    entries = {tidy(entry).lower() for entry in _SEPARATORS.split(words or "")} - {""}
    if not (entries or user):
        raise BadRequestError("Give some words, with commas between them, or choose a user.")
    return entries, {user.id} if user else set()


def _summary(rules: Rules) -> tuple[discord.Embed, list[discord.File]]:
    hidden = [f"||{escape(word)}||" for word in rules.blocked_words]
    words, word_files = listing(hidden, _FIELD, "\n".join(rules.blocked_words), "words.txt", ", ")
    ids = [str(user_id) for user_id in sorted(rules.blocked_users)]
    users, user_files = listing([f"<@{i}>" for i in ids], _FIELD, "\n".join(ids), "users.txt", " ")
    language = next((each.name for each in LANGUAGES if each.value == rules.language), None)
    reports = rules.report_channel_id and f"<#{rules.report_channel_id}>"
    fields = {
        "Channels": " ".join(f"<#{channel_id}>" for channel_id in rules.channel_ids) or "All",
        "Default language": language or "Not set",
        "Reports": reports or "Only to the bot's host",
        f"Blocked words ({len(hidden)})": words or "None",
        f"Blocked users ({len(ids)})": users or "None",
    }
    embed = discord.Embed(title="Settings", colour=COLOUR)
    for name, value in fields.items():
        embed.add_field(name=name, value=value, inline=False)
    return embed, word_files + user_files
