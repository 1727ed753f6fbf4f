"""The matches and tournaments that this process runs."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from typing import TYPE_CHECKING, Any, cast

import discord
from sqlalchemy import select

from rapback.bot.battles.bout import Bout
from rapback.bot.battles.night import Night
from rapback.bot.battles.show import Show
from rapback.bot.battles.state import BoutState, NightState
from rapback.bot.feature import RefusedError
from rapback.db.tables.battles import Entrant, StoredMatch, StoredTournament

if TYPE_CHECKING:
    from rapback.bot.core import Rapback

_NEEDED = ("view_channel", "embed_links", "attach_files")


def arena_of(rapback: "Rapback") -> "Arena":
    return cast(Any, rapback.bot.get_cog("rapback.Battles")).arena


class Arena:
    def __init__(self, rapback: "Rapback") -> None:
        self.rapback = rapback
        self.bouts: dict[int, Bout] = {}
        self.nights: dict[int, Night] = {}
        self._restored: list[Show] = []
        self._tasks: set[asyncio.Task[None]] = set()

    @property
    def bot_id(self) -> int:
        return cast(discord.ClientUser, self.rapback.bot.user).id

    async def restore(self) -> None:
        """Read what the last run left. It goes on at `resume`, once Discord is there."""
        async with self.rapback.database.session() as session:
            for row in await session.scalars(select(StoredTournament)):
                if self.rapback.serves(row.guild_id):
                    state = NightState.model_validate(row.state)
                    self.nights[row.id] = Night(self, row.id, row.guild_id, row.user_id, state)
            for entrant in await session.scalars(select(Entrant).order_by(Entrant.number)):
                if night := self.nights.get(entrant.tournament_id):
                    night.entrants[entrant.number] = entrant.user_id
            for match in await session.scalars(select(StoredMatch)):
                if self.rapback.serves(match.guild_id):
                    ids = [match.first_user_id, match.second_user_id]
                    self.add_bout(
                        match.id, match.guild_id, ids, BoutState.model_validate(match.state)
                    )
        self._restored = [*self.bouts.values(), *self.nights.values()]

    def resume(self) -> None:
        while self._restored:
            self._restored.pop().cue()

    async def close(self) -> None:
        while self._tasks:
            for task in self._tasks:
                task.cancel()
            await asyncio.wait(self._tasks)

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        return task

    def add_bout(
        self, bout_id: int, guild_id: int | None, player_ids: list[int], state: BoutState
    ) -> Bout:
        self.bouts[bout_id] = bout = Bout(self, bout_id, guild_id, player_ids, state)
        return bout

    def playing(self, user_id: int, channel_id: int) -> Bout | None:
        """Find the match that takes a person's verses in a channel."""
        theirs = [
            bout
            for bout in self.bouts.values()
            if bout.state.channel_id == channel_id and user_id in bout.players.values()
            if not (bout.is_over or bout.match.is_played)
        ]
        return max(theirs, key=lambda bout: bout.match.turn == bout.side_of(user_id), default=None)

    def check_free(self, user_id: int, guild_id: int | None) -> None:
        """Allow a person one match at a time in a server. Being challenged is not yet a match."""
        for bout in self.bouts.values():
            ids = list(bout.players.values())[: 1 + bout.state.accepted]
            if bout.guild_id == guild_id and user_id in ids and not bout.is_over:
                raise RefusedError(
                    "You have a battle open here already. Finish it, forfeit it, or decline it."
                )

    def check_venue(self, interaction: discord.Interaction) -> None:
        """A match outlasts its command, so the bot must be able to post by itself."""
        if interaction.guild_id is None:
            return
        in_thread = isinstance(interaction.channel, discord.Thread)
        needed = (*_NEEDED, "send_messages_in_threads" if in_thread else "send_messages")
        if lacking := [name for name in needed if not getattr(interaction.app_permissions, name)]:
            names = ", ".join(name.replace("_", " ").title() for name in lacking)
            raise RefusedError(f"To run battles here I need these permissions: {names}.")

    async def check_topic(self, guild_id: int | None, topic: str | None) -> None:
        if topic and not (screening := await self.rapback.screen(guild_id, topic)).allowed:
            raise RefusedError(f"{screening.reason or ''} Choose another topic.")

    def people(self) -> set[int]:
        nights = ([night.host_id, *night.entrants.values()] for night in self.nights.values())
        bouts = (bout.players.values() for bout in self.bouts.values())
        return {user_id for group in (*nights, *bouts) for user_id in group if user_id}

    async def forget(self, user_id: int) -> None:
        """Take out someone whose data was erased, or the next save would bring it back."""
        for night in list(self.nights.values()):
            if user_id in (night.host_id, *night.entrants.values()):
                with suppress(RefusedError):
                    async with night.changing():
                        night.host_id = None if night.host_id == user_id else night.host_id
                        night.entrants = {n: e for n, e in night.entrants.items() if e != user_id}
        for bout in list(self.bouts.values()):
            if user_id in bout.players.values():
                with suppress(RefusedError):
                    async with bout.changing():
                        bout.call_off("A player has left.")
