"""Applying each server's rules, from a copy in memory that follows the database."""

import asyncio
import unicodedata
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any, cast

import discord
import ftfy
from discord.ext import tasks
from pydantic import ValidationError

from rapback.bot.core import PATIENTLY, Rapback
from rapback.bot.feature import Asker, Feature, RefusedError
from rapback.db import servers
from rapback.db.database import DatabaseDownError
from rapback.db.servers import Rules
from rapback.db.tables.verses import StoredVerse
from rapback.engine.schemas.base import Request
from rapback.engine.schemas.errors import BadRequestError
from rapback.engine.schemas.screenings import MAX_SCREENED

SECONDS_BETWEEN_LOOKS = 5
MAX_CHANNELS = 25
MAX_BLOCKED_USERS = 1000


class HouseRules(Feature):
    """No request waits for the database, and in an outage the last known rules hold."""

    def __init__(self, rapback: Rapback) -> None:
        super().__init__(rapback)
        self._rules: dict[int, Rules] = {}
        # A look that began before a change could otherwise put the old rules back.
        self._turn = asyncio.Lock()

    async def cog_load(self) -> None:
        await self._look()
        self._watch.add_exception_type(Exception)
        self._watch.start()

    async def cog_unload(self) -> None:
        self._watch.cancel()

    def of(self, guild_id: int | None) -> Rules:
        return self._rules.get(guild_id or 0) or Rules()

    async def check(self, asker: Asker) -> None:
        rules = self.of(asker.guild_id)
        if asker.user.id in rules.blocked_users:
            raise RefusedError("This server's admins have blocked you from using me.")
        channel = self.bot.get_channel(asker.parent_id or asker.channel_id or 0)
        here = {asker.channel_id, asker.parent_id, getattr(channel, "category_id", None)}
        if not rules.channel_ids or here.intersection(rules.channel_ids):
            return
        # A refusal may be public, so it names only channels that everyone can see.
        places = (self.bot.get_channel(channel_id) for channel_id in rules.channel_ids)
        named = [
            f"#{place.name}"
            for place in places
            if isinstance(place, discord.abc.GuildChannel)
            and place.permissions_for(place.guild.default_role).view_channel
        ]
        hint = f"Find me in {', '.join(named[:5])}." if named else "Ask one where to find me."
        raise RefusedError(f"This server's admins keep me out of this channel. {hint}")

    async def request_fields(self, guild_id: int) -> dict[str, Any]:
        rules = self.of(guild_id)
        names = ("language", "blocked_words", "pronunciations")
        return {name: value for name in names if (value := getattr(rules, name))}

    async def report_channel(self, guild_id: int) -> int | None:
        return self.of(guild_id).report_channel_id

    @asynccontextmanager
    async def changing(self, guild_id: int | None) -> AsyncIterator[Rules]:
        """Give a server's rules to edit. They are saved whole or not at all."""
        async with self._patiently():
            async with (
                self.rapback.database.session() as session,
                servers.changing(session, cast(int, guild_id)) as rules,
            ):
                yield rules
                check_limits(rules)
            self._rules[rules.guild_id] = rules

    @tasks.loop(seconds=SECONDS_BETWEEN_LOOKS)
    async def _watch(self) -> None:
        with suppress(DatabaseDownError):
            await self._look()

    async def _look(self) -> None:
        async with self._patiently(), self.rapback.database.session() as session:
            stamps = await servers.stamps(session)
            kept = {key: r for key, r in self._rules.items() if r.stamp == stamps.get(key)}
            self._rules = kept | await servers.load(session, list(stamps.keys() - kept.keys()))

    @asynccontextmanager
    async def _patiently(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(PATIENTLY), self._turn:
                yield
        except TimeoutError:
            raise DatabaseDownError from None


def house_rules(rapback: Rapback) -> HouseRules:
    return next(feature for feature in rapback.features if isinstance(feature, HouseRules))


async def still_allowed(rapback: Rapback, stored: StoredVerse) -> bool:
    """Say whether an old verse may be shown again: its server may have blocked a word since."""
    if not house_rules(rapback).of(stored.guild_id).blocked_words:
        return True
    return (await rapback.screen(stored.guild_id, stored.verse.text[:MAX_SCREENED])).allowed


def check_limits(rules: Rules) -> None:
    """Refuse rules that the engine would, since they go with each of the server's requests."""
    if len(rules.channel_ids) > MAX_CHANNELS:
        raise BadRequestError(f"Choose at most {MAX_CHANNELS} channels, or choose their category.")
    if len(rules.blocked_users) > MAX_BLOCKED_USERS:
        raise BadRequestError(f"A server can block {MAX_BLOCKED_USERS} people. Unblock one first.")
    try:
        Request(blocked_words=rules.blocked_words, pronunciations=rules.pronunciations)
    except ValidationError as error:
        fault = error.errors()[0]
        if fault["type"] == "string_too_short":
            raise BadRequestError("That is blank: give a word.") from None
        most = fault["ctx"]["max_length"]
        if fault["type"] == "string_too_long":
            raise BadRequestError(
                f"Each word or phrase can have {most} characters at most. Nothing was changed."
            ) from None
        kind = "blocked" if fault["loc"][0] == "blocked_words" else "taught"
        raise BadRequestError(
            f"A server can have {most} {kind} words, so remove some first. Nothing was changed."
        ) from None


def tidy(typed: str) -> str:
    """Make one thing of a word or phrase, however it was typed.

    >>> tidy(" “Ｏ’Neil   Jr” ")
    "O'Neil Jr"
    """
    text = ftfy.fixes.remove_control_chars(typed.replace("\u200b", ""))
    text = ftfy.fixes.uncurl_quotes(unicodedata.normalize("NFKC", text))
    return " ".join(text.split()).strip("\"'`| ")
