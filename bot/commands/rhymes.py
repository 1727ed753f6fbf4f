"""/rhymes."""

import discord
from discord import app_commands
from discord.app_commands import Range

from rapback.bot.commands.rap import LANGUAGES
from rapback.bot.feature import Feature, RefusedError
from rapback.bot.guard import guarded
from rapback.bot.reply import replying
from rapback.bot.text import COLOUR, shorten
from rapback.engine.schemas.errors import BadRequestError
from rapback.engine.schemas.rhymes import RHYMES, RhymesRequest


class RhymeFinder(Feature):
    help = ("`/rhymes` lists perfect, slant and multi-syllable rhymes for a word.",)
    help_order = 41

    @app_commands.command()
    @app_commands.describe(
        word="A word or a short phrase", language="Its language, if I guess it wrong"
    )
    @app_commands.choices(language=LANGUAGES)
    @guarded
    async def rhymes(
        self, interaction: discord.Interaction, word: Range[str, 1, 64], language: str | None = None
    ) -> None:
        """Find rhymes, common words first."""
        if not word.strip():
            raise BadRequestError("Give a word to rhyme with.")
        request = RhymesRequest.model_validate({"word": word, "language": language})
        # In private, so that an opponent can't see what is coming.
        async with replying(self.rapback, interaction, private=True, cooldown=False) as reply:
            if not (screening := await self.rapback.screen(reply.guild_id, word)).allowed:
                raise RefusedError(screening.reason or "I can't post that word.")
            found = await reply.ask(RHYMES, request)
            embed = discord.Embed(title=f"Rhymes for {shorten(word, 200)}", colour=COLOUR)
            kinds = {"Perfect": found.perfect, "Slant": found.slant, "Multi-syllable": found.multi}
            for kind, words in kinds.items():
                listed = shorten(", ".join(words), 1024) or "*None*"
                embed.add_field(name=kind, value=listed, inline=False)
            await reply.show(embed=embed)
