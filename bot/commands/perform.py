"""/perform, with its form, and the Perform button."""

import base64
import io
from typing import Any

import discord
from discord import app_commands
from discord.app_commands import Range

from rapback.bot.commands.rap import LANGUAGES
from rapback.bot.feature import Feature, VerseButton
from rapback.bot.forms import form_options, form_text, open_options_form
from rapback.bot.guard import guarded
from rapback.bot.reply import replying
from rapback.bot.text import COLOUR, escape, shorten
from rapback.db.tables.verses import StoredVerse
from rapback.engine.schemas.performances import (
    FASTEST,
    MAX_TEXT,
    PERFORMANCES,
    SLOWEST,
    Performance,
    PerformanceRequest,
    Performer,
    Style,
)

_FORM = "rapback:perform"
_OPTIONS = ("style", "tempo", "voice", "language")
_ROOM = 4000


class Perform(Feature):
    help = ("`/perform`, or 🔊 under a verse, raps it aloud over a beat.",)
    help_order = 42

    def buttons(self) -> list[VerseButton]:
        return [
            VerseButton(
                "perform", "Perform", "🔊", self._press, lambda _, v: v.performable, order=8
            )
        ]

    @app_commands.command()
    @app_commands.describe(
        text="Your lines, with / between them. Leave it out for a form with room for many",
        style="The beat",
        tempo="Beats a minute. By default it suits your lines",
        voice="Who raps it: ljspeech is a woman's voice, john a man's",
        language="The verse's language, if I guess it wrong. I perform only English",
    )
    @app_commands.choices(language=LANGUAGES)
    @guarded
    async def perform(
        self,
        interaction: discord.Interaction,
        text: Range[str, 1, MAX_TEXT] | None = None,
        style: Style | None = None,
        tempo: Range[int, SLOWEST, FASTEST] | None = None,
        voice: Performer | None = None,
        language: str | None = None,
    ) -> None:
        """Hear your lines rapped over a beat."""
        given = dict(zip(_OPTIONS, (style, tempo, voice, language), strict=True))
        if text is None:
            await open_options_form(interaction, _FORM, "Perform a verse", given)
        else:
            await self.post(interaction, text, **{name: v for name, v in given.items() if v})

    @Feature.listener()
    async def on_interaction(self, interaction: discord.Interaction) -> None:
        if (chosen := form_options(interaction, _FORM, _OPTIONS)) is not None:
            await self._from_form(interaction, chosen)

    @guarded
    async def _from_form(self, interaction: discord.Interaction, chosen: dict[str, str]) -> None:
        await self.post(interaction, form_text(interaction), **chosen)

    async def _press(self, interaction: discord.Interaction, stored: StoredVerse) -> None:
        await self.post(interaction, stored.verse.text, language=stored.language)

    async def post(self, interaction: discord.Interaction, text: str, **choices: Any) -> None:
        """The engine screens the lines itself, so what it performs may be shown."""
        request = PerformanceRequest(text=text, format="ogg", **choices)
        async with replying(self.rapback, interaction) as reply:
            made = await reply.ask(PERFORMANCES, request)
            sound = discord.File(io.BytesIO(base64.b64decode(made.audio)), "verse.ogg")
            await reply.show(embed=_caption(made), files=[sound])


def _caption(made: Performance) -> discord.Embed:
    words = "\n".join(escape(line.text) for line in made.lines)
    if len(words) > _ROOM:
        words = words[:_ROOM].rpartition("\n")[0] + "\n…"
    embed = discord.Embed(description=words, colour=COLOUR)
    if made.notes:
        embed.add_field(name="Note", value=shorten(" ".join(made.notes), 1024))
    return embed.set_footer(text=f"{made.style} · {made.tempo} BPM · voice: {made.voice}")
