"""Hearing of erasures made elsewhere: by another bot process, or by `rapback forget`."""

from contextlib import suppress
from datetime import datetime, timedelta

from discord.ext import tasks
from sqlalchemy import select

from rapback.bot.core import Rapback
from rapback.bot.feature import Feature
from rapback.db.base import now
from rapback.db.database import DatabaseDownError
from rapback.db.pseudonyms import pseudonyms
from rapback.db.tables.privacy import Erasure

_SECONDS_BETWEEN_LOOKS = 5
_OVERLAP = timedelta(hours=1)
"""Another machine's clock may differ, and an erasure shows only once it is committed."""


class Erasures(Feature):
    """Otherwise a battle that this process holds in memory would save the person again."""

    def __init__(self, rapback: Rapback) -> None:
        super().__init__(rapback)
        self._looked = now()
        self._seen: set[tuple[str, datetime]] = set()
        self._told: set[int] = set()

    async def cog_load(self) -> None:
        await self._look(tell=False)
        self._watch.add_exception_type(Exception)
        self._watch.start()

    async def cog_unload(self) -> None:
        self._watch.cancel()

    @Feature.listener()
    async def on_rapback_erased(self, user_id: int) -> None:
        self._told.add(user_id)

    @tasks.loop(seconds=_SECONDS_BETWEEN_LOOKS)
    async def _watch(self) -> None:
        with suppress(DatabaseDownError):
            await self._look()

    async def _look(self, tell: bool = True) -> None:
        moment, told, erased = now(), set(self._told), set[int]()
        async with self.rapback.database.session() as session:
            rows = await session.scalars(
                select(Erasure).where(Erasure.erased_at > self._looked - _OVERLAP)
            )
            found = {(row.pseudonym, row.erased_at) for row in rows}
            if tell and (new := {name for name, _ in found - self._seen}):
                # The table names no one, so each person in memory is tried against it.
                pseudonym = await pseudonyms(session)
                people = {each for feature in self.rapback.features for each in feature.people()}
                erased = {each for each in people - told if pseudonym(each) in new}
        self._looked, self._seen = moment, found
        self._told -= told
        for user_id in erased:
            self.bot.dispatch("rapback_erased", user_id)
