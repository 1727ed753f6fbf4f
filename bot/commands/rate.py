"""/rate: a blind study of the voices."""

import random
import re
from collections import Counter
from typing import Any, Self, cast

import discord
from discord import app_commands
from discord.ui import Button, DynamicItem, Item, View

from rapback.bot.buttons import view_of
from rapback.bot.commands.house_rules import still_allowed
from rapback.bot.commands.rap import LANGUAGES
from rapback.bot.core import PATIENTLY, Rapback
from rapback.bot.feature import Feature
from rapback.bot.guard import guarded, rapback_of
from rapback.bot.reply import Reply, replying
from rapback.bot.text import verse_embed
from rapback.db import study
from rapback.db.changes import Posted, Voted, new_verse_id
from rapback.db.labels import EMOJI, MEANINGS, Label
from rapback.engine.schemas.base import LanguageCode
from rapback.engine.schemas.errors import BadRequestError, ImpossibleError, UnavailableError
from rapback.engine.schemas.verses import VERSES, VerseRequest

# Each voice goes through the same topics and schemes in the same order.
_TOPICS = {
    "en": "rain, a late bus, breakfast, money, an old friend, the gym, moving house, a lost phone, "
    "summer, homework, the night shift, a stray dog, growing up",
    "hi": "baarish, dosti, safar, sapne, chai, yaadein, raat, ghar, pyaar, zindagi, intezaar",
}
_SCHEMES = ("ABAB", "AABB")
_QUESTION = "Does every line mean something, and does it stay on one theme? The writer is hidden."


class StudyButton(
    DynamicItem[Button[View]],
    template=r"rapback:study:(?P<label>fire|sense|nonsense):(?P<language>\w+):(?P<verse>-\d+)",
):
    def __init__(self, label: Label, language: str, verse_id: int) -> None:
        custom_id = f"rapback:study:{label}:{language}:{verse_id}"
        super().__init__(Button(custom_id=custom_id, label=MEANINGS[label], emoji=EMOJI[label]))
        self.label, self.language, self.verse_id = label, language, verse_id

    @classmethod
    async def from_custom_id(
        cls, interaction: discord.Interaction, item: Item[Any], match: re.Match[str]
    ) -> Self:
        return cls(cast(Label, match["label"]), match["language"], int(match["verse"]))

    @guarded
    async def callback(self, interaction: discord.Interaction) -> None:
        rapback = rapback_of(interaction)
        rapback.journal.record(
            Voted(
                verse_id=self.verse_id,
                guild_id=interaction.guild_id,
                user_id=interaction.user.id,
                label=self.label,
            )
        )
        await interaction.response.edit_message(content="Counted. Next…", embed=None, view=None)
        await _deal(rapback, interaction, self.language)


class Rate(Feature):
    help = ("`/rate` deals you verses with the writer hidden, for a fair test of my voices.",)
    help_order = 71
    dynamic_items = (StudyButton,)

    @app_commands.command()
    @app_commands.describe(language="The language of the verses")
    @app_commands.choices(language=LANGUAGES)
    @app_commands.guild_only()
    @guarded
    async def rate(self, interaction: discord.Interaction, language: str = "en") -> None:
        """Rate verses without knowing which voice wrote them."""
        await _deal(self.rapback, interaction, language)


async def _deal(rapback: Rapback, interaction: discord.Interaction, language: str) -> None:
    guild_id, user_id = cast(int, interaction.guild_id), interaction.user.id
    async with replying(rapback, interaction, private=True, cooldown=False) as reply:
        barred: list[int] = []
        while True:
            async with rapback.caught_up(PATIENTLY) as session:
                stored = await study.next_verse(session, guild_id, language, user_id, barred)
                written = await study.written(session, guild_id, language)
            if not stored or await still_allowed(rapback, stored):
                break
            barred.append(stored.id)
        if stored:
            verse_id, verse, request = stored.id, stored.verse, stored.request
        else:
            with rapback.cooldown.turn(user_id):
                posted = await _write(rapback, reply, language, written)
            verse_id, verse, request = posted.verse_id, posted.verse, posted.request
        embed, _ = verse_embed(verse, request["topic"], blind=True)
        buttons = (StudyButton(label, language, verse_id) for label in EMOJI)
        await reply.show(_QUESTION, embed=embed, view=view_of(buttons))


async def _write(rapback: Rapback, reply: Reply, language: str, written: Counter[str]) -> Posted:
    """Add a verse by the voice that has the fewest in the study."""
    voices = [voice.name for voice in await rapback.voices() if voice.language == language]
    topics = _TOPICS[language].split(", ")
    for voice in sorted(voices, key=lambda name: (written[name], random.random())):
        turn = written[voice]
        request = VerseRequest(
            voice=voice,
            language=cast(LanguageCode, language),
            topic=topics[turn % len(topics)],
            scheme=_SCHEMES[turn % len(_SCHEMES)],
        )
        try:
            verse = await reply.ask(VERSES, request)
        except (BadRequestError, ImpossibleError):
            continue
        posted = Posted(
            verse_id=new_verse_id(),
            guild_id=reply.guild_id,
            user_id=None,
            endpoint=VERSES.path,
            request=request.model_dump(mode="json", exclude_defaults=True),
            verse=verse,
            blind=True,
        )
        rapback.journal.record(posted)
        return posted
    raise UnavailableError("No voice can write in that language just now. Try again in a minute.")
