"""Rapping back: to a mention, a DM, a reply, the message menu or the button."""

import re
from contextlib import suppress
from typing import Any, Self

import discord
from discord import app_commands
from discord.ui import Button, DynamicItem, Item, View

from rapback.bot.battles.arena import arena_of
from rapback.bot.buttons import view_of
from rapback.bot.feature import NO_PINGS, Asker, Feature, Source, VerseButton
from rapback.bot.forms import form_number, form_text, open_form, quoted, without_mentions
from rapback.bot.guard import PLACEHOLDER, guarded
from rapback.bot.posting import post_verse
from rapback.db.database import DatabaseDownError
from rapback.db.tables.verses import StoredVerse
from rapback.engine.schemas.verses import MAX_CHALLENGE, REPLIES, ReplyRequest, Round

_FORM = "rapback:reply"
_REMEMBERED = 6
_UNREADABLE = "Discord didn't let me read that. Press the button, or send it again with {me} in it."


async def _ask_for_bars(interaction: discord.Interaction, verse_id: int) -> None:
    await open_form(interaction, f"{_FORM}:{verse_id}", "Rap back")


class RapBackButton(DynamicItem[Button[View]], template=rf"{_FORM}:(?P<verse>\d+)"):
    """Answers a verse from under another message."""

    def __init__(self, verse_id: int) -> None:
        super().__init__(Button(custom_id=f"{_FORM}:{verse_id}", label="Rap back", emoji="🎤"))
        self.verse_id = verse_id

    @classmethod
    async def from_custom_id(
        cls, interaction: discord.Interaction, item: Item[Any], match: re.Match[str]
    ) -> Self:
        return cls(int(match["verse"]))

    @guarded
    async def callback(self, interaction: discord.Interaction) -> None:
        await _ask_for_bars(interaction, self.verse_id)


class Replies(Feature):
    help = ("Mention me, DM me, press 🎤 or choose Apps → Rap back on a message, and I answer.",)
    help_order = 5
    dynamic_items = (RapBackButton,)

    def buttons(self) -> list[VerseButton]:
        async def press(interaction: discord.Interaction, stored: StoredVerse) -> None:
            await _ask_for_bars(interaction, stored.id)

        return [VerseButton("reply", "Rap back", "🎤", press, order=5)]

    def menus(self) -> list[app_commands.ContextMenu]:
        return [app_commands.ContextMenu(name="Rap back", callback=self._from_menu)]

    @Feature.listener()
    async def on_message(self, message: discord.Message) -> None:
        if message.author.bot or message.is_system():
            return
        bout = arena_of(self.rapback).playing(message.author.id, message.channel.id)
        if not self._is_for_me(message):
            if bout:
                await bout.remind(message.author.id)
        # In a host's bot, a mention may be the prefix of one of its own commands.
        elif not (await self.bot.get_context(message)).valid:
            await self._answer(message)

    def _is_for_me(self, message: discord.Message) -> bool:
        if message.guild is None or self.bot.user in message.mentions:
            return True
        # Discord offers the bot's role beside the bot, and people pick it by mistake.
        if message.guild.self_role in message.role_mentions:
            return True
        answered = message.reference and message.reference.resolved
        return isinstance(answered, discord.Message) and answered.author == self.bot.user

    @guarded
    async def _answer(self, message: discord.Message) -> None:
        text = _text_of(message)
        answered = (message.reference and message.reference.message_id) or 0
        bout = arena_of(self.rapback).playing(message.author.id, message.channel.id)
        if message.guild and not message.content and not message.stickers:
            await message.channel.send(
                _UNREADABLE.format(me=message.guild.me.mention),
                view=bout.turn_buttons() if bout else view_of([RapBackButton(answered)]),
                allowed_mentions=NO_PINGS,
            )
        elif bout:
            await bout.take(message.author.id, text)
        else:
            await self._rap_back(message, text, await self._find(answered, message))

    @guarded
    async def _from_menu(self, interaction: discord.Interaction, message: discord.Message) -> None:
        own = await self._find(message.id, interaction) if message.author.bot else None
        text = own.verse.text if own else _text_of(message)
        # The words stay their author's, to export and erase.
        author_id = None if message.author.bot else message.author.id
        await self._rap_back(interaction, text, own, f"↪ {message.jump_url}", author_id)

    @Feature.listener()
    async def on_interaction(self, interaction: discord.Interaction) -> None:
        if (verse_id := form_number(interaction, _FORM)) is not None:
            await self._from_form(interaction, verse_id)

    @guarded
    async def _from_form(self, interaction: discord.Interaction, verse_id: int) -> None:
        await interaction.response.defer(thinking=True)
        interaction.extras[PLACEHOLDER] = True
        text, said = form_text(interaction), None
        # No one else has seen a form's words, so they go above the answer if they may.
        if (await self.rapback.screen(interaction.guild_id, text)).allowed:
            said = f"{interaction.user.mention}\n{quoted(text)}"[:2000]
        stored = await self._find(verse_id, interaction)
        await self._rap_back(interaction, text, stored, said)

    async def _find(self, verse_id: int, source: Source) -> StoredVerse | None:
        with suppress(DatabaseDownError):
            if verse_id:
                return await self.rapback.stored_verse(verse_id, Asker.of(source).guild_id)
        return None

    async def _rap_back(
        self,
        source: Source,
        text: str,
        answered: StoredVerse | None,
        content: str | None = None,
        user_id: int | None = None,
    ) -> None:
        rounds = []
        if answered:
            # Only the bot's side is carried on, so that no one's words end up in another's request.
            said = [*(r["reply"] for r in answered.request.get("rounds", [])), answered.verse.text]
            rounds = [Round(text="", reply=verse[-MAX_CHALLENGE:]) for verse in said[-_REMEMBERED:]]
        request = ReplyRequest(text=text[-MAX_CHALLENGE:], rounds=rounds)
        await post_verse(self.rapback, source, REPLIES, request, content=content, user_id=user_id)


def _text_of(message: discord.Message) -> str:
    texts = [
        message.content,
        *(forwarded.content for forwarded in message.message_snapshots),
        *(embed.description or "" for embed in message.embeds),
        *(sticker.name for sticker in message.stickers),
    ]
    return next(filter(None, map(without_mentions, texts)), "")
