"""A rap night: sign-ups, a bracket of matches, and a champion."""

from contextlib import suppress
from typing import TYPE_CHECKING

from sqlalchemy import delete

from rapback.bot.battles import bracket, cards
from rapback.bot.battles.bout import Bout
from rapback.bot.battles.buttons import night_buttons
from rapback.bot.battles.show import Show
from rapback.bot.battles.state import BoutState, NightState, Pairing
from rapback.bot.feature import RefusedError
from rapback.db import standings
from rapback.db.tables.battles import Entrant, StoredTournament
from rapback.engine.schemas.matches import Match

if TYPE_CHECKING:
    from rapback.bot.battles.arena import Arena

_SIGN_UP_SECONDS = 24 * 3600


class Night(Show):
    guild_id: int

    def __init__(
        self, arena: "Arena", night_id: int, guild_id: int, host_id: int | None, state: NightState
    ) -> None:
        super().__init__(arena, night_id, guild_id)
        self.host_id, self.state = host_id, state
        self.entrants: dict[int, int] = {}
        """User IDs by number. Someone who has left is missing, and loses by walkover."""

    @property
    def channel_id(self) -> int:
        return self.state.channel_id

    @property
    def is_over(self) -> bool:
        return self.state.ending is not None or self.state.told

    @property
    def bouts(self) -> list[Bout]:
        """Its matches that are still being played."""
        return [b for b in self.arena.bouts.values() if b.night is self and not b.is_over]

    def awaits(self, match_id: int) -> bool:
        pairings = self.state.bracket[-1] if self.state.bracket and not self.is_over else []
        return any(each.match_id == match_id and not each.decided for each in pairings)

    def join(self, user_id: int) -> None:
        if self.state.bracket:
            raise RefusedError("The bracket is drawn already. Catch the next one.")
        if user_id in self.entrants.values():
            raise RefusedError("You're already in.")
        if len(self.entrants) >= bracket.MAX_ENTRANTS:
            raise RefusedError(f"It's full, at {bracket.MAX_ENTRANTS} players.")
        self.entrants[max(self.entrants, default=0) + 1] = user_id

    async def withdraw(self, user_id: int) -> None:
        """Take a player out. One who is in a match forfeits it."""
        if user_id not in self._still_in():
            raise RefusedError("That player isn't in the tournament, or is out already.")
        for bout in self.bouts:
            if user_id in bout.players.values():
                with suppress(RefusedError):
                    async with bout.changing():
                        bout.forfeit(bout.side_of(user_id))
                        return
        self.entrants = {n: each for n, each in self.entrants.items() if each != user_id}

    def _still_in(self) -> set[int]:
        if not self.state.bracket:
            return set(self.entrants.values())
        pairings = self.state.bracket[-1]
        numbers = {n for p in pairings for n in ([p.winner] if p.decided else p.players)}
        return {user_id for number, user_id in self.entrants.items() if number in numbers}

    async def start(self) -> None:
        if self.state.bracket:
            raise RefusedError("It has started already.")
        if len(self.entrants) < 2:
            raise RefusedError("It takes two players or more. Get people to press Join.")
        async with self.rapback.database.session() as session:
            ratings = await standings.ratings(session, self.guild_id, self.entrants.values())
        seeded = sorted(self.entrants, key=lambda number: -ratings[self.entrants[number]])
        self.state.bracket.append(bracket.first_round(seeded))

    def pause(self, paused: bool) -> None:
        if not self.state.bracket:
            raise RefusedError("It hasn't started yet.")
        if self.state.paused == paused:
            raise RefusedError("It's paused already." if paused else "It isn't paused.")
        self.state.paused = paused
        for bout in self.bouts:
            bout.cue()

    def call_off(self, why: str) -> None:
        self.state.ending = self.state.ending or why

    def _lose_channel(self) -> None:
        self.call_off("Its channel is gone.")
        self.state.told = True

    async def _advance(self) -> None:
        state = self.state
        await self.save()
        while state.bracket and not self.is_over and await self._play_round():
            if len(last := state.bracket[-1]) > 1:
                state.bracket.append(bracket.next_round(last))
            else:
                await self._crown(self.entrants.get(last[0].winner or 0))
        if self.is_over:
            await self._close()
            return
        await self._show_card()
        await self.save()
        if not state.bracket:
            self.cue(_SIGN_UP_SECONDS, self._lapse)

    async def _lapse(self) -> None:
        self.call_off("No one started it.")

    async def _play_round(self) -> bool:
        """Take in results and start matches. Say whether the round is done."""
        state, pairings = self.state, self.state.bracket[-1]
        for pairing in pairings:
            if not pairing.decided:
                await self._settle(pairing)
        if state.paused:
            return False
        waiting = [pairing for pairing in pairings if not pairing.decided]
        if waiting and state.announced < len(state.bracket):
            await self.say(
                f"**{bracket.round_name(pairings)}.**{cards.about(self._topic)}",
                embed=cards.night_card(state, self.host_id, self.entrants),
            )
            state.announced = len(state.bracket)
            await self.save()
        for pairing in waiting:
            if pairing.match_id not in self.arena.bouts:
                self._open_match(pairing, bracket.round_name(pairings))
        return not waiting

    @property
    def _topic(self) -> str:
        return self.state.topics[len(self.state.bracket) - 1]

    def _present(self, pairing: Pairing) -> list[int]:
        """Give those still in, in the order that they rap. The bot always answers."""
        numbers = [number for number in pairing.players if number and number in self.entrants]
        return sorted(numbers, key=lambda number: self.entrants[number] == self.arena.bot_id)

    async def _settle(self, pairing: Pairing) -> None:
        present, bout = self._present(pairing), self.arena.bouts.get(pairing.match_id)
        if bout and (outcome := bout.state.outcome) and outcome.told:
            winner_id = bout.players[outcome.winner or "first"]
            present.sort(key=lambda number: self.entrants[number] != winner_id)
        elif bout or len(present) == 2:
            return
        pairing.decided, pairing.winner = True, next(iter(present), None)
        await self.save()
        if bout:
            bout.cue()

    def _open_match(self, pairing: Pairing, round_name: str) -> None:
        state = BoutState(
            match=Match(rounds=self.state.rounds, topic=self._topic),
            terms=self.state.terms,
            home_id=self.channel_id,
            night_id=self.id,
            title=f"Rap night, {round_name.lower().removesuffix('s')}",
        )
        players = [self.entrants[number] for number in self._present(pairing)]
        self.arena.add_bout(pairing.match_id, self.guild_id, players, state).cue()

    async def _show_card(self) -> None:
        state = self.state
        actions = () if state.bracket or self.is_over else ("join", "leave", "start")
        embed = cards.night_card(state, self.host_id, self.entrants)
        view = night_buttons(self.id, *actions)
        if not await self.amend(self.channel_id, state.card_id, embed=embed, view=view) and actions:
            state.card_id = (await self.say(embed=embed, view=view)).id

    async def _crown(self, champion_id: int | None) -> None:
        if champion_id is None:
            self.call_off("No one is left.")
            return
        await self.say(
            f"👑 <@{champion_id}> is the champion of rap night!",
            ping=[champion_id],
            embed=cards.night_card(self.state, self.host_id, self.entrants),
        )
        self.state.told = True

    async def _close(self) -> None:
        for bout in self.bouts:
            with suppress(RefusedError):
                async with bout.changing():
                    bout.call_off("The tournament has ended.")
        if not self.state.told:
            await self.say(f"Rap night is off. {self.state.ending}")
            self.state.told = True
        await self._show_card()
        async with self.rapback.database.session() as session:
            await session.execute(delete(Entrant).filter_by(tournament_id=self.id))
            await session.execute(delete(StoredTournament).filter_by(id=self.id))
        self.arena.nights.pop(self.id, None)
        for bout in self.arena.bouts.values():
            if bout.state.night_id == self.id:
                bout.cue()

    async def save(self) -> None:
        state = self.state.model_dump(mode="json")
        async with self.rapback.database.session() as session:
            await session.execute(delete(Entrant).filter_by(tournament_id=self.id))
            session.add_all(
                Entrant(tournament_id=self.id, number=n, guild_id=self.guild_id, user_id=user_id)
                for n, user_id in self.entrants.items()
            )
            await session.merge(
                StoredTournament(
                    id=self.id, guild_id=self.guild_id, user_id=self.host_id, state=state
                )
            )
