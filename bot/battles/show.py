"""What matches and tournaments share: they run by themselves, from a state that is saved."""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any

import discord

from rapback.bot.feature import RefusedError
from rapback.bot.guard import sentence

if TYPE_CHECKING:
    from rapback.bot.battles.arena import Arena

log = logging.getLogger(__name__)

_RETRIES = (20, 20, 30, 60, 120, 300, 300, 600)
"""Seconds between tries, while the engine, the database or Discord is failing."""
_LOCKED_THREAD = (50083, 160005)


class Show(ABC):
    """`_advance` does all that is due and sets the clock, so a restart only has to call it."""

    def __init__(self, arena: "Arena", show_id: int, guild_id: int | None) -> None:
        self.arena, self.rapback = arena, arena.rapback
        self.id, self.guild_id = show_id, guild_id
        self._lock = asyncio.Lock()
        self._clock: asyncio.Task[None] | None = None
        self._failures = 0

    @property
    @abstractmethod
    def channel_id(self) -> int: ...

    @property
    @abstractmethod
    def is_over(self) -> bool: ...

    @abstractmethod
    async def _advance(self) -> None: ...

    @abstractmethod
    def _lose_channel(self) -> None:
        """Carry on somewhere else, or end without a word."""

    @abstractmethod
    def call_off(self, why: str) -> None: ...

    def cue(self, seconds: float = 0, then: Callable[[], Any] | None = None) -> None:
        """Replace the clock. When it runs out, `then` is awaited and the show goes on."""
        if self._clock:
            self._clock.cancel()
        self._clock = self.arena.spawn(self._ring(seconds, then))

    @asynccontextmanager
    async def changing(self) -> AsyncIterator[None]:
        """Change the state between two steps, then go on from it."""
        async with self._lock:
            if self.is_over:
                raise RefusedError("That one is over.")
            yield
            self.cue()

    async def _ring(self, seconds: float, then: Callable[[], Any] | None) -> None:
        await asyncio.sleep(seconds)
        async with self._lock:
            # A step that has begun is never cut short by a new cue.
            self._clock = None
            try:
                if then:
                    await then()
                await self._advance()
            except Exception as error:
                await self._recover(error)
            else:
                self._failures = 0

    async def _recover(self, error: Exception) -> None:
        self._failures += 1
        if self._failures == 1 + len(_RETRIES):
            self.call_off("I couldn't get it going again.")
        if self._failures > 2 + len(_RETRIES) or _is_shut_out(error):
            self._lose_channel()
            self.cue(0 if self._failures < 3 else _RETRIES[-1])
            return
        cause = sentence(error)
        if self._failures == 1:
            log.warning("A battle or tournament is held up, and will be tried again.")
            with suppress(Exception):
                await self.say(f"⏸️ {cause}\nThe clock is stopped, and I'll carry on by myself.")
        self.cue(_RETRIES[min(self._failures, len(_RETRIES)) - 1])

    async def channel(self) -> Any:
        bot = self.rapback.bot
        return bot.get_channel(self.channel_id) or await bot.fetch_channel(self.channel_id)

    async def say(
        self, content: str | None = None, *, ping: Sequence[int] = (), **parts: Any
    ) -> discord.Message:
        pings = discord.AllowedMentions.none()
        pings.users = [discord.Object(user_id) for user_id in ping] or False
        channel = self.rapback.bot.get_partial_messageable(self.channel_id, guild_id=self.guild_id)
        return await channel.send(content, allowed_mentions=pings, **parts)

    async def amend(self, channel_id: int, message_id: int | None, **parts: Any) -> bool:
        """Edit an earlier message, and say whether it was still there."""
        if message_id:
            channel = self.rapback.bot.get_partial_messageable(channel_id, guild_id=self.guild_id)
            with suppress(discord.HTTPException):
                await channel.get_partial_message(message_id).edit(
                    allowed_mentions=discord.AllowedMentions.none(), **parts
                )
                return True
        return False


def _is_shut_out(error: Exception) -> bool:
    if isinstance(error, discord.NotFound):
        return error.code == 10003  # The channel, not just a message that someone deleted.
    return isinstance(error, discord.Forbidden) or getattr(error, "code", 0) in _LOCKED_THREAD
