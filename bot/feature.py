"""What a module in `commands` builds on."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

import discord
from discord import app_commands
from discord.ext import commands

from rapback.db.tables.verses import StoredVerse
from rapback.engine.schemas.base import Endpoint
from rapback.engine.schemas.errors import RapbackError
from rapback.engine.schemas.verses import Verse, VerseRequest, VoiceInfo

if TYPE_CHECKING:
    from rapback.bot.core import Rapback

Source = discord.Interaction | discord.Message
"""What the bot answers."""

# Given with every message, because the client may be someone else's, with looser defaults.
NO_PINGS = discord.AllowedMentions.none()


def offers(voice: VoiceInfo, request: VerseRequest) -> bool:
    """Say whether a voice has the mood, style and era that a request names."""
    wishes = (request.mood, voice.moods), (request.style, voice.styles), (request.era, voice.eras)
    return all(wish.lower() in choices for wish, choices in wishes if wish)


class RefusedError(RapbackError):
    """This person may not do that here, or not yet."""

    code = "refused"


@dataclass(frozen=True)
class Asker:
    """Who asks, and where."""

    user: discord.User | discord.Member
    guild_id: int | None
    channel_id: int | None
    parent_id: int | None
    """In a thread, the channel that holds it."""
    command: str | None
    """The top-level slash command or menu, if one was used."""

    @classmethod
    def of(cls, source: Source) -> Self:
        parent_id = getattr(source.channel, "parent_id", None)
        if isinstance(source, discord.Message):
            guild_id = source.guild.id if source.guild else None
            return cls(source.author, guild_id, source.channel.id, parent_id, None)
        name = source.command.qualified_name if source.command else None
        if isinstance(source.command, app_commands.Command):
            name = (source.command.root_parent or source.command).name
        return cls(source.user, source.guild_id, source.channel_id, parent_id, name)


@dataclass(frozen=True)
class VerseButton:
    """A button under verses. It outlives restarts, since `name` is all the state that it has."""

    name: str
    label: str
    emoji: str
    press: Callable[[discord.Interaction, StoredVerse], Awaitable[object]]
    shown: Callable[[Endpoint[Any, Any], Verse], bool] = lambda endpoint, verse: True
    order: int = 50


class Feature(commands.Cog):
    """A cog that is found and loaded by itself. Override only what the feature needs."""

    help: Sequence[str] = ()
    """Its lines in /help."""
    help_order: ClassVar[int] = 50
    dynamic_items: ClassVar[Sequence[type[discord.ui.DynamicItem[Any]]]] = ()

    def __init__(self, rapback: "Rapback") -> None:
        self.rapback = rapback
        self.bot = rapback.bot
        # A host may well have a cog called Help or Stats.
        self.__cog_name__ = f"rapback.{type(self).__name__}"

    def buttons(self) -> Sequence[VerseButton]:
        return ()

    def menus(self) -> Sequence[app_commands.ContextMenu]:
        return ()

    def people(self) -> Iterable[int]:
        """Name those whose data it holds in memory, to hear if another process erases them."""
        return ()

    async def check(self, asker: Asker) -> None:
        """Raise `RefusedError` to turn someone away. It runs inside Discord's three seconds."""

    async def request_fields(self, guild_id: int) -> dict[str, Any]:
        """Give a server's `pronunciations`, `blocked_words` or default `language`."""
        return {}

    async def steer(self, guild_id: int | None, request: VerseRequest) -> VerseRequest:
        """Choose what the user left open."""
        return request

    async def report_channel(self, guild_id: int) -> int | None:
        """Name the channel that hears of reported verses."""
        return None
