"""One match in Discord, from the challenge to the result."""

import time
from contextlib import suppress
from typing import TYPE_CHECKING

import discord
from sqlalchemy import delete

from rapback.bot.battles import cards, crowd, emcee
from rapback.bot.battles.buttons import match_buttons
from rapback.bot.battles.show import Show
from rapback.bot.battles.state import BoutState, Outcome
from rapback.bot.feature import RefusedError
from rapback.db import standings
from rapback.db.labels import EMOJI
from rapback.db.tables.battles import CrowdVote, StoredMatch
from rapback.engine.schemas.errors import RapbackError
from rapback.engine.schemas.judgements import Side, other
from rapback.engine.schemas.matches import check_verse

if TYPE_CHECKING:
    from rapback.bot.battles.arena import Arena
    from rapback.bot.battles.night import Night

INVITATION_SECONDS = 300
_SCORES: dict[Side | None, float] = {"first": 1, None: 0.5, "second": 0}


class Bout(Show):
    def __init__(
        self, arena: "Arena", bout_id: int, guild_id: int | None, ids: list[int], state: BoutState
    ) -> None:
        super().__init__(arena, bout_id, guild_id)
        self.players: dict[Side, int] = {"first": ids[0], "second": ids[1]}
        self.state, self.match = state, state.match
        self.drafts: dict[int, str] = {}
        """Verses that were turned back, to fill in the form again."""
        self._deadline: float | None = None
        self._reminded = False

    @property
    def channel_id(self) -> int:
        return self.state.channel_id or self.state.home_id

    @property
    def is_over(self) -> bool:
        return self.state.outcome is not None

    @property
    def night(self) -> "Night | None":
        return self.arena.nights.get(self.state.night_id or 0)

    @property
    def is_paused(self) -> bool:
        return bool(self.night and self.night.state.paused)

    def side_of(self, user_id: int) -> Side:
        for side, player in self.players.items():
            if player == user_id:
                return side
        raise RefusedError("That's for the two who are battling. Start your own with /battle.")

    def check_turn(self, user_id: int) -> Side:
        side = self.side_of(user_id)
        if self.is_paused:
            raise RefusedError("The host has paused the tournament. Your clock is stopped.")
        if self.is_over or self.match.turn != side:
            raise RefusedError("It isn't your turn.")
        return side

    def turn_buttons(self) -> discord.ui.View:
        return match_buttons(self.id, "rap", "forfeit")

    async def take(self, user_id: int, text: str) -> None:
        """Play a person's verse."""
        self.side_of(user_id)
        self.drafts[user_id] = text
        self.check_turn(user_id)
        check_verse(text)
        async with self.changing():
            side = self.check_turn(user_id)
            await self._screen(text)
            post = await self.say(embed=cards.verse_card(self.match, self.players, side, text))
            self.add_verse(text, post)
            self.drafts.pop(user_id, None)
            with suppress(discord.HTTPException):
                for emoji in EMOJI.values() if self.guild_id else ():
                    await post.add_reaction(emoji)

    def add_verse(self, text: str, post: discord.Message) -> None:
        self.match.verses.append(text)
        self.state.posts.append((post.channel.id, post.id))
        self._reminded = False

    async def _screen(self, text: str) -> None:
        """The time that the engine takes is not the player's."""
        left = self._deadline and self._deadline - time.monotonic()
        try:
            screening = await self.rapback.screen(self.guild_id, text)
        except RapbackError as error:
            self.cue()
            raise RefusedError(
                f"{error} Your clock starts afresh, and I kept your verse."
            ) from None
        if not screening.allowed:
            if left is not None:
                self._start_clock(max(0, left))
            raise RefusedError(f"{screening.reason or ''} It's still your turn: try other words.")

    async def remind(self, user_id: int) -> None:
        """Tell a player who just types in the match's thread, once, that it doesn't count."""
        on_turn = self.match.turn and self.players[self.match.turn] == user_id
        if on_turn and not self._reminded and not self.is_paused:
            self._reminded = True
            with suppress(discord.HTTPException):
                await self.say(
                    f"<@{user_id}>, if that was your verse: I only get it by the button, "
                    f"or with <@{self.arena.bot_id}> in it.",
                    view=self.turn_buttons(),
                )

    def forfeit(self, side: Side) -> None:
        self.state.outcome = Outcome(winner=other(side), how="forfeit")

    def call_off(self, why: str) -> None:
        self.state.outcome = self.state.outcome or Outcome(how="off", why=why)

    async def decide(self) -> None:
        """End on the rounds judged so far. If there are none, whoever is holding it up loses."""
        if self.match.awaits_judge:
            await emcee.judge_round(self)
        if self.match.turn and not self.match.judgements:
            self.forfeit(self.match.turn)
        else:
            self.match.crowd = await crowd.count(self)
            self.state.outcome = Outcome(winner=self.match.leader, how="points")

    async def _advance(self) -> None:
        self._deadline = None
        await self.save()
        while not self.state.outcome:
            waits = await self._step()
            await self.save()
            if waits:
                return
        await self._finish(self.state.outcome)

    async def _step(self) -> bool:
        """Do the next thing, and say whether the match now waits for people."""
        state, match = self.state, self.match
        await emcee.drop_spent_prompt(self)
        if self.is_paused:
            await self.amend(self.channel_id, state.prompt_id, content="⏸️ Paused by the host.")
            return True
        if not state.card_id:
            await emcee.post_card(self)
        elif not state.accepted:
            self.cue(INVITATION_SECONDS, self._lapse)
            return True
        elif not state.channel_id:
            await emcee.open_floor(self)
        elif match.awaits_judge:
            await emcee.judge_round(self)
        elif match.turn and self.players[match.turn] == self.arena.bot_id:
            await emcee.rap(self)
        elif match.turn:
            await emcee.call_player(self, match.turn)
            self._start_clock(state.terms.turn_seconds)
            return True
        elif state.terms.vote_seconds:
            await emcee.call_vote(self)
            self.cue(state.terms.vote_seconds, self._close_vote)
            return True
        else:
            await self.decide()
        return False

    def _start_clock(self, seconds: float) -> None:
        self._deadline = time.monotonic() + seconds
        self.cue(seconds, self._run_out)

    async def _lapse(self) -> None:
        self.call_off("The challenge went unanswered.")

    async def _run_out(self) -> None:
        """No verse gets in while the engine is away, so then the turn starts afresh."""
        if (side := self.match.turn) and not self.is_paused and await self.rapback.engine.healthy():
            self.state.outcome = Outcome(winner=other(side), how="time")

    async def _close_vote(self) -> None:
        if not self.is_paused:
            await self.decide()

    async def _finish(self, outcome: Outcome) -> None:
        # A player who never showed up loses the match, but no one's rating moves.
        if self.guild_id and self.match.verses and outcome.how != "off" and not outcome.ratings:
            players = self.players["first"], self.players["second"]
            async with self.rapback.database.session() as session:
                moves = await standings.record(
                    session, self.guild_id, players, _SCORES[outcome.winner], self.arena.bot_id
                )
                outcome = outcome.model_copy(update={"ratings": moves})
                await session.merge(self._row(self.state.model_copy(update={"outcome": outcome})))
            self.state.outcome = outcome
        if not outcome.told:
            await emcee.tell_result(self, outcome)
            outcome.told = True
        if (night := self.night) and night.awaits(self.id):
            await self.save()
            night.cue()
            return
        async with self.rapback.database.session() as session:
            await session.execute(delete(CrowdVote).filter_by(match_id=self.id))
            await session.execute(delete(StoredMatch).filter_by(id=self.id))
        self.arena.bouts.pop(self.id, None)

    def _lose_channel(self) -> None:
        if self.channel_id != self.state.home_id:
            self.state.channel_id, self.state.prompt_id = self.state.home_id, None
        else:
            self.state.outcome = self.state.outcome or Outcome(how="off")
            self.state.outcome.told = True

    async def save(self) -> None:
        async with self.rapback.database.session() as session:
            await session.merge(self._row(self.state))

    def _row(self, state: BoutState) -> StoredMatch:
        return StoredMatch(
            id=self.id,
            guild_id=self.guild_id,
            first_user_id=self.players["first"],
            second_user_id=self.players["second"],
            state=state.model_dump(mode="json"),
        )
