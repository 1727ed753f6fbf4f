"""/help."""

import re

import discord
from discord import app_commands

from rapback.bot.feature import Feature
from rapback.bot.guard import answering
from rapback.bot.text import COLOUR


class Help(Feature):
    @app_commands.command(name="help")
    @answering
    async def show(self, interaction: discord.Interaction) -> None:
        """See what rapback can do."""
        features = sorted(self.rapback.features, key=lambda feature: feature.help_order)
        text = "\n".join(line for feature in features for line in feature.help)
        text = re.sub(r"(?<=`/)[\w-]+", lambda m: self.rapback.renamed.get(m[0], m[0]), text)
        embed = discord.Embed(title="I rap back", description=text, colour=COLOUR)
        await interaction.response.send_message(embed=embed, ephemeral=True)
