"""The buttons of matches and tournaments. All their state is in their IDs."""

import re
from typing import Any, Self, cast

import discord
from discord import ButtonStyle
from discord.ui import Button, DynamicItem, Item, View

from rapback.bot.buttons import view_of
from rapback.bot.guard import guarded, rapback_of

_LOOKS = {
    "accept": ("Accept", ButtonStyle.success),
    "decline": ("Decline", ButtonStyle.secondary),
    "rap": ("Drop your bars", ButtonStyle.primary),
    "forfeit": ("Forfeit", ButtonStyle.secondary),
    "concede": ("Yes, forfeit", ButtonStyle.danger),
    "first": ("Vote red", ButtonStyle.danger),
    "second": ("Vote blue", ButtonStyle.primary),
    "join": ("Join", ButtonStyle.success),
    "leave": ("Leave", ButtonStyle.secondary),
    "start": ("Start", ButtonStyle.primary),
}


class ShowButton(
    DynamicItem[Button[View]],
    template=rf"rapback:(?P<cog>Battles|Tournaments):(?P<action>{'|'.join(_LOOKS)}):(?P<id>\d+)",
):
    """Calls `press` on the feature that it names."""

    def __init__(self, cog: str, action: str, show_id: int) -> None:
        label, style = _LOOKS[action]
        custom_id = f"rapback:{cog}:{action}:{show_id}"
        super().__init__(Button(custom_id=custom_id, label=label, style=style))
        self.cog, self.action, self.show_id = cog, action, show_id

    @classmethod
    async def from_custom_id(
        cls, interaction: discord.Interaction, item: Item[Any], match: re.Match[str]
    ) -> Self:
        return cls(match["cog"], match["action"], int(match["id"]))

    @guarded
    async def callback(self, interaction: discord.Interaction) -> None:
        feature = cast(Any, rapback_of(interaction).bot.get_cog(f"rapback.{self.cog}"))
        await feature.press(interaction, self.action, self.show_id)


def match_buttons(match_id: int, *actions: str) -> View:
    return view_of(ShowButton("Battles", action, match_id) for action in actions)


def night_buttons(night_id: int, *actions: str) -> View:
    return view_of(ShowButton("Tournaments", action, night_id) for action in actions)
