"""The one path from a request to a verse that is posted, saved and open to ratings."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

import discord

from rapback.bot.buttons import FeatureButton, RatingButton, view_of
from rapback.bot.feature import RefusedError
from rapback.bot.reply import Reply, Target, replying
from rapback.bot.text import verse_embed
from rapback.db.changes import Posted
from rapback.db.labels import EMOJI
from rapback.engine.schemas.base import Asked, Endpoint, Request
from rapback.engine.schemas.verses import Verse, VerseRequest

if TYPE_CHECKING:
    from rapback.bot.core import Rapback

_TO_REACT = discord.Permissions(view_channel=True, read_message_history=True, add_reactions=True)


class PostedVerse(NamedTuple):
    message: discord.Message
    verse: Verse


async def post_verse(
    rapback: "Rapback",
    target: Target,
    endpoint: Endpoint[Asked, Verse],
    request: Asked,
    *,
    title: str | None = None,
    content: str | None = None,
    buttons: Sequence[discord.ui.DynamicItem[Any]] | None = None,
    cooldown: bool = True,
    user_id: int | None = None,
    voice: str | None = None,
) -> PostedVerse:
    """Ask for a verse and post it.

    `title` replaces the topic, and `buttons` the usual ones. `user_id` says whose words are in
    the request, where the target is a bare channel. `voice` takes the credit and the ratings
    in place of the voice that answered.
    """
    async with replying(rapback, target, cooldown=cooldown) as reply:
        sent: Any = await rapback.with_server_fields(reply.guild_id, request)
        if isinstance(sent, VerseRequest):
            for feature in rapback.features:
                sent = await feature.steer(reply.guild_id, sent)
        verse = await reply.ask(endpoint, sent)
        verse = verse.model_copy(update={"voice": voice or verse.voice})
        await _screen_own_lines(rapback, reply, request, verse)
        embed, files = verse_embed(verse, title or await _topic(rapback, reply, request))
        if buttons is None:
            buttons = [FeatureButton.of(b) for b in rapback.buttons() if b.shown(endpoint, verse)]
        fallback = [*buttons, *map(RatingButton, EMOJI)]
        can_react = reply.permissions >= _TO_REACT and rapback.hears_reactions(reply.guild_id)
        view = view_of(buttons if can_react else fallback)
        message = await reply.show(content, embed=embed, files=files, view=view)
        rapback.journal.record(
            Posted(
                verse_id=message.id,
                guild_id=reply.guild_id,
                channel_id=message.channel.id,
                user_id=user_id or reply.user_id,
                endpoint=endpoint.path,
                request=request.model_dump(mode="json", exclude_defaults=True),
                verse=verse,
                style=getattr(sent, "style", None) or "",
            )
        )
    if can_react:
        try:
            for emoji in EMOJI.values():
                await message.add_reaction(emoji)
        except discord.HTTPException:
            with suppress(discord.HTTPException):
                await reply.edit(view=view_of(fallback))
    return PostedVerse(message, verse)


async def _topic(rapback: "Rapback", reply: Reply, request: Request) -> str | None:
    topic = getattr(request, "topic", None)
    return topic if topic and (await rapback.screen(reply.guild_id, topic)).allowed else None


async def _screen_own_lines(
    rapback: "Rapback", reply: Reply, request: Request, verse: Verse
) -> None:
    """Screen the user's lines as they stand in the verse, after the engine's own masking."""
    positions = {*getattr(request, "keep", ()), *([1] if getattr(request, "line", None) else [])}
    lines = [line.text for number, line in enumerate(verse.lines, 1) if number in positions]
    if lines and not (screening := await rapback.screen(reply.guild_id, "\n".join(lines))).allowed:
        raise RefusedError(screening.reason or "I can't post that line. Try another.")
