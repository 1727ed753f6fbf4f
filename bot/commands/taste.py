"""Choosing a voice and style by the server's ratings, when the user chose neither."""

import random
import time
from contextlib import suppress

from rapback.bot.core import Rapback
from rapback.bot.feature import Feature, offers
from rapback.db.database import DatabaseDownError
from rapback.db.taste import Opinion, Writer, choose, opinions
from rapback.engine.schemas.verses import VerseRequest

_STAYS_FRESH = 300
_LONGEST_WAIT = 10


class Taste(Feature):
    def __init__(self, rapback: Rapback) -> None:
        super().__init__(rapback)
        self.rng = random.Random()
        self._tastes: dict[int, tuple[float, dict[Writer, Opinion]]] = {}

    async def steer(self, guild_id: int | None, request: VerseRequest) -> VerseRequest:
        if guild_id is None or request.voice or request.style or request.keep:
            return request
        # Choosing a voice chooses its language, which only the engine can tell from these.
        if not request.language and (request.line or not (request.topic or "").isascii()):
            return request
        writers = [
            Writer(voice.name, style)
            for voice in await self.rapback.voices()
            if voice.featured
            and voice.language == (request.language or "en")
            and offers(voice, request)
            for style in voice.featured_styles or [""]
        ]
        if len(writers) < 2:
            return request
        voice, style = choose(writers, await self._taste(guild_id), self.rng)
        return request.model_copy(update={"voice": voice, "style": style or None})

    async def _taste(self, guild_id: int) -> dict[Writer, Opinion]:
        expires, taste = self._tastes.get(guild_id, (0, {}))
        if (moment := time.monotonic()) >= expires:
            # Stored first, so that other requests use the old taste instead of asking too.
            self._tastes[guild_id] = moment + _STAYS_FRESH, taste
            with suppress(DatabaseDownError):
                async with self.rapback.caught_up(_LONGEST_WAIT) as session:
                    taste = await opinions(session, guild_id)
                self._tastes[guild_id] = moment + _STAYS_FRESH, taste
        return taste
