"""What every feature shares: the engine, the database, and the other features."""

import asyncio
import importlib
import logging
import pkgutil
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

from discord import app_commands
from discord.ext import commands, tasks
from sqlalchemy.ext.asyncio import AsyncSession

from rapback.bot.buttons import FeatureButton, RatingButton
from rapback.bot.cooldown import Cooldown
from rapback.bot.feature import Feature, VerseButton, offers
from rapback.bot.own_engine import OwnEngine
from rapback.bot.settings import BotSettings
from rapback.db import verses
from rapback.db.database import Database, DatabaseDownError
from rapback.db.journal import Journal
from rapback.db.shards import Shards
from rapback.db.tables.verses import StoredVerse
from rapback.engine.client import EngineClient, OnProgress
from rapback.engine.schemas.base import Answered, Asked, Endpoint
from rapback.engine.schemas.errors import RapbackError, UnavailableError
from rapback.engine.schemas.screenings import SCREENINGS, Screening, ScreeningRequest
from rapback.engine.schemas.verses import VerseRequest, VoiceInfo

log = logging.getLogger(__name__)

PROMPTLY = 2
"""Seconds that a look-up may take, of the three that Discord gives for an answer."""
PATIENTLY = 60
"""The same, once the answer is deferred."""
_VOICES_STAY_FRESH = 60
_SECONDS_BETWEEN_REFUSALS = 600


async def setup(bot: commands.Bot) -> None:
    """Join a bot as an extension. Its owner syncs the command tree."""
    await bot.add_cog(Rapback(bot, BotSettings()))


def feature_classes() -> list[type[Feature]]:
    package = importlib.import_module("rapback.bot.commands")
    modules = (
        importlib.import_module(f"{package.__name__}.{module.name}")
        for module in pkgutil.iter_modules(package.__path__)
    )
    return [
        each
        for module in modules
        for each in vars(module).values()
        if isinstance(each, type)
        and issubclass(each, Feature)
        and each.__module__.startswith(module.__name__)
    ]


class Rapback(commands.Cog, name="rapback"):
    database: Database
    journal: Journal
    engine: EngineClient

    def __init__(self, bot: commands.Bot, settings: BotSettings) -> None:
        self.bot = bot
        self.settings = settings
        self.cooldown = Cooldown(settings.cooldown_verses, settings.cooldown_seconds)
        self.public_refusals = Cooldown(1, _SECONDS_BETWEEN_REFUSALS)
        self.features: list[Feature] = []
        self.renamed: dict[str, str] = {}
        """Commands whose names the host had taken."""
        self.own_engine = None if settings.engine_url else OwnEngine()
        self._voices: list[VoiceInfo] = []
        self._voices_expire = 0.0
        self._loaded = AsyncExitStack()

    async def cog_load(self) -> None:
        async with AsyncExitStack() as stack:
            self.database = await stack.enter_async_context(Database(self.settings.url()))
            shards = getattr(self.bot, "shard_ids", None) or self.bot.shard_id
            self.journal = Journal(self.database, self.settings.data_dir, f"bot {shards}")
            stack.push_async_callback(self.journal.close)
            if own := self.own_engine:
                stack.push_async_callback(own.stop)
                client = EngineClient(own.url, own.token)
            else:
                token = self.settings.engine_token
                secret = token.get_secret_value() if token else None
                client = EngineClient(str(self.settings.engine_url), secret)
            self.engine = await stack.enter_async_context(client)
            self.bot.add_dynamic_items(FeatureButton, RatingButton)
            stack.callback(self.bot.remove_dynamic_items, FeatureButton, RatingButton)
            for kind in feature_classes():
                await self._add(kind(self), stack)
            self._upkeep.start()
            stack.callback(self._upkeep.cancel)
            self._loaded = stack.pop_all()

    async def cog_unload(self) -> None:
        await self._loaded.aclose()

    async def _add(self, feature: Feature, stack: AsyncExitStack) -> None:
        tree = self.bot.tree
        for command in feature.get_app_commands():
            if tree.get_command(command.name):
                self.renamed[command.name] = f"rapback-{command.name}"
                log.info("/%s is taken, so rapback's is /rapback-%s.", command.name, command.name)
                command.name = self.renamed[command.name]
        self.features.append(feature)
        await self.bot.add_cog(feature)
        stack.push_async_callback(self.bot.remove_cog, feature.qualified_name)
        self.bot.add_dynamic_items(*feature.dynamic_items)
        stack.callback(self.bot.remove_dynamic_items, *feature.dynamic_items)
        for menu in feature.menus():
            try:
                tree.add_command(menu)
            except (app_commands.CommandAlreadyRegistered, app_commands.CommandLimitReached):
                log.warning("There is no room for the menu '%s'.", menu.name)
            else:
                stack.callback(tree.remove_command, menu.name, type=menu.type)

    @tasks.loop(seconds=2)
    async def _upkeep(self) -> None:
        self.journal.resume()
        if self.own_engine:
            self.own_engine.keep_running()

    def buttons(self) -> list[VerseButton]:
        offered = (button for feature in self.features for button in feature.buttons())
        return sorted(offered, key=lambda button: button.order)

    @property
    def shards(self) -> Shards:
        total, only = self.bot.shard_count or 1, self.bot.shard_id
        ids = getattr(self.bot, "shard_ids", None)
        return Shards(total, ids or (range(total) if only is None else [only]))

    def serves(self, guild_id: int | None) -> bool:
        """Say whether a server is on one of this process's shards. DMs are on the first."""
        return self.shards.hold(guild_id)

    def hears_reactions(self, guild_id: int | None) -> bool:
        if guild_id is None:
            return self.bot.intents.dm_reactions
        return self.bot.intents.guild_reactions and self.bot.get_guild(guild_id) is not None

    async def with_server_fields(self, guild_id: int | None, request: Asked) -> Asked:
        fields: dict[str, Any] = {}
        if guild_id:
            for feature in self.features:
                fields |= await feature.request_fields(guild_id)
        # A seed line or a challenge tells the language better than a default does.
        if not isinstance(request, VerseRequest) or request.line:
            fields.pop("language", None)
        elif request.voice or request.mood or request.style or request.era:
            named = [voice for voice in await self.voices() if request.voice in (None, voice.name)]
            able = [voice.language for voice in named if offers(voice, request)]
            if request.voice and len(named) < 2:  # So does a voice that has only one.
                fields.pop("language", None)
            elif able and fields.get("language", "en") not in able:
                fields["language"] = able[0]
        fields["tenant"] = str(guild_id or "direct")
        return request.model_copy(
            update={name: value for name, value in fields.items() if not getattr(request, name)}
        )

    async def ask(
        self,
        guild_id: int | None,
        endpoint: Endpoint[Asked, Answered],
        request: Asked,
        on_progress: OnProgress | None = None,
    ) -> Answered:
        """Ask the engine on a server's behalf."""
        request = await self.with_server_fields(guild_id, request)
        try:
            return await self.engine.ask(endpoint, request, on_progress)
        except UnavailableError:
            if self.own_engine and not await self.engine.healthy():
                raise UnavailableError(self.own_engine.excuse()) from None
            raise

    async def screen(self, guild_id: int | None, text: str) -> Screening:
        """Ask whether a user's text may be reposted: a bot's posts bypass AutoMod."""
        return await self.ask(guild_id, SCREENINGS, ScreeningRequest(text=text))

    async def voices(self) -> list[VoiceInfo]:
        """Give the engine's voices, or the last known ones if it doesn't answer promptly."""
        if time.monotonic() >= self._voices_expire:
            with suppress(RapbackError, TimeoutError):
                self._voices = await asyncio.wait_for(self.engine.voices(), PROMPTLY)
                self._voices_expire = time.monotonic() + _VOICES_STAY_FRESH
        return self._voices

    @asynccontextmanager
    async def caught_up(self, seconds: float = PROMPTLY) -> AsyncIterator[AsyncSession]:
        """Open a session that sees all that the journal holds, or give up in time to say so."""
        try:
            async with asyncio.timeout(seconds):
                await self.journal.flush()
                async with self.database.session() as session:
                    yield session
        except TimeoutError:
            raise DatabaseDownError from None

    async def stored_verse(self, message_id: int, guild_id: int | None) -> StoredVerse | None:
        async with self.caught_up() as session:
            return await verses.find(session, message_id, guild_id)
