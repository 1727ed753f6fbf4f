"""/fix, and the Redo button. Each posts a new verse, so ratings stay with the words rated."""

import re
from typing import Any, Self, cast

import discord
from discord import app_commands
from discord.app_commands import Choice, Range
from discord.ui import DynamicItem, Item, Select, View

from rapback.bot.buttons import view_of
from rapback.bot.commands.rap import LANGUAGES, suggest, suggest_voices
from rapback.bot.core import Rapback
from rapback.bot.feature import NO_PINGS, Feature, RefusedError, VerseButton
from rapback.bot.forms import form_options, form_text, open_options_form
from rapback.bot.guard import guarded, rapback_of
from rapback.bot.posting import post_verse
from rapback.db.tables.verses import StoredVerse
from rapback.engine.schemas.forms import METERS, SCHEMES, parse_meter, parse_scheme
from rapback.engine.schemas.repairs import MAX_AVOIDED, REPAIRS, RepairRequest
from rapback.engine.schemas.verses import REPLIES

FIXED = "fix"
"""Stands for the voice of a user's own verse, whose ratings say nothing of any voice."""

_FORM = "rapback:fix"
_OPTIONS = ("scheme", "meter", "language", "voice")
_MENU = 25
"""The most options that Discord shows."""


class LineMenu(DynamicItem[Select[View]], template=r"rapback:redo:(?P<verse>\d+)"):
    """Each option's value is a run of lines: one line to redo, or more to choose among."""

    def __init__(self, verse_id: int, options: list[discord.SelectOption] | None = None) -> None:
        super().__init__(Select(custom_id=f"rapback:redo:{verse_id}", options=options or []))
        self.verse_id = verse_id

    @classmethod
    async def from_custom_id(
        cls, interaction: discord.Interaction, item: Item[Any], match: re.Match[str]
    ) -> Self:
        return cls(int(match["verse"]))

    @guarded
    async def callback(self, interaction: discord.Interaction) -> None:
        rapback = rapback_of(interaction)
        if not (stored := await rapback.stored_verse(self.verse_id, interaction.guild_id)):
            raise RefusedError("I no longer have that verse. Ask for a new one with /rap.")
        first, last = map(int, cast(Any, interaction.data)["values"][0].split("-"))
        if first == last:
            await _redo(rapback, interaction, stored, first)
        else:
            await interaction.response.edit_message(view=_menu(stored, first, last))


class Fix(Feature):
    help = ("`/fix` mends your own verse into a scheme or meter, and ✏️ redoes a line of mine.",)
    help_order = 41
    dynamic_items = (LineMenu,)

    def buttons(self) -> list[VerseButton]:
        async def press(interaction: discord.Interaction, stored: StoredVerse) -> None:
            menu = _menu(stored, 1, len(stored.verse.lines))
            await interaction.response.send_message(
                "Which line?", view=menu, ephemeral=True, allowed_mentions=NO_PINGS
            )

        return [VerseButton("redo", "Redo line", "✏️", press, order=2)]

    @app_commands.command()
    @app_commands.describe(
        text="Your verse, with / between its lines. Leave it out for a form",
        scheme="A letter a line, such as ABAB. By default, the nearest to your verse",
        meter="flow, a syllable count, or a name such as iambic-pentameter",
        language="The verse's language, if I guess it wrong",
        voice="Who writes any new lines",
    )
    @app_commands.choices(language=LANGUAGES)
    @guarded
    async def fix(
        self,
        interaction: discord.Interaction,
        text: Range[str, 1, 6000] | None = None,
        scheme: Range[str, 1, 128] | None = None,
        meter: Range[str, 1, 64] | None = None,
        language: str | None = None,
        voice: Range[str, 1, 64] | None = None,
    ) -> None:
        """Mend your verse into a scheme or meter, with as few changes as I can."""
        options = zip(_OPTIONS, (scheme, meter, language, voice), strict=True)
        chosen = {name: value for name, value in options if value}
        request = RepairRequest.model_validate({"text": text or "", **chosen})
        if text:
            await self._post(interaction, request)
        else:
            tidy = {name: getattr(request, name) for name in _OPTIONS}
            await open_options_form(interaction, _FORM, "Fix a verse", tidy)

    @Feature.listener()
    async def on_interaction(self, interaction: discord.Interaction) -> None:
        if (chosen := form_options(interaction, _FORM, _OPTIONS)) is not None:
            await self._from_form(interaction, chosen)

    @guarded
    async def _from_form(self, interaction: discord.Interaction, chosen: dict[str, str]) -> None:
        request = RepairRequest.model_validate({"text": form_text(interaction), **chosen})
        await self._post(interaction, request)

    async def _post(self, interaction: discord.Interaction, request: RepairRequest) -> None:
        await post_verse(self.rapback, interaction, REPAIRS, request, voice=FIXED)

    @fix.autocomplete("scheme")
    async def _schemes(self, interaction: discord.Interaction, typed: str) -> list[Choice[str]]:
        named = {letters: f"{letters} ({name})" for name, letters in SCHEMES.items()}
        return suggest(typed, named, parse_scheme)

    @fix.autocomplete("meter")
    async def _meters(self, interaction: discord.Interaction, typed: str) -> list[Choice[str]]:
        return suggest(typed, {name: name for name in ("flow", *METERS)}, parse_meter)

    @fix.autocomplete("voice")
    async def _voices(self, interaction: discord.Interaction, typed: str) -> list[Choice[str]]:
        return await suggest_voices(self.rapback, interaction, typed)


def _menu(stored: StoredVerse, first: int, last: int) -> View:
    lines, step = stored.verse.lines, 1 if last - first < _MENU else _MENU
    runs = [(start, min(start + step - 1, last)) for start in range(first, last + 1, step)]
    options = [
        discord.SelectOption(
            label=f"Redo line {start}" if start == end else f"Lines {start} to {end}",
            value=f"{start}-{end}",
            description=lines[start - 1].text[:100],
        )
        for start, end in runs
    ]
    return view_of([LineMenu(stored.id, options)])


async def _redo(
    rapback: Rapback, interaction: discord.Interaction, stored: StoredVerse, number: int
) -> None:
    verse, asked = stored.verse, stored.request
    is_fixed = stored.voice == FIXED
    fields = {name: asked.get(name) for name in ("topic", "effort", "challenge")}
    if stored.endpoint == REPLIES.path:
        fields["challenge"] = asked.get("text")
    voice = asked.get("voice") if is_fixed else stored.voice
    # A voice may have been removed since, and then the default one writes.
    if voice in {each.name for each in await rapback.voices()}:
        fields |= {"voice": voice, "mood": asked.get("mood"), "era": asked.get("era")}
        fields["style"] = stored.style
    request = RepairRequest.model_validate(
        {name: value for name, value in fields.items() if value}
        | verse.model_dump(include={"text", "scheme", "meter", "language"})
        | {"redo": number, "avoid": _earlier_tries(asked)}
    )
    await post_verse(
        rapback,
        interaction,
        REPAIRS,
        request,
        content=f"↪ https://discord.com/channels/{stored.guild_id or '@me'}"
        f"/{stored.channel_id}/{stored.id}",
        # The prompt stays its author's, to export and erase, whoever chose the line.
        user_id=stored.user_id,
        voice=FIXED if is_fixed else None,
    )


def _earlier_tries(asked: dict[str, Any]) -> list[str]:
    """The lines that earlier redos threw out, so that none comes back."""
    if not asked.get("redo"):
        return []
    thrown = [row for row in asked["text"].splitlines() if row][asked["redo"] - 1]
    return [*asked.get("avoid", []), thrown][-MAX_AVOIDED:]
