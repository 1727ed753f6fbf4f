"""/mydata: see, export or erase what is stored about you. No one is refused it."""

import gzip
import io
import json
import re
from typing import Any, Self

import discord
from discord import ButtonStyle, app_commands
from discord.ui import Button, DynamicItem, Item, View

from rapback.bot.buttons import view_of
from rapback.bot.core import PATIENTLY
from rapback.bot.feature import Feature
from rapback.bot.guard import answering, rapback_of
from rapback.bot.reply import replying
from rapback.db import privacy

_BUTTONS = {
    "export": ("Export", ButtonStyle.secondary),
    "erase": ("Erase", ButtonStyle.danger),
    "confirm": ("Yes, erase it all", ButtonStyle.danger),
}


class DataButton(DynamicItem[Button[View]], template=r"rapback:mydata:(?P<action>\w+)"):
    """It acts for whoever presses it, so it can't reach anyone else's data."""

    def __init__(self, action: str) -> None:
        label, style = _BUTTONS[action]
        super().__init__(Button(custom_id=f"rapback:mydata:{action}", label=label, style=style))
        self.action = action

    @classmethod
    async def from_custom_id(
        cls, interaction: discord.Interaction, item: Item[Any], match: re.Match[str]
    ) -> Self:
        return cls(match["action"])

    @answering
    async def callback(self, interaction: discord.Interaction) -> None:
        await {"export": _export, "erase": _ask_first, "confirm": _erase}[self.action](interaction)


class MyData(Feature):
    help = ("`/mydata` shows, exports or erases what I store about you.",)
    help_order = 90
    dynamic_items = (DataButton,)

    @app_commands.command()
    @answering
    async def mydata(self, interaction: discord.Interaction) -> None:
        """See, export or erase what is stored about you."""
        async with replying(self.rapback, interaction, private=True, cooldown=False) as reply:
            if not (found := await _stored(interaction)):
                await reply.show("I store nothing about you.")
                return
            lines = (f"- {what}: {len(rows):,}" for what, rows in found.items())
            await reply.show(
                "\n".join(["This is what I store about you, in all servers:", *lines]),
                view=view_of([DataButton("export"), DataButton("erase")]),
            )


async def _stored(interaction: discord.Interaction) -> dict[str, list[dict[str, Any]]]:
    async with rapback_of(interaction).caught_up(PATIENTLY) as session:
        return await privacy.export_user(session, interaction.user.id)


async def _export(interaction: discord.Interaction) -> None:
    async with replying(
        rapback_of(interaction), interaction, private=True, cooldown=False
    ) as reply:
        found = await _stored(interaction)
        data, name = (
            json.dumps(found, ensure_ascii=False, indent=1, default=str).encode(),
            "mydata.json",
        )
        if len(data) > interaction.filesize_limit:
            data, name = gzip.compress(data), f"{name}.gz"
        await reply.show("Here is all of it.", files=[discord.File(io.BytesIO(data), name)])


async def _ask_first(interaction: discord.Interaction) -> None:
    await interaction.response.edit_message(
        content="Erase everything that I store about you, in all servers? This can't be undone. "
        "Messages already posted stay in Discord until someone deletes them, and a server's "
        "block on you stays until its admins lift it.",
        view=view_of([DataButton("confirm")]),
    )


async def _erase(interaction: discord.Interaction) -> None:
    rapback = rapback_of(interaction)
    await interaction.response.edit_message(content="Erasing…", view=None)
    async with replying(rapback, interaction, private=True, cooldown=False) as reply:
        await rapback.journal.flush()
        await privacy.erase_user(rapback.database, interaction.user.id)
        rapback.journal.scrub()
        rapback.bot.dispatch("rapback_erased", interaction.user.id)
        await reply.show("Erased. Anything that you ask or rate from now on is stored afresh.")
