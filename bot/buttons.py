"""The buttons under a verse. All their state is in their IDs, so they outlive restarts."""

import re
from collections.abc import Iterable
from typing import Any, Self, cast

import discord
from discord.ui import Button, DynamicItem, Item, View

from rapback.bot.feature import RefusedError, VerseButton
from rapback.bot.guard import guarded, rapback_of, tell
from rapback.db.changes import Voted
from rapback.db.labels import EMOJI, MEANINGS, Label


def view_of(items: Iterable[DynamicItem[Any]]) -> View:
    """Lay out dynamic items. The view is stopped, or the client would keep one for each message."""
    view = View(timeout=None)
    for item in items:
        view.add_item(item)
    view.stop()
    return view


class FeatureButton(DynamicItem[Button[View]], template=r"rapback:verse:(?P<name>[\w-]+)"):
    def __init__(self, name: str, label: str | None = None, emoji: str | None = None) -> None:
        super().__init__(Button(custom_id=f"rapback:verse:{name}", label=label, emoji=emoji))
        self.name = name

    @classmethod
    def of(cls, button: VerseButton) -> Self:
        return cls(button.name, button.label, button.emoji)

    @classmethod
    async def from_custom_id(
        cls, interaction: discord.Interaction, item: Item[Any], match: re.Match[str]
    ) -> Self:
        return cls(match["name"])

    @guarded
    async def callback(self, interaction: discord.Interaction) -> None:
        rapback = rapback_of(interaction)
        button = next((each for each in rapback.buttons() if each.name == self.name), None)
        if button is None or interaction.message is None:
            raise RefusedError("That button no longer does anything here.")
        stored = await rapback.stored_verse(interaction.message.id, interaction.guild_id)
        if stored is None:
            raise RefusedError("I no longer have that verse. Ask for a new one with /rap.")
        await button.press(interaction, stored)


class RatingButton(
    DynamicItem[Button[View]], template=r"rapback:rate:(?P<label>fire|sense|nonsense)"
):
    """Stands in for a reaction where the bot can't see any."""

    def __init__(self, label: Label) -> None:
        button: Button[View] = Button(
            custom_id=f"rapback:rate:{label}", label=MEANINGS[label], emoji=EMOJI[label]
        )
        super().__init__(button, row=2)
        self.label = label

    @classmethod
    async def from_custom_id(
        cls, interaction: discord.Interaction, item: Item[Any], match: re.Match[str]
    ) -> Self:
        return cls(cast(Label, match["label"]))

    @guarded
    async def callback(self, interaction: discord.Interaction) -> None:
        rapback_of(interaction).journal.record(
            Voted(
                verse_id=cast(discord.Message, interaction.message).id,
                guild_id=interaction.guild_id,
                user_id=interaction.user.id,
                label=self.label,
            )
        )
        await tell(interaction, f"{EMOJI[self.label]} Counted. Press another to change it.")
