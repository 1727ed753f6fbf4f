"""Taking a verse from a person, typed in a message or in a form."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, cast

import discord

from rapback.bot.feature import RefusedError
from rapback.bot.text import escape
from rapback.engine.schemas.matches import MAX_VERSE

_UNSPOKEN = re.compile(r"<@[!&]?\d+>|<a?:\w+:\d+>|\0")
_LONGEST_ID, _LONGEST_FIELD = 100, 4000


async def open_form(
    interaction: discord.Interaction,
    form_id: str,
    title: str,
    draft: str | None = None,
    room: int = MAX_VERSE,
) -> None:
    """Ask for bars. Read them with `form_text`, in an `on_interaction` listener."""
    form = discord.ui.Modal(title=title, custom_id=form_id)
    field: discord.ui.TextInput[discord.ui.Modal] = discord.ui.TextInput(
        custom_id="bars",
        style=discord.TextStyle.paragraph,
        placeholder="A bar a line",
        default=draft and draft[:room],
        max_length=room,
    )
    form.add_item(discord.ui.Label(text="Your bars", component=field))
    # The client keeps no stopped form, so one that is open through a restart still counts.
    form.stop()
    await interaction.response.send_modal(form)


async def open_options_form(
    interaction: discord.Interaction, prefix: str, title: str, options: Mapping[str, object]
) -> None:
    """Ask for a command's text. Its options ride in the form's ID, to outlive a restart."""
    form_id = ":".join([prefix, *(str(value or "") for value in options.values())])
    if len(form_id) > _LONGEST_ID:
        raise RefusedError("Those options are too long for a form: give the verse as `text`.")
    await open_form(interaction, form_id, title, room=_LONGEST_FIELD)


def form_options(
    interaction: discord.Interaction, prefix: str, names: Sequence[str]
) -> dict[str, str] | None:
    """Give the options in a submitted form's ID, if the form is of this kind."""
    if interaction.type is not discord.InteractionType.modal_submit:
        return None
    before, _, values = cast(Any, interaction.data)["custom_id"].partition(f"{prefix}:")
    if before:
        return None
    chosen = zip(names, values.split(":", len(names) - 1), strict=True)
    return {name: value for name, value in chosen if value}


def form_number(interaction: discord.Interaction, prefix: str) -> int | None:
    """Give the number in a submitted form's ID, if the form is of this kind."""
    if interaction.type is not discord.InteractionType.modal_submit:
        return None
    found = re.fullmatch(rf"{prefix}:(\d+)", cast(Any, interaction.data)["custom_id"])
    return int(found[1]) if found else None


def form_text(interaction: discord.Interaction) -> str:
    return without_mentions(cast(Any, interaction.data)["components"][0]["component"]["value"])


def without_mentions(text: str) -> str:
    return _UNSPOKEN.sub("", text).strip()


def quoted(text: str) -> str:
    return "\n".join(f"> {escape(row.strip())}" for row in text.splitlines() if row.strip())
