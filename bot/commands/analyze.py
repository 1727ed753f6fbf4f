"""/analyze, with its form and its message menu."""

import base64
import io
import re
from contextlib import suppress

import discord
from discord import app_commands
from discord.app_commands import Range

from rapback.bot.commands.rap import LANGUAGES
from rapback.bot.feature import Feature, RefusedError
from rapback.bot.guard import guarded
from rapback.bot.listing import listing
from rapback.bot.reply import replying
from rapback.bot.text import COLOUR, bar, shorten
from rapback.db.database import DatabaseDownError
from rapback.engine.schemas.analyses import ANALYSES, Analysis, AnalysisRequest, HeardLine
from rapback.engine.schemas.errors import BadRequestError

MAX_TEXT = 6000
"""As much as the screen takes."""
STRESS_KEY = "● stressed, ○ unstressed"

_FORM_TEXT = 4000
_ROOM = 4000
_SCHEME_LETTER = re.compile(r"^`[A-Z]\d*` ", re.MULTILINE)


class VerseForm(discord.ui.Modal, title="Analyze a verse"):
    def __init__(self, analyze: "Analyze", language: str | None) -> None:
        super().__init__(timeout=3600)
        self._analyze, self._language = analyze, language
        self._text: discord.ui.TextInput[VerseForm] = discord.ui.TextInput(
            custom_id="text", style=discord.TextStyle.paragraph, max_length=_FORM_TEXT
        )
        self.add_item(discord.ui.Label(text="The verse, a bar a line", component=self._text))

    @guarded
    async def on_submit(self, interaction: discord.Interaction) -> None:
        await self._analyze.post(interaction, self._text.value, self._language)


class Analyze(Feature):
    help = ("`/analyze`, or Apps → Analyze on a message, shows a verse's rhymes and stresses.",)
    help_order = 40

    def menus(self) -> list[app_commands.ContextMenu]:
        return [app_commands.ContextMenu(name="Analyze", callback=self._from_menu)]

    @app_commands.command()
    @app_commands.describe(
        text="The verse, with / between its lines. Leave it out for a form with room for many",
        language="The verse's language, if I guess it wrong",
    )
    @app_commands.choices(language=LANGUAGES)
    @guarded
    async def analyze(
        self,
        interaction: discord.Interaction,
        text: Range[str, 1, MAX_TEXT] | None = None,
        language: str | None = None,
    ) -> None:
        """See a verse's rhyme scheme, meter, syllables and stresses."""
        if text is None:
            await interaction.response.send_modal(VerseForm(self, language))
        else:
            await self.post(interaction, text, language)

    @guarded
    async def _from_menu(self, interaction: discord.Interaction, message: discord.Message) -> None:
        if message.author == self.bot.user:
            with suppress(DatabaseDownError):
                if stored := await self.rapback.stored_verse(message.id, interaction.guild_id):
                    await self.post(interaction, stored.verse.text, stored.language)
                    return
        await self.post(interaction, _words_of(message), None)

    async def post(self, interaction: discord.Interaction, text: str, language: str | None) -> None:
        if not text.strip():
            raise BadRequestError("There is no text there to hear. Paste the verse into /analyze.")
        if len(text) > MAX_TEXT:
            raise BadRequestError(f"I hear {MAX_TEXT} characters at a time. Send a part of it.")
        request = AnalysisRequest.model_validate(
            {"text": text, "language": language, "picture": True}
        )
        async with replying(self.rapback, interaction) as reply:
            analysis = await reply.ask(ANALYSES, request)
            # The lines as they will be shown: markup that split a word is gone from them.
            shown = "\n".join(line.text for line in analysis.lines)
            if not (screening := await self.rapback.screen(reply.guild_id, shown)).allowed:
                raise RefusedError(screening.reason or "I can't post those words.")
            embed, files = analysis_embed(analysis)
            await reply.show(embed=embed, files=files)


def dots(stress: str) -> str:
    return stress.replace("1", "●").replace("0", "○")


def analysis_embed(analysis: Analysis) -> tuple[discord.Embed, list[discord.File]]:
    rows, plain, stanza = [], [], 0
    for line in analysis.lines:
        gap, stanza = "\n" * (line.stanza != stanza), line.stanza
        rows.append(f"{gap}{bar(line)}\n`{_scansion(line)}`")
        plain.append(f"{gap}{line.letter:<3} {line.text}\n    {_scansion(line)}\n")
    body, files = listing(rows, _ROOM, "".join(plain), "analysis.txt")
    embed = discord.Embed(description=body, colour=COLOUR)
    embed.add_field(name="Scheme", value=shorten(analysis.scheme, 1024))
    embed.add_field(name="Meter", value=analysis.meter.replace("-", " "))
    embed.add_field(name="Rhyme density", value=f"{analysis.rhyme_density:.0%} of syllables")
    embed.set_footer(text=f"{STRESS_KEY}; then the syllables in each word")
    if analysis.picture:
        picture = io.BytesIO(base64.b64decode(analysis.picture))
        about = "The verse, with a colour and a letter for each family of rhymes"
        files.append(discord.File(picture, "analysis.png", description=about))
        embed.set_image(url="attachment://analysis.png")
    return embed, files


def _scansion(line: HeardLine) -> str:
    beats = " ".join(dots(word.stress) for word in line.words)
    counts = "+".join(str(word.syllables) for word in line.words)
    return f"{beats}  {counts} = {line.syllables}" + (f"  -{line.bucket}" if line.bucket else "")


def _words_of(message: discord.Message) -> str:
    """Give what a message says: its own text, what it forwards, or what a bot put in an embed."""
    parts: list[discord.Message | discord.MessageSnapshot] = [message, *message.message_snapshots]
    # Other kinds of embed are previews of links.
    boxed = [e.description for p in parts for e in p.embeds if e.type == "rich" and e.description]
    return _SCHEME_LETTER.sub("", "\n\n".join(boxed or (part.content for part in parts)))
