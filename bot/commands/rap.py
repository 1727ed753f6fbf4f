"""/rap, and the Again button."""

from collections.abc import Callable, Mapping
from typing import Any

import discord
from discord import app_commands
from discord.app_commands import Choice, Range

from rapback.bot.core import Rapback
from rapback.bot.feature import Feature, VerseButton
from rapback.bot.guard import guarded
from rapback.bot.posting import post_verse
from rapback.db.tables.verses import StoredVerse
from rapback.engine.schemas.base import Endpoint
from rapback.engine.schemas.errors import BadRequestError
from rapback.engine.schemas.forms import METERS, SCHEMES, parse_meter, parse_scheme
from rapback.engine.schemas.verses import (
    MAX_LINE,
    MAX_STANZAS,
    MAX_TOPIC,
    REPLIES,
    VERSES,
    Effort,
    Verse,
    VerseRequest,
)

LANGUAGES = [Choice(name="English", value="en"), Choice(name="Hindi", value="hi")]

_REPEATABLE: dict[str, Endpoint[Any, Verse]] = {each.path: each for each in (VERSES, REPLIES)}
_SCHEMES = {"AABB": "AABB (two couplets)", "ABBA": "ABBA (enclosed)", "AAAA": "AAAA (one rhyme)"}
_METERS = {"flow": "flow (even lines of natural length)", "8": "8 syllables", "10": "10 syllables"}


def suggest(
    typed: str, offers: Mapping[str, str], parse: Callable[[str], object] | None = None
) -> list[Choice[str]]:
    """Offer what matches, after the typed text itself if that is valid."""
    typed = typed.strip()
    found = {value: name for value, name in offers.items() if typed.lower() in name.lower()}
    if parse and typed and typed not in found:
        try:
            parse(typed)
        except BadRequestError:
            pass
        else:
            found = {typed: typed} | found
    return [Choice(name=name[:100], value=value[:100]) for value, name in found.items()][:25]


async def suggest_voices(
    rapback: Rapback, interaction: discord.Interaction, typed: str
) -> list[Choice[str]]:
    language = interaction.namespace.language
    voices = [v for v in await rapback.voices() if language in (None, v.language)]
    return suggest(typed, {v.name: f"{v.name}: {v.description}" for v in voices})


class Rap(Feature):
    help = (
        "`/rap ABAB` writes a verse: a letter a line, and lines with one letter rhyme.",
        "`/rap about: cold pizza` sets the topic; `line:` gives a first line to continue.",
        "`/rap limerick`, `meter: iambic-pentameter`, `language:` and `voice:` change the form.",
    )
    help_order = 0

    def buttons(self) -> list[VerseButton]:
        def repeatable(endpoint: Endpoint[Any, Any], verse: Verse) -> bool:
            return endpoint.path in _REPEATABLE

        return [VerseButton("again", "Again", "🔁", self._again, repeatable, order=0)]

    @app_commands.command()
    @app_commands.describe(
        scheme="A letter a line, such as ABAB, or a name, such as limerick",
        about="What the verse is about",
        line="A first line for me to continue",
        meter="flow, a syllable count, or a name such as iambic-pentameter",
        language="The language to write in",
        voice="Who writes it",
        mood="The mood, where the voice offers moods",
        style="The style, where the voice offers styles",
        era="The decade to sound like, where the voice offers eras",
        stanzas="How many times to go through the scheme",
        effort="How hard to search: more effort takes longer",
    )
    @app_commands.choices(language=LANGUAGES)
    @guarded
    async def rap(
        self,
        interaction: discord.Interaction,
        scheme: Range[str, 1, 128] | None = None,
        about: Range[str, 1, MAX_TOPIC] | None = None,
        line: Range[str, 1, MAX_LINE] | None = None,
        meter: Range[str, 1, 64] | None = None,
        language: str | None = None,
        voice: Range[str, 1, 64] | None = None,
        mood: Range[str, 1, 64] | None = None,
        style: Range[str, 1, 64] | None = None,
        era: Range[str, 1, 64] | None = None,
        stanzas: Range[int, 1, MAX_STANZAS] | None = None,
        effort: Effort | None = None,
    ) -> None:
        """Get a verse that keeps its rhyme and meter."""
        given = {
            "scheme": scheme,
            "topic": about,
            "line": line,
            "meter": meter,
            "language": language,
            "voice": voice,
            "mood": mood,
            "style": style,
            "era": era,
            "stanzas": stanzas,
            "effort": effort,
        }
        request = VerseRequest.model_validate({name: v for name, v in given.items() if v})
        await post_verse(self.rapback, interaction, VERSES, request)

    async def _again(self, interaction: discord.Interaction, stored: StoredVerse) -> None:
        endpoint = _REPEATABLE[stored.endpoint]
        request = endpoint.request.model_validate(
            stored.request | {"seed": None, "priority": False}
        )
        # The prompt stays its author's, to export and erase, whoever pressed the button.
        await post_verse(self.rapback, interaction, endpoint, request, user_id=stored.user_id)

    @rap.autocomplete("scheme")
    async def _schemes(self, interaction: discord.Interaction, typed: str) -> list[Choice[str]]:
        named = {letters: f"{letters} ({name})" for name, letters in SCHEMES.items()}
        return suggest(typed, named | _SCHEMES, parse_scheme)

    @rap.autocomplete("meter")
    async def _meters(self, interaction: discord.Interaction, typed: str) -> list[Choice[str]]:
        return suggest(typed, _METERS | {name: name for name in METERS}, parse_meter)

    @rap.autocomplete("voice")
    async def _voices(self, interaction: discord.Interaction, typed: str) -> list[Choice[str]]:
        return await suggest_voices(self.rapback, interaction, typed)

    @rap.autocomplete("mood")
    async def _moods(self, interaction: discord.Interaction, typed: str) -> list[Choice[str]]:
        return await self._steering(interaction, typed, "moods")

    @rap.autocomplete("style")
    async def _styles(self, interaction: discord.Interaction, typed: str) -> list[Choice[str]]:
        return await self._steering(interaction, typed, "styles")

    @rap.autocomplete("era")
    async def _eras(self, interaction: discord.Interaction, typed: str) -> list[Choice[str]]:
        return await self._steering(interaction, typed, "eras")

    async def _steering(
        self, interaction: discord.Interaction, typed: str, kind: str
    ) -> list[Choice[str]]:
        chosen = interaction.namespace
        offers = {
            value: value
            for voice in await self.rapback.voices()
            if chosen.voice in (None, voice.name) and chosen.language in (None, voice.language)
            for value in getattr(voice, kind)
        }
        return suggest(typed, offers)
