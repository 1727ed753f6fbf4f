"""/stats and /top."""

import asyncio
import io
from collections.abc import Sequence
from typing import Any, cast

import discord
from discord import app_commands

from rapback.bot.commands.house_rules import still_allowed
from rapback.bot.core import PATIENTLY
from rapback.bot.feature import Feature
from rapback.bot.guard import guarded
from rapback.bot.reply import replying
from rapback.bot.text import COLOUR, bar, shorten
from rapback.db import verses
from rapback.db.evaluation.stored import tallies
from rapback.db.labels import EMOJI
from rapback.db.tables.verses import StoredVerse

_MOST_GROUPS = 6
_TOP, _TOP_LINES, _CANDIDATES = 5, 4, 50


class Stats(Feature):
    help = ("`/stats` shows how my verses are rated here, and `/top` the best of them.",)
    help_order = 70

    @Feature.listener()
    async def on_ready(self) -> None:
        """Load the statistics' libraries now that the bot is up, and not on someone's /stats."""
        await asyncio.to_thread(_statistics, [], False)

    @app_commands.command()
    @app_commands.describe(blind="Count only the blind study that /rate runs")
    @app_commands.guild_only()
    @guarded
    async def stats(self, interaction: discord.Interaction, blind: bool = False) -> None:
        """See how many of my verses make sense to this server."""
        async with replying(self.rapback, interaction, cooldown=False) as reply:
            async with self.rapback.caught_up(PATIENTLY) as session:
                rows = await tallies(session, cast(int, interaction.guild_id), blind)
            embed, files = await asyncio.to_thread(_statistics, rows, blind)
            await reply.show(embed=embed, files=files)

    @app_commands.command()
    @app_commands.guild_only()
    @guarded
    async def top(self, interaction: discord.Interaction) -> None:
        """See this server's best-rated verses."""
        async with self.rapback.caught_up() as session:
            best = await verses.top(session, cast(int, interaction.guild_id), _CANDIDATES)
        best = [verse for verse in best if _can_see(interaction, interaction.user, verse)]
        # A verse from a closed channel is shown only to the one who may see it.
        everyone = interaction.guild and interaction.guild.default_role
        public = [verse for verse in best if _can_see(interaction, everyone, verse)]
        private = best[:_TOP] != public[:_TOP]
        async with replying(self.rapback, interaction, private=private, cooldown=False) as reply:
            shown: list[StoredVerse] = []
            for stored in best if private else public:
                if len(shown) < _TOP and await still_allowed(self.rapback, stored):
                    shown.append(stored)
            await reply.show(embed=_ranking(shown))


def _ranking(best: Sequence[StoredVerse]) -> discord.Embed:
    embed = discord.Embed(title="Best verses", colour=COLOUR)
    if not best:
        embed.description = "No verse has a 🔥 or a 👍 yet. Try /rap, and react."
    for place, stored in enumerate(best, 1):
        votes = " ".join(f"{emoji} {getattr(stored, label)}" for label, emoji in EMOJI.items())
        lines = "\n".join(bar(line) for line in stored.verse.lines[:_TOP_LINES])[:880]
        link = f"https://discord.com/channels/{stored.guild_id}/{stored.channel_id}/{stored.id}"
        embed.add_field(
            name=f"{place}. {votes}", value=f"{lines}\n[Go to it]({link})", inline=False
        )
    return embed


def _can_see(interaction: discord.Interaction, viewer: Any, verse: StoredVerse) -> bool:
    if verse.channel_id == interaction.channel_id:
        return True
    guild = interaction.guild
    channel = guild.get_channel_or_thread(verse.channel_id or 0) if guild else None
    if isinstance(channel, discord.Thread):
        channel = None if channel.is_private() else channel.parent
    return channel is not None and channel.permissions_for(viewer).view_channel


def _statistics(
    rows: Sequence[Sequence[Any]], blind: bool
) -> tuple[discord.Embed, list[discord.File]]:
    # Imported here, to keep NumPy and Pillow out of the bot's start.
    from rapback.db.evaluation.chart import chart
    from rapback.db.evaluation.report import Ratings, report
    from rapback.db.evaluation.wording import summary

    figures = report(Ratings.from_tallies(rows), _MOST_GROUPS)
    votes = " ".join(f"{emoji} {figures.labels.get(label, 0):,}" for label, emoji in EMOJI.items())
    headline = [f"**{summary(figures)}**"] if figures.enough_data else []
    embed = discord.Embed(
        title="The blind study" if blind else "How my verses are rated here",
        description="\n".join([*headline, votes, *figures.notes]),
        colour=COLOUR,
    )
    if (png := chart(figures)) is None:
        return embed, []
    for grouping, groups in figures.groups.items():
        lines = (f"**{shorten(name, 40)}**: {summary(each)}" for name, each in groups.items())
        embed.add_field(name=f"By {grouping}", value="\n".join(lines), inline=False)
    embed.set_footer(
        text="In brackets: 95% intervals. By majority: verses that over half their raters passed. "
        "Kappa and alpha: how far raters agree, from 0 (chance) to 1."
    )
    embed.set_image(url="attachment://stats.png")
    return embed, [discord.File(io.BytesIO(png), "stats.png")]
