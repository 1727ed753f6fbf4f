"""The one door into the bot: checks on the way in, one helpful sentence for any fault."""

import logging
import traceback
from collections.abc import Callable, Coroutine
from functools import wraps
from typing import TYPE_CHECKING, Any, ParamSpec, cast

import discord
from pydantic import ValidationError

from rapback.bot.feature import NO_PINGS, Asker, Feature, RefusedError, Source
from rapback.bot.text import escape
from rapback.engine.schemas.errors import RapbackError, explain

if TYPE_CHECKING:
    from rapback.bot.core import Rapback

log = logging.getLogger(__name__)

PLACEHOLDER = "rapback.placeholder"
"""Set in an interaction's extras while its response is a placeholder, for a fault to replace."""

_AUTOMOD = (200000, 200001, 240000)
_P = ParamSpec("_P")
_Handler = Callable[_P, Coroutine[Any, Any, Any]]


def rapback_of(interaction: discord.Interaction) -> "Rapback":
    return cast(Any, interaction.client).get_cog("rapback")


def answering(handler: _Handler[_P]) -> _Handler[_P]:
    """Answer a handler's faults, and refuse no one: for what even a blocked user may do.

    Nothing reaches the client's error handlers, which may be someone else's.
    """

    @wraps(handler)
    async def answered(*args: _P.args, **kwargs: _P.kwargs) -> None:
        try:
            await handler(*args, **kwargs)
        except Exception as error:
            await tell(_source(args), escape(sentence(error))[:1900])

    answered.answers_faults = True  # type: ignore[attr-defined]
    return answered


def guarded(handler: _Handler[_P]) -> _Handler[_P]:
    """Run every feature's check, then the handler, and answer any fault.

    The handler takes an interaction, or is a feature's method that takes a message.
    """

    @wraps(handler)
    async def checked(*args: _P.args, **kwargs: _P.kwargs) -> None:
        source = _source(args)
        if isinstance(source, discord.Interaction):
            rapback = rapback_of(source)
        else:
            rapback = cast(Feature, args[0]).rapback
        asker = Asker.of(source)
        try:
            for feature in rapback.features:
                await feature.check(asker)
        except RefusedError:
            # A message can only be answered in public, where repeating it would be spam.
            if isinstance(source, discord.Message) and _was_refused_lately(rapback, asker):
                return
            raise
        await handler(*args, **kwargs)

    return answering(checked)


def _was_refused_lately(rapback: "Rapback", asker: Asker) -> bool:
    try:
        with rapback.public_refusals.turn((asker.guild_id, asker.user.id)):
            return False
    except RefusedError:
        return True


def sentence(error: Exception) -> str:
    """Say what went wrong, and log it if it is a surprise."""
    if isinstance(error, RapbackError):
        return str(error)
    if isinstance(error, ValidationError):
        return explain(error)
    if isinstance(error, discord.HTTPException) and error.code in _AUTOMOD:
        return "This server's filters blocked my message. Try other words."
    if isinstance(error, discord.Forbidden):
        return (
            "I lack a permission here: ask an admin to let me view this channel, send messages, "
            "embed links, attach files and read its history."
        )
    if isinstance(error, discord.NotFound):
        return "The message or channel that I was working on is gone."
    # An exception's own message may quote what someone typed.
    frames = "".join(traceback.format_tb(error.__traceback__))
    log.error("Unexpected %s\n%s", type(error).__name__, frames)
    return "Something went wrong on my side. Try again, and tell the bot's host if it keeps up."


async def tell(source: Source, text: str) -> None:
    """Answer with a sentence, in private where Discord allows it."""
    try:
        if isinstance(source, discord.Message):
            await source.channel.send(text, allowed_mentions=NO_PINGS)
        elif source.extras.pop(PLACEHOLDER, False):
            await source.edit_original_response(content=text, allowed_mentions=NO_PINGS)
        elif source.response.is_done():
            await source.followup.send(text, ephemeral=True, allowed_mentions=NO_PINGS)
        else:
            await source.response.send_message(text, ephemeral=True, allowed_mentions=NO_PINGS)
    except discord.HTTPException as error:
        log.warning("Discord refused an answer, with code %d.", error.code)


def _source(args: tuple[object, ...]) -> Source:
    return next(arg for arg in args if isinstance(arg, Source))
