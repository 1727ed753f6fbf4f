"""/pronounce: a server's own words and names."""

import discord
from discord import app_commands
from discord.app_commands import Choice, Range

from rapback.bot.commands.analyze import STRESS_KEY, dots
from rapback.bot.commands.house_rules import check_limits, house_rules, tidy
from rapback.bot.commands.rap import suggest
from rapback.bot.feature import NO_PINGS, Feature, RefusedError
from rapback.bot.guard import guarded
from rapback.bot.listing import listing
from rapback.bot.reply import Reply, replying
from rapback.bot.text import COLOUR, escape
from rapback.db.servers import Rules
from rapback.engine.schemas.analyses import ANALYSES, AnalysisRequest, HeardWord
from rapback.engine.schemas.errors import BadRequestError
from rapback.engine.schemas.rhymes import RHYMES, RhymesRequest

MAX_PARTS = 8
"""The engine says no more of a "sounds like" than this."""

_SAMPLE_RHYMES = 5
_ROOM = 4000


class Pronounce(Feature):
    help = ("`/pronounce` lets moderators teach me this server's words and names.",)
    help_order = 42
    pronounce = app_commands.Group(
        name="pronounce", description="How this server's words and names sound", guild_only=True
    )

    @pronounce.command()
    @app_commands.describe(
        word="One word or name, such as Siobhan",
        sounds_like="Words or syllables, with the stressed one in capitals, such as shiv-AWN",
    )
    @guarded
    async def teach(
        self,
        interaction: discord.Interaction,
        word: Range[str, 1, 64],
        sounds_like: Range[str, 1, 64],
    ) -> None:
        """Teach me how a word sounds. Needs Manage Messages."""
        _need_moderator(interaction)
        word, sounds_like = tidy(word).lower(), tidy(sounds_like)
        check_limits(Rules(pronunciations={word: sounds_like}))
        house = house_rules(self.rapback)
        language = house.of(interaction.guild_id).language
        async with replying(self.rapback, interaction, private=True, cooldown=False) as reply:
            heard = await _hear(reply, word, sounds_like, language)
            word = heard.text
            screening = await self.rapback.screen(reply.guild_id, f"{word}\n{sounds_like}")
            if not screening.allowed:
                raise RefusedError(screening.reason or "I can't learn that one.")
            asked = {"word": word, "language": language, "limit": _SAMPLE_RHYMES}
            trial = RhymesRequest.model_validate(asked | {"pronunciations": {word: sounds_like}})
            found = await reply.ask(RHYMES, trial)
            async with house.changing(reply.guild_id) as rules:
                # Last in the list, where it overrules another spelling of the same word.
                rules.pronunciations.pop(word, None)
                rules.pronunciations[word] = sounds_like
            said = f"Learned: {_lesson(word, sounds_like)}, `{dots(heard.stress)}` ({STRESS_KEY})."
            if rhymes := found.perfect or found.slant:
                said += f" It rhymes with {escape(', '.join(rhymes))}."
            await reply.show(said)

    @pronounce.command(name="list")
    @guarded
    async def show(self, interaction: discord.Interaction) -> None:
        """See the words that I have been taught here."""
        taught = sorted(house_rules(self.rapback).of(interaction.guild_id).pronunciations.items())
        plain = "".join(f"{word}: {like}\n" for word, like in taught)
        body, files = listing([_lesson(*each) for each in taught], _ROOM, plain, "words.txt")
        embed = discord.Embed(
            title="Taught words",
            description=body or "None yet. A moderator can teach me one.",
            colour=COLOUR,
        )
        await interaction.response.send_message(
            embed=embed, files=files, ephemeral=True, allowed_mentions=NO_PINGS
        )

    @pronounce.command()
    @app_commands.describe(word="A word that I was taught")
    @guarded
    async def forget(self, interaction: discord.Interaction, word: Range[str, 1, 64]) -> None:
        """Go back to my own way of saying a word. Needs Manage Messages."""
        _need_moderator(interaction)
        async with replying(self.rapback, interaction, private=True, cooldown=False) as reply:
            async with house_rules(self.rapback).changing(reply.guild_id) as rules:
                known = {tidy(each): each for each in rules.pronunciations}
                if (found := known.get(tidy(word).lower())) is None:
                    raise BadRequestError("I wasn't taught that word here. See /pronounce list.")
                del rules.pronunciations[found]
            await reply.show(f"Forgotten: **{escape(found)}**.")

    @forget.autocomplete("word")
    async def _taught(self, interaction: discord.Interaction, typed: str) -> list[Choice[str]]:
        taught = house_rules(self.rapback).of(interaction.guild_id).pronunciations
        return suggest(tidy(typed), {word: word for word in sorted(taught)})


def _need_moderator(interaction: discord.Interaction) -> None:
    """A lesson changes everyone's verses. Discord can't set a permission for one subcommand."""
    if not (interaction.permissions.manage_messages or interaction.permissions.manage_guild):
        raise RefusedError("That needs the Manage Messages permission. Ask a moderator.")


async def _hear(reply: Reply, word: str, sounds_like: str, language: str | None) -> HeardWord:
    """Try a lesson out, since the engine passes over one that it can't use."""
    # After another word, so that "hook" or "bridge" is not taken for a heading.
    text = f"say {word}\nsay {sounds_like}"
    request = AnalysisRequest.model_validate(
        {"text": text, "language": language, "pronunciations": {word: sounds_like}}
    )
    named, parts = (line.words[1:] for line in (await reply.ask(ANALYSES, request)).lines)
    if len(named) != 1:
        raise BadRequestError("Teach me one word at a time, with no spaces or hyphens in it.")
    if not 1 <= len(parts) <= MAX_PARTS:
        raise BadRequestError(
            f"Spell the sound with 1 to {MAX_PARTS} words or syllables, such as shiv-AWN."
        )
    return named[0]


def _lesson(word: str, sounds_like: str) -> str:
    return f"**{escape(word)}** sounds like {escape(sounds_like)}"
