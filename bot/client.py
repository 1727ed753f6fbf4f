"""rapback as a bot of its own."""

import asyncio
import logging
import signal
from contextlib import suppress
from typing import Any

import aiohttp
import discord
from discord.ext import commands

from rapback.bot.core import Rapback
from rapback.bot.settings import BotSettings
from rapback.db.database import DatabaseDownError
from rapback.engine.schemas.errors import SetupError, UnavailableError

log = logging.getLogger(__name__)

PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    create_public_threads=True,
    send_messages_in_threads=True,
    embed_links=True,
    attach_files=True,
    add_reactions=True,
    read_message_history=True,
)
SECONDS_BETWEEN_SESSIONS = 5
_FIND_TOKEN = "Copy it from the Bot page of your application in the Discord Developer Portal."


def create_bot() -> commands.Bot:
    """Give the configured bot, not yet started."""
    settings = BotSettings()
    options: dict[str, Any] = {}
    kind: Any = commands.Bot
    if settings.shard_count or settings.shard_ids:
        if not all(0 <= shard < (settings.shard_count or 0) for shard in settings.shard_ids or []):
            raise SetupError("Each of RAPBACK_SHARD_IDS must be below RAPBACK_SHARD_COUNT.")
        if len(set(settings.shard_ids or [])) < len(settings.shard_ids or []):
            raise SetupError("RAPBACK_SHARD_IDS names a shard twice, which would answer twice.")
        kind = commands.AutoShardedBot
        options = {"shard_count": settings.shard_count, "shard_ids": settings.shard_ids}

    class Bot(kind):
        async def setup_hook(self) -> None:
            await self.add_cog(Rapback(self, settings))
            # Commands are global, so one process registers them for all.
            if 0 in (settings.shard_ids or [0]):
                await self.tree.sync()

        async def before_identify_hook(
            self, shard_id: int | None, *, initial: bool = False
        ) -> None:
            """Discord limits new sessions for the whole bot, but discord.py paces one process."""
            if settings.shard_ids and (rapback := self.get_cog("rapback")):
                with suppress(DatabaseDownError):
                    async with rapback.database.turn():
                        return await asyncio.sleep(SECONDS_BETWEEN_SESSIONS)
            return await super().before_identify_hook(shard_id, initial=initial)

        async def on_message(self, message: discord.Message) -> None:
            """There are no prefix commands: a mention is a challenge."""

    bot: Any = Bot(
        commands.when_mentioned,
        help_command=None,
        intents=discord.Intents(guilds=True, messages=True, reactions=True),
        allowed_mentions=discord.AllowedMentions.none(),
        max_messages=None,
        **options,
    )
    return bot


async def run() -> None:
    """Run the bot until it is told to stop."""
    settings = BotSettings()
    if settings.token is None:
        raise SetupError(f"DISCORD_TOKEN is not set. {_FIND_TOKEN}")
    task = asyncio.current_task()
    with suppress(NotImplementedError):  # Windows has no SIGTERM to catch.
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)  # type: ignore[union-attr]
    try:
        async with create_bot() as bot:
            await bot.login(settings.token.get_secret_value())
            link = discord.utils.oauth_url(bot.application_id or 0, permissions=PERMISSIONS)
            print(f"Invite the bot to a server: {link}", flush=True)
            await _connect(bot)
    except asyncio.CancelledError:
        log.info("Stopped.")
    except discord.LoginFailure:
        raise SetupError(f"Discord refused DISCORD_TOKEN. {_FIND_TOKEN}") from None
    except discord.ConnectionClosed as error:
        raise SetupError(
            f"Discord closed the connection with code {error.code}. "
            "Check DISCORD_TOKEN (4004) or RAPBACK_SHARD_COUNT (4010, 4011)."
        ) from None
    except (aiohttp.ClientError, discord.DiscordServerError, TimeoutError):
        raise UnavailableError("Discord can't be reached. Check the network.") from None


async def _connect(bot: commands.Bot) -> None:
    while True:
        try:
            return await bot.connect()
        except AttributeError as error:
            # discord.py trips over its missing socket when the very first handshake fails.
            if error.name != "sequence":
                raise
            log.warning("Discord's gateway did not answer. Trying again.")
            await asyncio.sleep(2)
